"""The catalogue of protobuf's own causes."""

from conformance.model.causes import Cause
from conformance.model.verdicts import Verdict

_QUIRK, _LOSS, _DAMAGE = Verdict.EQUIVALENT, Verdict.LOSSY, Verdict.LENIENT

# fmt: off
DECLARATION_ORDER = Cause("declaration-order", _QUIRK, "Fields are in the order of the schema's text")
ONEOF_LAST = Cause("oneof-last", _QUIRK, "Oneof members come after other fields")
ONEOF_POSITION = Cause("oneof-position", _QUIRK, "A oneof comes where its lowest or highest number would")
EXTENSION_ORDER = Cause("extension-order", _QUIRK, "Extensions have another place or order")
UNKNOWN_ORDER = Cause("unknown-order", _QUIRK, "Unknown fields have another place or order")
MAP_ORDER = Cause("map-order", _QUIRK, "Map entries are in another order")
FIELD_ORDER = Cause("field-order", _QUIRK, "Fields are in any other order")
UNPACKED_REPEATED = Cause("unpacked-repeated", _QUIRK, "A list that should be packed is not")
PACKED_REPEATED = Cause("packed-repeated", _QUIRK, "A list that should not be packed is")
SPLIT_PACKED = Cause("split-packed", _QUIRK, "A packed list comes in several runs")
EXPLICIT_DEFAULT = Cause("explicit-default", _QUIRK, "A default is written that need not be")
MAP_ENTRY_DEFAULTS = Cause("map-entry-defaults", _QUIRK, "A map entry lacks its default key or value")
OVERLONG_VARINT = Cause("overlong-varint", _QUIRK, "A tag, length or number is not at its shortest")
DUPLICATE_FIELD = Cause("duplicate-field", _QUIRK, "A value is written and then overridden")
SPLIT_MESSAGE = Cause("split-message", _QUIRK, "A message comes in parts")

UNKNOWN_DROPPED = Cause("unknown-dropped", _LOSS, "An unknown field is gone")
UNKNOWN_CHANGED = Cause("unknown-changed", _LOSS, "An unknown field is new, or has another value or turn")
WRONG_WIRE_TYPE = Cause("wrong-wire-type", _LOSS, "A known number with another wire type is lost or refused")

TRUNCATED = Cause("truncated", _DAMAGE, "A varint, a field or a packed run is cut short")
FIELD_ZERO = Cause("field-zero", _DAMAGE, "A field has number 0")
LARGE_NUMBER = Cause("large-number", _DAMAGE, "A field number is above 2^29 - 1")
BAD_WIRE_TYPE = Cause("bad-wire-type", _DAMAGE, "A field has wire type 6 or 7")
UNMATCHED_GROUP = Cause("unmatched-group", _DAMAGE, "A group lacks its start or its end")
LONG_VARINT = Cause("long-varint", _DAMAGE, "A varint is longer than ten bytes")
INVALID_UTF8 = Cause("invalid-utf8", _DAMAGE, "A string is not valid UTF-8")

UNKNOWN_FIELD = Cause("unknown-field", Verdict.REJECTED, "The input has a field that the schema lacks")
UNKNOWN_ENUM = Cause("unknown-enum", Verdict.REJECTED, "The input has a number that a closed enum lacks")

MAP = Cause("map", Verdict.NONCANONICAL, "The canonical form forbids maps")
OPAQUE_ANY = Cause("opaque-any", Verdict.NONCANONICAL, "What an Any holds could not be held to the form")
LAYOUT = Cause("layout", Verdict.NONCANONICAL, "The bytes are not canonical, though no named rule is broken")

# Between two versions of a schema.
WIRE_TYPE_CHANGED = Cause("wire-type-changed", _LOSS, "The reader looks for another wire type")
ORDER_LOST = Cause("order-lost", _LOSS, "A list is read as a map, which has no order")
PRESENCE_LOST = Cause("presence-lost", _LOSS, "A field that is set to zero comes back unset")
ONEOF_COLLISION = Cause("oneof-collision", _LOSS, "Fields that were set together share a oneof")
# fmt: on

ORDERS = (
    DECLARATION_ORDER,
    ONEOF_LAST,
    ONEOF_POSITION,
    EXTENSION_ORDER,
    UNKNOWN_ORDER,
    MAP_ORDER,
    FIELD_ORDER,
)
