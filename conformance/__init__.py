"""Tells whether protobuf and FlatBuffers runtimes agree on the bytes."""

TYPE_CHECKING = False  # Importing `typing` takes time in which a Ctrl-C would show a traceback.

__all__ = [
    "ConformanceError",
    "Report",
    "Verdict",
    "canonical",
    "check",
    "decode",
    "diff",
    "encode",
    "evolve",
    "load_schema",
]

if TYPE_CHECKING:
    from conformance.api.canonical import canonical
    from conformance.api.checking import check
    from conformance.api.evolution import evolve
    from conformance.api.values import decode, diff, encode, load_schema
    from conformance.model.errors import ConformanceError
    from conformance.model.report import Report
    from conformance.model.verdicts import Verdict
else:
    _HOMES = {
        "canonical": "api.canonical",
        "check": "api.checking",
        "evolve": "api.evolution",
        "ConformanceError": "model.errors",
        "Report": "model.report",
        "Verdict": "model.verdicts",
    }

    def __getattr__(name):
        # pytest imports this package for its plugin in every project, so nothing loads before its use.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api.values')}"), name)
