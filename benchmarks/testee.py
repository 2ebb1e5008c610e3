"""A testee for Google's conformance protocol on Python's protobuf: `testee.py DESCRIPTOR_SET [SIZES]`.

The set holds conformance.proto and the test messages. SIZES gets each payload's size added, on a line.
"""

import struct
import sys

from google.protobuf import (
    descriptor_pb2,
    descriptor_pool,
    json_format,
    message,
    message_factory,
    text_format,
)

JSON, TEXT = 2, 4
IGNORE_UNKNOWN_JSON = 3


def load(path):
    pool = descriptor_pool.DescriptorPool()
    with open(path, "rb") as file:  # noqa: PTH123
        files = descriptor_pb2.FileDescriptorSet.FromString(file.read()).file
    return pool, message_factory.GetMessages(files, pool)


def answer(request, pool):
    try:
        value = message_factory.GetMessageClass(pool.FindMessageTypeByName(request.message_type))()
    except KeyError:
        return {"skipped": "no such type"}
    payload = request.WhichOneof("payload")
    try:
        if payload == "protobuf_payload":
            value.ParseFromString(request.protobuf_payload)
        elif payload == "json_payload":
            json_format.Parse(request.json_payload, value, request.test_category == IGNORE_UNKNOWN_JSON, pool)
        elif payload == "text_payload":
            text_format.Parse(request.text_payload, value, descriptor_pool=pool)
    except (message.DecodeError, json_format.Error, text_format.Error, ValueError, TypeError) as error:
        return {"parse_error": ascii(error)}
    try:
        if request.requested_output_format == JSON:
            return {"json_payload": json_format.MessageToJson(value, descriptor_pool=pool)}
        if request.requested_output_format == TEXT:
            return {
                "text_payload": text_format.MessageToString(
                    value, print_unknown_fields=request.print_unknown_fields
                )
            }
        return {"protobuf_payload": value.SerializeToString()}
    except (message.EncodeError, json_format.Error, ValueError, TypeError) as error:
        return {"serialize_error": ascii(error)}


def main():
    pool, classes = load(sys.argv[1])
    requests, responses = (
        classes["conformance.ConformanceRequest"],
        classes["conformance.ConformanceResponse"],
    )
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    while head := source.read(4):
        request = requests.FromString(source.read(struct.unpack("<I", head)[0]))
        response = responses(**answer(request, pool)).SerializeToString()
        sink.write(struct.pack("<I", len(response)) + response)
        sink.flush()
        if sys.argv[2:]:
            with open(sys.argv[2], "a") as sizes:  # noqa: PTH123
                print(len(getattr(request, request.WhichOneof("payload"))), file=sizes)


if __name__ == "__main__":
    main()
