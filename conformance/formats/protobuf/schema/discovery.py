"""What the schemas in a folder are to each other."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from conformance.formats.protobuf.schema import is_generated
from conformance.formats.protobuf.schema.common_imports import common_name
from conformance.formats.protobuf.schema.import_roots import import_roots, located, place_among, root_of
from conformance.formats.protobuf.schema.source_text import declared_in, imports_of
from conformance.formats.protobuf.schema.workspaces import Workspaces
from conformance.model.sources import Clash, Role

# A project may have a validate/validate.proto of its own, so the package decides too.
_PACKAGES = ("google.", "gogoproto.", "cosmos_proto.", "buf.validate.", "validate.", "grpc.gateway.")


def roles(files: Sequence[Path]) -> Iterator[tuple[Path, Role]]:
    workspaces = Workspaces()
    for file in files:
        if is_generated(file):
            from conformance.formats.protobuf.schema.generated_code import descriptor_in

            name = descriptor_in(file).name
            yield file, Role(is_copy=common_name(name) == name)
        elif workspace := workspaces.around(file.parent):
            yield file, Role(workspace.file, not workspace.name_of(file), _is_copy(file))
        else:
            yield file, Role(is_copy=_is_copy(file))


def _is_copy(file: Path) -> bool:
    if not common_name(file.as_posix()):
        return False
    return all(name.startswith(_PACKAGES) or "." not in name for name in declared_in(file))


def clashes(files: Sequence[Path], import_paths: Sequence[Path]) -> Iterator[Clash]:
    owners: dict[str, Path] = {}
    for file in files:
        for name in _names_in(file):
            if owners.setdefault(name, file) != file:
                yield owners[name], file
    yield from _clashing_imports([file for file in files if not is_generated(file)], import_paths)


def _names_in(file: Path) -> Iterable[str]:
    if not is_generated(file):
        return declared_in(file)
    from conformance.formats.protobuf.schema.generated_code import descriptor_in

    descriptor = descriptor_in(file)
    outermost = (descriptor.message_type, descriptor.enum_type, descriptor.service)
    return [descriptor.name, *(f"{descriptor.package}.{each.name}" for kind in outermost for each in kind)]


def _clashing_imports(files: Sequence[Path], given: Sequence[Path]) -> Iterator[Clash]:
    """In one run of protoc, a name stands for one file, and a file has one name."""
    roots = import_roots(files, given)
    names = {file: place_among(roots, file)[1] for file in files}
    for file, own_name in names.items():
        if (shadow := located(own_name, roots)) and shadow != file:
            yield shadow, file
        for name in imports_of(file):
            if not (found := located(name, roots)):
                continue
            is_far = root_of(found, name) not in (*given, *file.parents)
            if names.get(found, name) != name or (is_far and located(name, file.parents)):
                yield found, file
