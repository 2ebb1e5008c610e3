"""How a value was changed. A baseline entry that admits one way admits no other."""

import math

ERASED = "erased"
CUT_SHORT = "cut short"
CUT_AT_NUL = "cut at NUL"
NEGATED = "negated"
WRAPPED = "wrapped"
ROUNDED = "rounded"
REORDERED = "reordered"
RESIZED = "resized"
REPLACED = "replaced"
CHANGES = (ERASED, CUT_SHORT, CUT_AT_NUL, NEGATED, WRAPPED, ROUNDED, REORDERED, RESIZED, REPLACED)

_DEFAULT = "default "
_FLOAT_PRECISION = 2.0**-23


def new_default(shown: str) -> str:
    """A wrong default is the same in every case, so the change can name it."""
    return _DEFAULT + shown


def is_change(trait: str) -> bool:
    return trait in CHANGES or trait.startswith(_DEFAULT)


def changes_between(sent: object, seen: object) -> tuple[str, ...]:
    """Names every way that fits what became of a scalar, the gravest first."""
    fits = {}
    if isinstance(sent, str) and isinstance(seen, str):
        sent, seen = (each.encode(errors="surrogateescape") for each in (sent, seen))
    if isinstance(sent, bytes) and isinstance(seen, bytes):
        fits = {
            ERASED: not seen,
            CUT_SHORT: sent.startswith(seen),
            CUT_AT_NUL: seen == sent.partition(b"\0")[0],
        }
    elif isinstance(sent, int | float) and isinstance(seen, int | float):
        is_wrapped = isinstance(sent, int) and isinstance(seen, int) and (sent - seen) % 2**8 == 0
        fits = {
            ERASED: seen == 0,
            NEGATED: seen == -sent,
            WRAPPED: is_wrapped,
            ROUNDED: math.isclose(sent, seen, rel_tol=_FLOAT_PRECISION),
        }
    return tuple(name for name, holds in fits.items() if holds) or (REPLACED,)
