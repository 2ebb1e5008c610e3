"""A suite's recorded schema beside today's, where the two differ."""

from collections.abc import Mapping
from functools import cached_property

from conformance.model.schema import Schema
from conformance.suites.record import Record
from conformance.suites.renamed_types import renamed_types
from conformance.suites.type_names import matching_types


class SchemaChange:
    def __init__(self, record: Record, old: Schema, new: Schema) -> None:
        self.record = record
        self.old = old
        self.new = new

    @cached_property
    def renamed(self) -> Mapping[str, str]:
        return renamed_types(self.old, self.new)

    @property
    def has_new_types(self) -> bool:
        """If not, a type that is gone and pairs with none cannot have been renamed."""
        return bool(set(self.new.all_types).difference(self.old.all_types, self.renamed.values()))

    def old_name(self, name: str) -> str | None:
        """The recorded type that a folder or a setting names, in full or by its end."""
        found = matching_types(self.old, name)
        if not found:  # It may have the new name already.
            heirs = matching_types(self.new, name)
            found = [old for old, new in self.renamed.items() if new in heirs]
        return found[0] if len(found) == 1 else None

    def new_name(self, name: str) -> str:
        """What a folder or a setting must say today. A short name stays short if it can."""
        old_name = self.old_name(name)
        if old_name is None or old_name not in self.renamed or not matching_types(self.old, name):
            return name
        full = self.renamed[old_name]
        short = ".".join(full.split(".")[-len(name.split(".")) :])
        return short if name != old_name and matching_types(self.new, short) == [full] else full
