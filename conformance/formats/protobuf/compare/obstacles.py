"""Says what about a field keeps runtimes from writing the same bytes, and how a schema can end that."""

from conformance.formats.protobuf import causes
from conformance.formats.protobuf.wire.types import Field, MessageType
from conformance.model import causes as shared
from conformance.model.agreement import Explanation

FIXES: dict[str, str] = {
    causes.MAP_ORDER: "Use a repeated entry message in place of the map, and sort it yourself.",
    causes.MAP_ENTRY_DEFAULTS: "Use an entry message with `optional` key and value in place of the map.",
    causes.UNPACKED_REPEATED: "Declare the field `[packed = true]`.",
    causes.EXTENSION_ORDER: "Declare the extension as an ordinary field with the same number.",
    causes.DECLARATION_ORDER: "Declare the fields in the order of their numbers.",
    causes.ONEOF_LAST: "In a new schema, give the members of a oneof the highest numbers.",
    causes.ONEOF_POSITION: "In a new schema, number the members of a oneof with no other field between them.",
}
_PREDICATES: dict[str, str] = {
    causes.MAP_ORDER: "is a map",
    causes.MAP_ENTRY_DEFAULTS: "is a map, whose entries lose a zero key or value",
    causes.EXPLICIT_DEFAULT: "is written where a program sets it to zero",
    causes.UNPACKED_REPEATED: "is not packed",
    causes.PACKED_REPEATED: "is packed, against its schema",
    shared.NAN_PAYLOAD: "can hold a NaN, whose bits are not kept",
}


def explain(cause: str, message_type: MessageType, field: Field) -> Explanation:
    if cause in _PREDICATES:
        return Explanation(f"{field.descriptor.full_name} {_PREDICATES[cause]}", FIXES.get(cause, ""))
    what = _why_late(cause, message_type, field)
    return Explanation(what, FIXES[cause]) if what else Explanation()


def _why_late(cause: str, message_type: MessageType, field: Field) -> str:
    """For a cause of order, the field is the one that is written too late."""
    fields = list(message_type.fields.values())
    higher = [each for each in fields if each.number > field.number and not each.extension]
    if cause == causes.EXTENSION_ORDER:
        for extension in (each for each in (field, *fields) if each.extension):
            return f"{extension.descriptor.full_name} is an extension"
    if cause == causes.DECLARATION_ORDER:
        for other in (each for each in higher if fields.index(each) < fields.index(field)):
            return f"{message_type.name} declares {_numbered(other)} before {_numbered(field)}"
    if cause == causes.ONEOF_LAST and field.oneof is not None:
        for other in (each for each in higher if each.oneof is None or each.oneof < field.oneof):
            return f"the oneof {_oneof(field)} has a lower number than {_numbered(other)}"
    if cause == causes.ONEOF_POSITION:
        lower = {each.oneof for each in fields if each.number < field.number} - {None, field.oneof}
        for other in (each for each in higher if each.oneof in lower):
            return f"the oneof {_oneof(other)} has numbers on both sides of {_numbered(field)}"
        own = [each.number for each in higher if field.oneof is not None and each.oneof == field.oneof]
        for other in (
            each for each in higher if each.oneof != field.oneof and own and each.number < max(own)
        ):
            return f"the oneof {_oneof(field)} has numbers on both sides of {_numbered(other)}"
    return ""


def _numbered(field: Field) -> str:
    return f"{field.name} = {field.number}"


def _oneof(member: Field) -> str:
    return str(member.descriptor.containing_oneof.full_name)
