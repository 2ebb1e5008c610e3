"""Says what about a field keeps runtimes from writing the same bytes, and how a schema can end that."""

from conformance.formats.protobuf import causes
from conformance.formats.protobuf.wire.types import Field, MessageType
from conformance.model import causes as shared
from conformance.model.agreement import Explanation

_AS_LIST = "make it a repeated message of key and value, which has the same bytes"
_BY_CAUSE: dict[str, Explanation] = {
    causes.MAP_ORDER: Explanation("is a map", _AS_LIST),
    causes.MAP_ENTRY_DEFAULTS: Explanation("is a map, whose entries lose a zero key or value", _AS_LIST),
    causes.EXPLICIT_DEFAULT: Explanation(
        "is written where a program sets it to zero", "declare it `optional`"
    ),
    causes.UNPACKED_REPEATED: Explanation("is not packed", "declare it `[packed = true]`"),
    causes.PACKED_REPEATED: Explanation("is packed, against its schema"),
    shared.NAN_PAYLOAD: Explanation("can hold a NaN, whose bits are not kept"),
}


def explain(cause: str, message_type: MessageType, field: Field) -> Explanation:
    """For a cause of order, the field is the one that is written too late."""
    name = field.descriptor.full_name
    if cause in _BY_CAUSE:
        return _BY_CAUSE[cause]._replace(what=f"{name} {_BY_CAUSE[cause].what}")
    fields = list(message_type.fields.values())
    higher = [each for each in fields if each.number > field.number and not each.extension]
    if cause in (causes.EXTENSION_ORDER, causes.UNKNOWN_ORDER):
        for extension in (each for each in (field, *fields) if each.extension):
            return Explanation(
                f"{extension.descriptor.full_name} is an extension",
                "make it an ordinary field, which has the same bytes",
            )
    if cause == causes.DECLARATION_ORDER:
        for other in (each for each in higher if fields.index(each) < fields.index(field)):
            return Explanation(
                f"{message_type.name} declares {_numbered(other)} before {_numbered(field)}",
                "declare the fields in the order of their numbers, which changes no data",
            )
    if cause == causes.ONEOF_LAST and field.oneof is not None:
        for other in (each for each in higher if each.oneof is None or each.oneof < field.oneof):
            return Explanation(
                f"the oneof {_oneof(field)} has a lower number than {_numbered(other)}",
                "in new messages, give a oneof the highest numbers",
            )
    if cause == causes.ONEOF_POSITION:
        lower = {each.oneof for each in fields if each.number < field.number} - {None, field.oneof}
        for other in (each for each in higher if each.oneof in lower):
            return Explanation(
                f"the oneof {_oneof(other)} has numbers on both sides of {_numbered(field)}",
                "in new messages, give a oneof the highest numbers",
            )
    return Explanation()


def _numbered(field: Field) -> str:
    return f"{field.name} = {field.number}"


def _oneof(member: Field) -> str:
    return str(member.descriptor.containing_oneof.full_name)
