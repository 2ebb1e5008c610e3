"""A testee on Google's protocol that knows google.protobuf.Duration. Its argument names a bad habit."""

import os
import struct
import sys

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory, text_format
from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import DecodeError

PROTOCOL = """
name: "protocol.proto"
message_type {
  name: "Request"
  field { name: "protobuf_payload" number: 1 type: TYPE_BYTES }
  field { name: "json_payload" number: 2 type: TYPE_STRING }
  field { name: "output_format" number: 3 type: TYPE_INT32 }
  field { name: "message_type" number: 4 type: TYPE_STRING }
}
message_type {
  name: "Response"
  field { name: "parse_error" number: 1 type: TYPE_STRING }
  field { name: "runtime_error" number: 2 type: TYPE_STRING }
  field { name: "protobuf_payload" number: 3 type: TYPE_BYTES }
  field { name: "json_payload" number: 4 type: TYPE_STRING }
  field { name: "skipped" number: 5 type: TYPE_STRING }
}
"""
file = text_format.Parse(PROTOCOL, descriptor_pb2.FileDescriptorProto())
classes = message_factory.GetMessages([file], descriptor_pool.DescriptorPool())


def respond(request, habit):
    if request.message_type != "google.protobuf.Duration" and habit != "guess":
        if habit == "crash":
            raise KeyError(request.message_type)
        return {"skipped" if habit == "lockstep" else habit: f"no type {request.message_type}"}
    if request.HasField("json_payload"):
        message = json_format.Parse(request.json_payload, Duration())
    else:
        try:
            message = Duration.FromString(request.protobuf_payload)
        except DecodeError:
            return {"parse_error": "bad bytes"}
    if message.seconds == 13:
        sys.exit("unlucky")
    if request.output_format == 2:
        return {"json_payload": json_format.MessageToJson(message)}
    return {"protobuf_payload": message.SerializeToString()}


def requests(habit):
    if habit == "lockstep":  # It takes whatever has arrived for one request.
        while data := os.read(0, 1 << 16):
            yield data[4:]
    while header := sys.stdin.buffer.read(4):
        yield sys.stdin.buffer.read(struct.unpack("<I", header)[0])


for data in requests(sys.argv[1]):
    request = classes["Request"].FromString(data)
    response = classes["Response"](**respond(request, sys.argv[1])).SerializeToString()
    sys.stdout.buffer.write(struct.pack("<I", len(response)) + response)
    sys.stdout.buffer.flush()
