"""Pairs the types of two versions of a schema. Each pairing leads from the old name to the new."""

from collections.abc import Sequence

from conformance.model.errors import ConformanceError
from conformance.suites.loading import LoadedSuite
from conformance.suites.renamed_types import in_calls, renamed_types
from conformance.suites.type_names import find_type


def named_roots(old: LoadedSuite, new: LoadedSuite, types: Sequence[str]) -> dict[str, str]:
    """Each of `types` is a name, or `OLD=NEW`."""
    pairs = set()
    for each in types:
        before, renamed, after = each.partition("=")
        pairs.add(
            (
                find_type(old.schema, before, old.suite.target),
                find_type(new.schema, after if renamed else before, new.suite.target),
            )
        )
    if any(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True)):
        raise ConformanceError("--type pairs one type with two others; check those in separate runs")
    return dict(sorted(pairs))


def roots_by_name(old: LoadedSuite, new: LoadedSuite) -> dict[str, str]:
    """The types that keep their names, and those that look renamed. It is empty if there are none."""
    roots = namesakes(old, new)
    for before, after in in_calls(old.schema, new.schema):
        if before not in roots and after not in roots.values():
            roots[before] = after
    pairs = old.schema.crossing(new.schema, roots, is_older=True).pairs
    gone = set(old.types).difference(new.schema.all_types, (pair.written.name for pair in pairs))
    added = set(new.schema.all_types).difference(old.schema.all_types, (pair.read.name for pair in pairs))
    for before, after in sorted(renamed_types(old.schema, new.schema).items()) if gone else ():
        if before in gone and after in added:
            roots[before] = after
            gone.remove(before)
            added.remove(after)
    # Nothing says that the last two are one type, but comparing them can only find more.
    added.intersection_update(new.schema.types)
    if len(gone) == len(added) == 1:
        roots[gone.pop()] = added.pop()
    return roots


def namesakes(old: LoadedSuite, new: LoadedSuite) -> dict[str, str]:
    """The types that keep their names. Declared root types are a pair whatever their names."""
    before, after = old.schema.root_type, new.schema.root_type
    roots = {before: after} if before and after else {}
    common = set(old.schema.all_types).intersection(new.schema.all_types).difference(roots, roots.values())
    return roots | {name: name for name in (*old.types, *new.types) if name in common}
