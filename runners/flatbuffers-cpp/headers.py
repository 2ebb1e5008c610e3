"""Learns tables, structs and enums from flatc's headers, so that code is described as it is."""

import re
from dataclasses import dataclass

from namespaces import by_namespace, qualified

_RECORD = re.compile(
    r"^(?:struct|FLATBUFFERS_MANUALLY_ALIGNED_STRUCT\(\d+\)) (?P<name>\w+) FLATBUFFERS_FINAL_CLASS"
    r"(?P<is_table> : private [\w:]+)? \{(?P<body>.*?)^\};",
    re.MULTILINE | re.DOTALL,
)
_BUILDER = re.compile(r"^struct (\w+)Builder \{(.*?)^\};", re.MULTILINE | re.DOTALL)
_GETTER = re.compile(r"^  (?!auto )(\S.*[ *&])(\w+)\(\) const \{", re.MULTILINE)
_ADDER = re.compile(r"^  void add_(\w+)\((.*)\) \{", re.MULTILINE)
_MUTATOR = re.compile(r"\b(mut(?:ate|able)_\w+)\((?!\) const)")
_KEY = re.compile(r"bool KeyCompareLessThan\(.*\n.*\bo->(\w+)\(\)")
_DIRECT = re.compile(r"^inline \S+Offset<(\w+)> Create\1Direct\(", re.MULTILINE)
_ENUM = re.compile(r"^inline const char \*EnumName(\w+)\(", re.MULTILINE)
_IDENTIFIED = re.compile(r"^inline bool (\w+)BufferHasIdentifier\(", re.MULTILINE)
_UNION = re.compile(
    r"^inline bool Verify\w+\(.*, const void \*obj, (\w+) type\) \{\n((?: .*\n)*)", re.MULTILINE
)
_MEMBER = re.compile(r"case ([\w:]+): \{\n.*?(?:reinterpret_cast<const |Verify(?:Field)?<)(?:::)?([\w:]+)")
_UNION_VECTOR = re.compile(r"\bVerify(\w+)Vector\(verifier, (\w+)\(\)")


@dataclass
class Field:
    accessor: str
    gives: str
    """The accessor's type, as the header spells it."""
    takes: str
    """The parameter of the builder's method. Empty in a struct."""
    typed_accessors: list[str]
    """For a union, those of its members. For a nested buffer, that of its root."""
    union: str = ""
    """For a vector of unions, their name. Without scoped enums, the vector of tags does not tell."""

    @property
    def is_scalar(self):
        return not self.gives.endswith(("*", "&"))

    @property
    def is_string(self):
        return self.gives.endswith("flatbuffers::String *")

    @property
    def is_vector(self):
        return "flatbuffers::Vector<" in self.gives

    @property
    def is_union(self):
        return self.gives == "const void *" or "Offset<void>" in self.gives

    @property
    def is_child(self):
        return "flatbuffers::Offset<" in self.takes


@dataclass
class Record:
    namespace: list[str]
    name: str
    is_table: bool
    fields: list[Field]
    mutators: set[str]
    key: Field | None
    has_direct: bool
    has_object_api: bool

    @property
    def cpp(self):
        return qualified(self.namespace, self.name)


def enums_in(header):
    """Each as its namespace and name. The tags of a union are an enum too."""
    return [(namespace, name) for namespace, part in by_namespace(header) for name in _ENUM.findall(part)]


def identified_in(header):
    """The tables that it has a file identifier for. Another header may declare them."""
    parts = by_namespace(header)
    return {qualified(namespace, name) for namespace, part in parts for name in _IDENTIFIED.findall(part)}


def unions_in(header):
    """Each as its name, and the type for each of its tags. Its verifier lists them."""
    for namespace, part in by_namespace(header):
        for name, body in _UNION.findall(part):
            members = {qualified(namespace, tag): f"::{type_}" for tag, type_ in _MEMBER.findall(body)}
            yield qualified(namespace, name), members


def spelling(name, known):
    """flatc puts an underscore after a keyword."""
    return next((each for each in (name, f"{name}_") if each in known), None)


def records_in(header):
    parts = list(by_namespace(header))
    direct = {qualified(namespace, name) for namespace, part in parts for name in _DIRECT.findall(part)}
    for namespace, part in parts:
        builders = dict(_BUILDER.findall(part))
        for name, is_table, body in _RECORD.findall(part):
            fields = _fields(body, dict(_ADDER.findall(builders[name])) if is_table else None)
            key = _KEY.search(body)
            yield Record(
                namespace,
                name,
                bool(is_table),
                fields,
                mutators=set(_MUTATOR.findall(body)),
                key=key and next(field for field in fields if field.accessor == key[1]),
                has_direct=qualified(namespace, name) in direct,
                has_object_api=" UnPackTo(" in body,
            )


def _fields(body, adders):
    """In a table, the getters that no adder matches give other views of the field before them."""
    fields = []
    unions = {name: union for union, name in _UNION_VECTOR.findall(body)}
    for gives, name in _GETTER.findall(body):
        if adders is None or name in adders:
            # The name of a single union may end in `Vector` too.
            union = unions.get(name, "") if "Offset<void>" in gives else ""
            fields.append(Field(name, gives.strip(), adders[name] if adders else "", [], union))
        elif fields and name.startswith((f"{fields[-1].accessor}_as_", f"{fields[-1].accessor}_nested_root")):
            fields[-1].typed_accessors.append(name)
    return fields
