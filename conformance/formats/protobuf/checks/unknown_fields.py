"""The check `unknown-fields`."""

from functools import partial

from conformance.formats.protobuf.checks.base import ProtobufCheck
from conformance.formats.protobuf.generate.unknown_fields import unknown_again, with_unknown_fields
from conformance.model.checks import Case, Concern, Skip, ValidCase
from conformance.model.choices import Choices, pick


class UnknownFields(ProtobufCheck):
    name = "unknown-fields"
    concern = Concern.SKEW
    summary = "Unknown fields of every wire type, in any place and at any depth, must be kept."
    every = 8
    referenced = True

    def derive(self, source: ValidCase, turn: int, choices: Choices) -> Case | Skip | None:
        data = with_unknown_fields(source.value.message_type, source.data, turn, partial(pick, choices))
        return self.variant(source, data)

    def revived(self, type_name: str, data: bytes) -> bytes:
        return unknown_again(self.schema.message_types[type_name], data)
