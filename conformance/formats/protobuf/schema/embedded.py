"""Reads the descriptor that generated code embeds, out of its text. No code is run."""

import base64
import posixpath
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from google.protobuf.descriptor_pb2 import DescriptorProto, FieldDescriptorProto, FileDescriptorProto
from google.protobuf.message import DecodeError

from conformance.files import read_bytes
from conformance.formats.protobuf.wire.types import default_json_name
from conformance.formats.protobuf.wire.well_known import WELL_KNOWN_FILES
from conformance.model.errors import SchemaError

_LARGEST = 2**26
_LITERAL = re.compile(
    rb"""(?:[\s+,]|//[^\n]*+)*+"""
    rb"""(?:b?"((?:[^"\\\n]|\\.)*+)"|b?'((?:[^'\\\n]|\\.)*+)'|0x([0-9a-fA-F]{2})\b)"""
)
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{2})|(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|(.))")
_CONTROLS = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


def _gunzipped(data: bytes) -> bytes:
    stream = zlib.decompressobj(wbits=31)
    content = stream.decompress(data, _LARGEST)
    if not stream.eof:
        raise ValueError
    return content


def _from_base64(text: bytes) -> bytes:
    return base64.b64decode(text + b"==")


class _Style(NamedTuple):
    endings: tuple[str, ...]
    opening: bytes
    """A pattern for what comes before the literals."""
    decode: Callable[[bytes], bytes] = bytes


_PROTOBUF_ES = _Style(("_pb.ts", "_pb.js"), rb"\bfileDesc\)?\(", _from_base64)
_STYLES = (
    _Style((".pb.go",), rb"\b(?:var|const) file_\w+_rawDesc = (?:string\()?(?:\[\]byte\{)?"),
    _Style((".pb.go",), rb"\bvar fileDescriptor\w* = \[\]byte\{", _gunzipped),
    _Style(("_pb2.py",), rb"\bAddSerializedFile\(|\bserialized_pb ?= ?(?:_b\()?"),
    _Style((".pb.cc",), rb"\bconst char descriptor_table_protodef_\w+\[\][^=;]{0,200}=\s*\{?"),
    _Style((".java",), rb"\bString\[\] descriptorData = \{"),
    _Style(
        (".cs",),
        rb"\bdescriptorData = global::System\.Convert\.FromBase64String\(\s*(?:string\.Concat\()?",
        _from_base64,
    ),
    _PROTOBUF_ES,
)


def embedded_descriptor(file: Path) -> FileDescriptorProto | None:
    text = read_bytes(file)
    for style in _STYLES:
        if file.name.lower().endswith(style.endings) and (opening := re.search(style.opening, text)):
            try:
                if not (data := b"".join(_literals(text, opening.end()))):
                    continue
                descriptor = FileDescriptorProto.FromString(style.decode(data))
                if not (descriptor.name and isinstance(descriptor.name, str)):
                    raise ValueError
            except (ValueError, OverflowError, zlib.error, DecodeError):
                raise SchemaError(f"{file}: the descriptor in it is damaged; generate it again") from None
            if style is _PROTOBUF_ES:
                descriptor.dependency[:] = _imports_of_es(text.decode(errors="replace"), descriptor.name)
            _name_for_json(descriptor.extension, descriptor.message_type)
            return descriptor
    return None


def _literals(text: bytes, at: int) -> Iterator[bytes]:
    while literal := _LITERAL.match(text, at):
        at = literal.end()
        if literal[3]:
            yield bytes([int(literal[3], 16)])
        else:
            yield _ESCAPE.sub(_unescaped, literal[1] or literal[2] or b"")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    octal, hexadecimal, character, other = escape.groups()
    if character:
        return chr(int(character[1:], 16)).encode()
    if other:
        return bytes([_CONTROLS.get(other[0], other[0])])
    return bytes([int(octal, 8) if octal else int(hexadecimal, 16)])


def _imports_of_es(text: str, name: str) -> Iterator[str]:
    """protobuf-es takes them out of the descriptor, and passes their constants beside it."""
    paths = re.findall(r"""["']([^"'\n]+)_pb(?:\.[jt]s)?["']""", text)
    steps = [posixpath.normpath(posixpath.join(posixpath.dirname(name), path)).split("/") for path in paths]
    names = [
        *WELL_KNOWN_FILES,
        *("/".join(each[at:]) + ".proto" for each in steps for at in range(len(each))),
    ]
    by_constant = {
        "file_" + re.sub(r"[^A-Za-z0-9_]+", "_", each.removesuffix(".proto")): each for each in names
    }
    listed = re.search(r'\bfileDesc\)?\("[^"]*",\s*\[([^\]]*)\]', text)
    for constant in re.findall(r"file_\w+", listed[1]) if listed else ():
        yield by_constant.get(constant, constant)


def _name_for_json(extensions: Iterable[FieldDescriptorProto], messages: Sequence[DescriptorProto]) -> None:
    """Most generators leave out the names that follow from the rule. protoc writes them all."""
    for field in (*extensions, *(field for message in messages for field in message.field)):
        if not field.HasField("json_name") and isinstance(field.name, str):
            field.json_name = default_json_name(field.name)
    for message in messages:
        _name_for_json(message.extension, message.nested_type)
