"""Finds the types that two versions of a schema have under different names."""

from collections import Counter
from collections.abc import Iterator, Mapping

from conformance.model.evolution import is_renamed
from conformance.model.schema import Schema


def renamed_types(old: Schema, new: Schema) -> dict[str, str]:
    """The new names of types. They are found by where a type is used, or else by its name and fields."""
    before, after = set(old.all_types), set(new.all_types)
    gone, came = before - after, after - before
    if not gone:
        return {}

    def reached(roots: Mapping[str, str]) -> dict[str, str]:
        return {
            pair.written.name: pair.read.name
            for pair in reversed(old.crossing(new, roots, is_older=True).pairs)
            if pair.written.name in gone and pair.read.name in after
        }

    roots = {name: name for name in sorted(before & after)} | dict(in_calls(old, new))
    if old.root_type in gone and new.root_type:
        roots[old.root_type] = new.root_type
    renamed = reached(roots)
    # A new package renames every type, and comparing each with all others would be slow.
    ours, theirs = _by_short_name(gone - renamed.keys()), _by_short_name(came - set(renamed.values()))
    if namesakes := {ours[name]: theirs[name] for name in ours if name in theirs}:
        renamed = reached(namesakes) | renamed
    for _, old_name, new_name in sorted(
        _likenesses(old, new, gone - renamed.keys(), came - set(renamed.values()))
    ):
        if old_name not in renamed and new_name not in renamed.values():
            renamed = reached({old_name: new_name}) | renamed
    return renamed


def in_calls(old: Schema, new: Schema) -> Iterator[tuple[str, str]]:
    """The requests and responses of RPCs that are the same types in both versions, under any name."""
    before, after = old.outline(), new.outline()
    for name, call in before.calls.items():
        if other := after.calls.get(name):
            pairs = (call.request, other.request), (call.response, other.response)
            yield from (pair for pair in pairs if is_renamed(*pair, before, after))


def _likenesses(
    old: Schema, new: Schema, gone: set[str], came: set[str]
) -> Iterator[tuple[tuple[float, ...], str, str]]:
    """Types with one short name, half of the field names at least, or one layout. The best sort first."""
    layouts = {name: new.layout(name) for name in (came if gone else ())}
    for old_name in gone:
        ours = old.layout(old_name)
        for new_name, theirs in layouts.items():
            is_namesake = old_name.rpartition(".")[2] == new_name.rpartition(".")[2]
            shared = len(ours.keys() & theirs.keys()) / max(len(ours), len(theirs), 1)
            is_alike = set(ours.values()) == set(theirs.values())
            if is_namesake or shared >= 0.5 or is_alike:
                yield (-is_namesake, -shared, -is_alike), old_name, new_name


def _by_short_name(names: set[str]) -> dict[str, str]:
    """Leaves out the short names that several types have."""
    counts = Counter(name.rpartition(".")[2] for name in names)
    return {short: name for name in sorted(names) if counts[short := name.rpartition(".")[2]] == 1}
