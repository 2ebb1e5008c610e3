"""Finds the field at which a difference shows."""

from conformance.model.checks import Case, ValidCase
from conformance.model.differences import Difference
from conformance.model.schema import Schema
from conformance.model.sites import Site
from conformance.model.verdicts import Verdict


class FieldFinder:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._harmless: dict[tuple[str, str], str] = {}

    def site(self, case: Case, difference: Difference) -> Site | None:
        """None where the input is malformed, or no value has a part in it."""
        if not isinstance(case, ValidCase) or difference.verdict is Verdict.UNSUPPORTED:
            return None
        if difference.verdict is not Verdict.EQUIVALENT:
            return self._schema.site_of(case.type, case.value, difference)
        # Some runtimes have a quirk in nearly every case, and its value does not matter.
        if (key := (case.type, difference.path)) not in self._harmless:
            self._harmless[key] = self._schema.site_of(case.type, case.value, difference).field
        return Site(self._harmless[key])

    def field(self, case: Case, difference: Difference) -> str:
        site = self.site(case, difference)
        return site.field if site else ""
