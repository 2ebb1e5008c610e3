"""Learns classes and their accessors from protoc's headers, which lite files have too.

Nothing comes from the schema, so code that is older than the schema is described as it is.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from namespaces import by_namespace, qualified

# protoc puts an underscore after these.
_KEYWORDS = """
NULL alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t char16_t
char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit
continue decltype default delete do double dynamic_cast else enum explicit export extern false float for
friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private
protected public register reinterpret_cast requires return short signed sizeof static static_assert
static_cast struct switch template this thread_local throw true try typedef typeid typename union unsigned
using virtual void volatile wchar_t while xor xor_eq
"""
_ESCAPED = {f"{keyword}_": keyword for keyword in _KEYWORDS.split()}

# Up to release 3.21, macros stand for the runtime's namespace.
_MACROS = {
    "PROTOBUF_NAMESPACE_ID": "google::protobuf",
    "PROTOBUF_NAMESPACE_OPEN": "namespace google {\nnamespace protobuf {",
    "PROTOBUF_NAMESPACE_CLOSE": "}  // namespace protobuf\n}  // namespace google",
}
INCLUDE = re.compile(r'^#include ["<](.+\.pb\.h)[">]', re.MULTILINE)
_CLASS = re.compile(
    r"^class [^;{]*?(?P<name>\w+)\s+final\s*:[^;{]*?\(class_definition:(?P<full_name>[\w.]+)\)"
    r"(?P<body>.*?)^\};",
    re.MULTILINE | re.DOTALL,
)
# The comment before a field's accessors repeats its declaration.
_DECLARATION = re.compile(
    r"^  // (?:(?P<label>optional|required|repeated) )?(?:map<(?P<key>\w+), )?(?P<type>[\w.]+)>? "
    r"(?P<name>\w+) = (?P<number>\d+)\b.*",
    re.MULTILINE,
)
_CLEAR = re.compile(r"\bvoid\s+clear_(\w+)\(\)")
_ONEOF = re.compile(r"^  enum (\w+Case) \{(.*?)\};", re.MULTILINE | re.DOTALL)
_EXTENSION = re.compile(
    r"ExtensionIdentifier<\s*(?P<extendee>::[\w:]+),\s*[\w:]+::(?P<repeated>Repeated)?(?P<kind>\w+)TypeTraits"
    r"(?:<\s*(?P<type>[\w:]+)[^>]*>)?\s*,\s*(?P<code>\d+),\s*\w+\s*>\s*\(?(?P<name>\w+)\)?;"
)
_STRING_CODE = "9"
_NUMBERS = {
    "bool": "bool", "float": "float", "double": "double",
    "int32": "int32_t", "sint32": "int32_t", "sfixed32": "int32_t",
    "int64": "int64_t", "sint64": "int64_t", "sfixed64": "int64_t",
    "uint32": "uint32_t", "fixed32": "uint32_t", "uint64": "uint64_t", "fixed64": "uint64_t",
}  # fmt: skip


@dataclass
class Type:
    kind: str
    """`number`, `string`, `bytes`, or `named` for a message or an enum."""
    cpp: str = ""


@dataclass
class Field:
    name: str
    accessor: str
    """For an extension, its identifier."""
    type: Type
    key: Type | None = None
    is_repeated: bool = False
    is_extension: bool = False
    presence: str | None = None
    """What follows `message.` in the test for it."""


@dataclass
class Message:
    full_name: str
    fields: list[Field]


@dataclass
class Code:
    """The headers that were added, and all that they include."""

    folders: list[Path]
    headers: list[str] = field(default_factory=list)
    messages: dict[str, Message] = field(default_factory=dict)
    """By the class's name."""
    extensions: dict[str, list[Field]] = field(default_factory=dict)
    """By the name of the class that they extend."""

    def add(self, header):
        path = next((folder / header for folder in self.folders if (folder / header).is_file()), None)
        if path is None or header in self.headers:
            return
        self.headers.append(header)
        text = path.read_text(encoding="latin-1")
        for macro, meaning in _MACROS.items():
            text = text.replace(macro, meaning)
        for included in INCLUDE.findall(text):
            self.add(included)
        for namespace, part in by_namespace(text):
            for match in _CLASS.finditer(part):
                cpp = qualified(namespace, match["name"])
                self.messages[cpp] = Message(match["full_name"], list(_fields(cpp, match["body"])))
                self._add_extensions(cpp, [match["full_name"]], match["body"])
            package = [_ESCAPED.get(name, name) for name in namespace]
            self._add_extensions("::".join(["", *namespace]), package, _CLASS.sub("", part))

    def _add_extensions(self, cpp_scope, scope, text):
        for match in _EXTENSION.finditer(text):
            full_name = ".".join([*scope, _ESCAPED.get(match["name"], match["name"])])
            identifier = f"{cpp_scope}::{match['name']}"
            if match["kind"] == "String":
                type_ = Type("string" if match["code"] == _STRING_CODE else "bytes")
            else:
                type_ = Type("number" if match["kind"] == "Primitive" else "named", match["type"])
            extension = Field(
                f"({full_name})",
                identifier,
                type_,
                is_repeated=bool(match["repeated"]),
                is_extension=True,
                presence=f"HasExtension({identifier})",
            )
            self.extensions.setdefault(match["extendee"], []).append(extension)


def header_of(proto_file):
    return re.sub(r"\.proto(devel)?$", "", proto_file) + ".pb.h"


def _fields(cpp, body):
    cases = _oneof_cases(cpp, body)
    declarations = list(_DECLARATION.finditer(body))
    ends = [each.start() for each in declarations[1:]] + [len(body)]
    for declared, end in zip(declarations, ends, strict=False):
        accessors = body[declared.end() : end]
        accessor = _CLEAR.search(accessors)[1]
        has = f"has_{accessor}()"
        yield Field(
            declared["name"].lower() if declared["type"] == "group" else declared["name"],
            accessor,
            _plain_type(declared["type"]) or _named_type(accessor, accessors),
            key=_plain_type(declared["key"]),
            is_repeated=declared["label"] == "repeated",
            presence=cases.get(declared["number"]) or (has if f" {has}" in accessors else None),
        )


def _oneof_cases(cpp, body):
    """The test for each member of a oneof, by its number."""
    cases = {}
    for enum, members in _ONEOF.findall(body):
        accessor = re.search(rf"\s{enum}\s+(\w+_case)\(\)", body)[1]
        for constant, number in re.findall(r"(\w+) = (\d+)", members):
            cases[number] = f"{accessor}() == {cpp}::{constant}"
    return cases


def _plain_type(name):
    if name in _NUMBERS:
        return Type("number", _NUMBERS[name])
    return Type(name) if name in ("string", "bytes") else None


def _named_type(accessor, accessors):
    """The first getter gives the type itself, or a map that ends with it."""
    return Type("named", re.search(rf"(::[\w:]+)\s*>?&?\s+{accessor}\(", accessors)[1])
