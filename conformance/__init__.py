"""Tells whether protobuf and FlatBuffers runtimes agree on the bytes."""
