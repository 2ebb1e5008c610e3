"""Writes glue.inc, which calls the generated accessors, builders and mutators of each type.

Usage: write_glue.py HEADER...

Fields and their types come from the headers. The schema adds what a programmer would look up there: the
names that flatc has escaped, and the attributes that builders leave to their callers.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

from headers import enums_in, identified_in, records_in, spelling, unions_in
from namespaces import qualified


class Glue:
    def __init__(self, schema, headers):
        self._schema = schema
        self._records = [record for header in headers for record in records_in(header)]
        self._enums = [enum for header in headers for enum in enums_in(header)]
        self._unions = dict(union for header in headers for union in unions_in(header))
        self._identified = {table for header in headers for table in identified_in(header)}
        known = {record.cpp for record in self._records} | {qualified(*enum) for enum in self._enums}
        self._cpp = {}
        self._declared = {}
        for kind in ("tables", "structs", "unions", "enums"):
            for declared in schema[kind]:
                if cpp := spelling(qualified(declared["namespace"], declared["short_name"]), known):
                    self._cpp[declared["name"]] = cpp
                    self._declared[cpp] = declared

    def lines(self):
        for namespace, name in self._enums:
            yield from _enum(namespace, name)
        for cpp, members in self._unions.items():
            yield from _union(cpp, members)
        for record in self._records:
            yield from _key(record)
            yield from (f"{signature};" for signature in _signatures(record))
        for record in self._records:
            fields = self._fields(record)
            make = _make_table if record.is_table else _make_struct
            bodies = [_see(fields), make(record, fields), _change(record, fields), _rebuild(record, fields)]
            for signature, body in zip(_signatures(record), bodies, strict=False):
                yield f"{signature} {{"
                yield from (f"  {line}" for line in body)
                yield "}"
        yield from self._finders()

    def _fields(self, record):
        """Each field of the code, with its declaration. One that the schema lacks gets a plain one."""
        accessors = {field.accessor for field in record.fields}
        declarations = self._declared.get(record.cpp, {}).get("fields", [])
        by_accessor = {spelling(declared["name"], accessors): declared for declared in declarations}
        fields = [
            (field, by_accessor.get(field.accessor, {"name": field.accessor})) for field in record.fields
        ]
        return [(replace(field, union=self._union_of(record, field, each)), each) for field, each in fields]

    def _union_of(self, record, field, declared):
        """The header gives its name without a namespace."""
        if not field.union:
            return ""
        named = [cpp for cpp in self._unions if cpp.endswith((f"::{field.union}", f"::{field.union}_"))]
        in_schema = self._cpp.get(declared.get("type", {}).get("element", {}).get("name"))
        return min(named, key=lambda cpp: (cpp != in_schema, cpp != qualified(record.namespace, field.union)))

    def _identify(self, record):
        if record.cpp not in self._identified:
            return "nullptr"
        names = f"{record.name}BufferHasIdentifier", f"Finish{record.name}Buffer"
        return f"Identify<{record.cpp}, {', '.join(qualified(record.namespace, name) for name in names)}>"

    def _finders(self):
        yield "const Root* FindRoot(const std::string& name) {"
        for record in self._records:
            if record.is_table and (declared := self._declared.get(record.cpp)):
                repack = f"{'Repack' if record.has_object_api else 'Copy'}<{record.cpp}>"
                root = f"kRoot<{record.cpp}, {repack}, {self._identify(record)}>"
                yield f'  if (name == "{declared["name"]}") return &{root};'
        yield "  return nullptr;"
        yield "}"
        yield "const char* EnumName(const std::string& name, uint64_t number) {"
        for enum in self._schema["enums"]:
            if cpp := self._cpp.get(enum["name"]):
                yield f'  if (name == "{enum["name"]}") return EnumOf<{cpp}>::Name({cpp}(number));'
        yield "  return nullptr;"
        yield "}"


def _enum(namespace, name):
    cpp = qualified(namespace, name)
    yield f"template <> struct EnumOf<{cpp}> {{"
    yield f"  static constexpr auto Name = {qualified(namespace, f'EnumName{name}')};"
    yield f"  static constexpr auto Values = {qualified(namespace, f'EnumValues{name}')};"
    yield "};"


def _union(cpp, members):
    yield f"template <> struct UnionOf<{cpp}> {{"
    yield f"  template <class Visitor> static void Visit({cpp} tag, Visitor visitor) {{"
    for tag, member in members.items():
        yield f"    if (tag == {tag}) return visitor(static_cast<const {member}*>(nullptr));"
    yield "  }"
    yield "};"


def _key(record):
    if not (key := record.key):
        return
    searches = key.is_scalar or key.is_string
    yield f"template <> struct KeyOf<{record.cpp}> {{"
    yield f"  static constexpr bool kSorts = true, kSearches = {json.dumps(searches)};"
    if searches:
        value = f"row.{key.accessor}(){'->c_str()' if key.is_string else ''}"
        yield f"  static auto Get(const {record.cpp}& row) {{ return {value}; }}"
    yield "};"


def _signatures(record):
    cpp = record.cpp
    yield f"template <> void SeeFields(Reader& out, const {cpp}& record)"
    if record.is_table:
        yield f"template <> fb::Offset<{cpp}> MakeTable(fb::FlatBufferBuilder& builder, const Value& values)"
    else:
        yield f"template <> {cpp} MakeStruct(const Value& values)"
    yield f"template <> void ChangeFields({cpp}& record, const Value& changes, Fixed& fixed)"
    if record.is_table:
        yield f"template <class Api> fb::Offset<{cpp}> Rebuild(Api& builder, const {cpp}* record)"


def _type(record, field):
    return f"Bare<decltype(std::declval<const {record.cpp}&>().{field.accessor}())>"


def _alignment(declared):
    """A nested buffer does not say how it must be aligned."""
    return "FLATBUFFERS_MAX_ALIGNMENT" if declared.get("is_nested_buffer") else declared.get("force_align", 1)


def _tag(fields, index, owner="record."):
    """A union's tag is the field before it."""
    tag, union = f"{owner}{fields[index - 1][0].accessor}()", fields[index][0].union
    return f"TagsOf<{union}>({tag})" if union else tag


def _see(fields):
    for index, (field, declared) in enumerate(fields):
        value = f"record.{field.accessor}()"
        yield f'out.Token("{declared["name"]}");'
        if field.is_union and field.is_vector:
            yield f"SeeMembers(out, {_tag(fields, index)}, {value});"
        elif field.is_union:
            for accessor in field.typed_accessors:
                yield f"if (record.{accessor}()) See(out, record.{accessor}()); else"
            yield 'out.Token("null");'
        elif field.typed_accessors:
            # In old code, this accessor leaves the test to its caller.
            yield f"See(out, {value} ? record.{field.typed_accessors[0]}() : nullptr);"
        else:
            yield f"See(out, {value});"


def _given(declared):
    return f'values.Find("{declared["name"]}")'


def _make_struct(record, fields):
    arguments = [f"Inline<{_type(record, field)}>::From({_given(declared)})" for field, declared in fields]
    yield f"return {record.cpp}({', '.join(arguments)});"


def _make_table(record, fields):
    for index, (field, declared) in enumerate(fields):
        if not field.is_child:
            continue
        maker, arguments = f"Child<{_type(record, field)}>", [_given(declared)]
        if field.is_union:
            tag, tag_declared = fields[index - 1]
            tag_type = f"fb::Vector<{field.union}>" if field.union else _type(record, tag)
            maker, arguments = f"Member<{tag_type}>", [_given(tag_declared), *arguments]
        if field.is_vector:
            arguments.append(str(_alignment(declared)))
        elif field.is_string and declared.get("shared"):
            arguments.append("true")
        yield f"const auto child{index} = {maker}::From(builder, {', '.join(arguments)});"
    yield f"{record.cpp}Builder table(builder);"
    for index, (field, declared) in enumerate(fields):
        if field.is_child:
            yield f"table.add_{field.accessor}(child{index});"
        else:
            yield f"if (const Value* value = {_given(declared)}) {{"
            yield f"  const auto made = Inline<{_type(record, field)}>::From(value);"
            yield f"  table.add_{field.accessor}({'made' if field.is_scalar else '&made'});"
            yield "}"
    yield "return table.Finish();"


def _change(record, fields):
    for index, (field, declared) in enumerate(fields):
        mutator = f"{'mutate' if field.is_scalar else 'mutable'}_{field.accessor}"
        if mutator not in record.mutators:
            change = "fixed.insert(value)"
        elif field.is_scalar:
            change = f"record.{mutator}(Inline<{_type(record, field)}>::From(value))"
        elif field.is_union:
            change = f"ChangeMember({_tag(fields, index)}, record.{mutator}(), *value, fixed)"
        else:
            change = f"Change({'&' if field.gives.endswith('&') else ''}record.{mutator}(), *value, fixed)"
        yield f'if (const Value* value = changes.Find("{declared["name"]}")) {change};'


def _rebuild(record, fields):
    yield "if (!record) return 0;"
    for index, (field, declared) in enumerate(fields):
        value = f"record->{field.accessor}()"
        if field.is_union:
            value = f"{_tag(fields, index, 'record->')}, {value}"
        if field.is_vector:
            argument = f"Argument(builder, RebuildElements(builder, {value}), {_alignment(declared)})"
        else:
            argument = f"{'Argument' if field.is_string else 'Rebuild'}(builder, {value})"
        yield f"auto argument{index} = {argument};"
    create = qualified(record.namespace, f"Create{record.name}")
    arguments = ", ".join(["builder", *(f"argument{index}" for index in range(len(fields)))])
    if record.has_direct:
        yield f"if constexpr (std::is_same_v<Api, DirectApi>) return {create}Direct({arguments}); else"
    yield f"return {create}({arguments});"


def main():
    schema = json.loads(Path("schema/schema.json").read_bytes())
    paths = [Path(name) for name in sys.argv[1:]]
    Path("includes.inc").write_text("".join(f'#include "{path}"\n' for path in paths), encoding="utf-8")
    glue = Glue(schema, [path.read_text(encoding="latin-1") for path in paths])
    Path("glue.inc").write_text("".join(f"{line}\n" for line in glue.lines()))


if __name__ == "__main__":
    main()
