"""Which version of a runtime a project locks. Each ecosystem has a module here."""

from importlib import import_module

from conformance.model.errors import ConformanceError, nearest_or_all
from conformance.runtimes.shipped.locks.ecosystem import Ecosystem

_NAMES = ("cargo", "cpp", "dotnet", "go", "jvm", "node", "python")


def find_ecosystem(name: str, where: object) -> Ecosystem:
    if name not in _NAMES:
        raise ConformanceError(f"{where}: unknown ecosystem {name!r}{nearest_or_all(name, _NAMES)}")
    found: Ecosystem = import_module(f"{__name__}.{name}").ECOSYSTEM
    return found
