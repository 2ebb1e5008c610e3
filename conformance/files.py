"""Reading and writing users' files, and where our own lie."""

import os
import re
import shutil
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from conformance.model.errors import ConformanceError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_FILE_BYTES = 2**31 - 1
"""Neither format can hold more."""

_CHUNK = 2**20
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){100}""")
"""tomllib takes time and memory that grow with the square of a dotted key's length."""


def read_bytes(path: Path) -> bytes:
    chunks: list[bytes] = []
    try:
        size, done = path.stat().st_size, 0
        with path.open("rb") as file:
            # A pipe has no size until it ends, and a device may never end.
            while max(size, done) <= MAX_FILE_BYTES:
                if not (chunk := file.read(max(size - done, _CHUNK))):
                    return b"".join(chunks)
                chunks.append(chunk)
                done += len(chunk)
    except OSError as error:
        raise ConformanceError(f"{path}: {error.strerror}") from None
    raise ConformanceError(f"{path}: larger than the limit of 2 GiB")


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ConformanceError(f"{path}: not UTF-8 text (at byte {error.start}); save it as UTF-8") from None


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        if not _LONG_KEY.search(text):
            return tomllib.loads(text)
    except ValueError as error:
        raise ConformanceError(f"{path}: not valid TOML: {error}") from None
    except RecursionError:
        pass
    raise ConformanceError(f"{path}: nested deeper than the limit of 100")


def read_yaml(path: Path) -> Any:
    import yaml

    try:
        return yaml.load(read_text(path), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise ConformanceError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None


def read_xml(path: Path) -> "Element":
    """The root element. Tags lose their namespaces."""
    from xml.etree.ElementTree import ParseError, fromstring

    try:
        root = fromstring(read_bytes(path))
    except (ParseError, ValueError, LookupError) as error:
        raise ConformanceError(f"{path}: not valid XML: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook` for `json`, which by itself keeps the last value of a repeated key."""
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} appears twice")
    return members


def either_case(path: Path) -> Path:
    """The path, unless the file is there only with its extension in upper case."""
    upper = path.with_suffix(path.suffix.upper())
    return upper if not path.exists() and upper.exists() else path


def write_atomically(path: Path, data: bytes) -> None:
    """Leaves the old file or the new one, whatever happens on the way."""
    try:
        if path.exists() and not path.is_file():
            with suppress(BrokenPipeError):
                path.write_bytes(data)  # A pipe or a device cannot be replaced.
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ConformanceError(f"{path}: cannot write: {error.strerror}") from None


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("CONFORMANCE_CACHE") or user_cache_path("conformance")).absolute()


def bundled(name: str) -> Path:
    """`golden` or `runners`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name


def is_hidden(path: Path) -> bool:
    return path.name.startswith(".")


def visible_files(folder: Path, is_left_out: Callable[[Path], bool] = is_hidden) -> Iterator[Path]:
    """`is_left_out` is asked of files, and of folders before they are entered."""

    def refuse(error: OSError) -> NoReturn:
        raise ConformanceError(f"{error.filename}: {error.strerror}")

    def visible(parent: str, names: list[str]) -> Iterator[Path]:
        return (path for name in sorted(names) if not is_left_out(path := Path(parent, name)))

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [path.name for path in visible(parent, folders)]
        yield from (file for file in visible(parent, names) if not (file.is_fifo() or file.is_socket()))
