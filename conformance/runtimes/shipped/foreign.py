"""The generators whose code no runner takes. `shipped` names it, so that nobody thinks that it passed."""

from conformance.runtimes.catalog.manifest import Sign

FOREIGN: dict[str, Sign] = {}
