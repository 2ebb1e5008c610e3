"""Writes src/glue.rs, which reads and builds each type in flatc's code: `main.py CARGO_PROJECT`.

The description of the schema gives the full names of the types, and the spelling of keywords.
"""

import json
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

from rust_source import ROOT, Code, crate_folder, folded, members, resolve
from shipped_crate import Crate
from shipped_files import shipped
from shipped_modules import Modules

_HEAD = """\
use crate::notation::{make, spell, Made, Make, Node, Report, Spell};
use crate::protocol::Handler;
use crate::walker::*;
"""
_ROW = re.compile(r"Vector<'a, (?:[\w:]*ForwardsUOffset<)?([\w:]+)")
_KEY = re.compile(r"let key = self\.(\w+)\(\)")
_MEMBER = re.compile(
    r"\s*if self\.(?P<tag>\w+)\(\) == (?P<case>[\w:]+).*?self\s*\.(?P<field>\w+)\(\)"
    r".*?(?P<table>[\w:]+)::init_from_table",
    re.DOTALL,
)


def root_file():
    """Does what flatc leaves to its user, so that its code is the module `generated`."""
    root = Path("src/generated/mod.rs")
    if not root.exists():
        names = [file.stem for file in root.parent.glob("*.rs")]
        root.write_text("".join(f"mod {name};\npub use self::{name}::*;\n" for name in names))
    folder = root.parent
    for line in root.read_text().splitlines():
        match line.split():
            case ["pub", "mod", name, "{"]:
                # The module of a namespace that is a keyword has an underscore, and its folder has none.
                folder /= name
                if not folder.exists():
                    folder.with_name(name.removesuffix("_")).rename(folder)
            case ["}", *_]:
                folder = folder.parent
    return root


@cache
def runtime_searches():
    return "fn lookup_by_key" in (crate_folder(sys.argv[1], "flatbuffers") / "vector.rs").read_text("utf-8")


def declarations_of(code, schema, roots):
    """What the schema says of each type that the code has, by the path of its struct."""
    alike = defaultdict(list)
    for struct in code.structs.values():
        root = next(each for each in roots if struct.path.startswith(f"{each}::"))
        alike[folded(struct.path.removeprefix(f"{root}::"))].append(struct)
    found = {}
    for declared in (*schema["tables"], *schema["structs"], *schema["enums"], *schema["unions"]):
        name = declared["short_name"]
        if structs := alike[folded("::".join([*declared["namespace"], name]))]:
            best = min(structs, key=lambda each: (each.name != name, each.name != f"{name}_"))
            found[best.path] = declared
    return found


def field_name(declared, identifier):
    """flatc puts an underscore after a keyword."""
    names = {field["name"] for field in declared.get("fields", ())}
    bare = identifier.removesuffix("_")
    return bare if identifier not in names and bare in names else identifier


def quoted(declared, identifiers):
    return ", ".join(f'"{field_name(declared, each)}"' for each in identifiers)


def spell_glue(type_, declared, reads):
    lines = "".join(
        f"        report.token({quoted(declared, [name])}); {read};\n" for name, read in reads.items()
    )
    return f"""
impl Spell for {type_} {{
    fn spell(&self, report: &mut Report) {{
        report.token("{{");
{lines}        report.token("}}");
    }}
}}
"""


def plain_read(name):
    return f"spell(&Self::{name}(self), report)"


def struct_glue(code, declared, struct):
    constructor = code.methods(struct)["new"]
    parameters = members(constructor.header.partition("(")[2].rpartition(")")[0])
    names = re.findall(r"\.set_(\w+)\(", constructor.body)
    arguments = ", ".join(
        f"{'&' if each.type.startswith('&') else ''}make(given[{place}])?"
        for place, each in enumerate(parameters)
    )
    return f"""{spell_glue(struct.path, declared, {name: plain_read(name) for name in names})}
impl Make for {struct.path} {{
    fn make(node: &Node) -> Made<Self> {{
        let given = all_fields(node, &[{quoted(declared, names)}])?;
        Ok(Self::new({arguments}))
    }}
}}
"""


def flags_glue(struct):
    names = re.findall(r"^\s*const (\w+) =", struct.body, re.MULTILINE)
    flags = ", ".join(f'("{name}", {struct.path}::{name})' for name in names)
    return f"flags!({struct.path}, [{flags}]);\n"


def has_object_api(code, table):
    """A field may be called `unpack` too."""
    unpack = code.methods(table).get("unpack")
    return unpack is not None and unpack.header.endswith("T")


class Table:
    """Its fields are those of the struct that `create` takes."""

    def __init__(self, code, declared, struct, roots):
        self.code, self.declared, self.struct, self.roots = code, declared, struct, roots
        self.methods = code.methods(struct)
        arguments = re.search(r"args: &'args (\w+)", self.methods["create"].header)[1]
        self.arguments = code.structs[self.resolve(arguments)]
        self.fields = members(self.arguments.body)
        self.unions = defaultdict(list)
        for method in self.methods.values():
            if "_as_" in method.name and (member := _MEMBER.match(method.body)):
                self.unions[member["field"]].append((method.name, member))

    def resolve(self, path):
        """A single file imports the top level of each file that it includes."""
        own = resolve(self.struct.module, path)
        imported = (f"{root}::{path.replace('super::', '')}" for root in self.roots)
        return next((each for each in (own, *imported) if each in self.code.structs), own)

    def case(self, path):
        union, _, name = path.rpartition("::")
        return f"{self.resolve(union)}::{name}"

    def key_of(self, field):
        """For a keyed vector: the type of its rows, and the accessor of their key."""
        row = (held := _ROW.search(field.type)) and self.code.structs.get(self.resolve(held[1]))
        compare = row and self.code.methods(row).get("key_compare_with_value")
        return compare and (row.path, _KEY.search(compare.body)[1])

    def read(self, field):
        name = field.name
        if "UnionWIPOffset" in field.type:
            cases = [
                f"if let Some(member) = Self::{accessor}(self) {{ spell(&member, report) }} else "
                for accessor, _ in self.unions[name]
            ]
            return f'{"".join(cases)}{{ report.token("null") }}'
        for root in (f"{name}_nested_flatbuffer", f"{name.removesuffix('_')}_nested_flatbuffer"):
            if root in self.methods and all(each.name != root for each in self.fields):
                # Not `Self`, since this accessor ties the table's lifetime to that of the reference.
                nested = f"spell(&{self.struct.path}::{root}(self), report)"
                follows = f"!report.copies && has_bytes(Self::{name}(self))"
                return f"if {follows} {{ {nested} }} else {{ {plain_read(name)} }}"
        if keyed := self.key_of(field):
            row, key = keyed
            compare = f"|each, key| {row}::key_compare_with_value(each, *key)"
            search = f"|rows, row| rows.lookup_by_key({row}::{key}(&row), {compare})"
            search = search if runtime_searches() else "|_, row| Some(row)"
            return f"spell_keyed(Option::from(Self::{name}(self)), report, {search})"
        return plain_read(name)

    def write(self, place, field):
        target = f"arguments.{field.name}"
        if "UnionWIPOffset" in field.type:
            return " else ".join(
                f"if arguments.{member['tag']} == {self.case(member['case'])} "
                f"{{ {target} = member::<{self.resolve(member['table'])}>(value, builder)? }}"
                for _, member in self.unions[field.name]
            )
        if field.type.startswith("Option<&"):
            return f"held{place} = make(value)?; {target} = Some(&held{place})"
        if "WIPOffset<" not in field.type:
            return f"{target} = make(value)?"
        # Rust has no helper that sorts rows. They are given with falling keys.
        return f"{target} = child({'&reversed(value)?' if self.key_of(field) else 'value'}, builder)?"

    def glue(self):
        type_ = f"{self.struct.path}<'_>"
        reads = {field.name: self.read(field) for field in self.fields}
        writes = "".join(
            (f"        let held{place};\n" if field.type.startswith("Option<&") else "")
            + f"        if let Some(value) = given[{place}] {{ {self.write(place, field)} }}\n"
            for place, field in enumerate(self.fields)
        )
        return f"""{spell_glue(type_, self.declared, reads)}
impl Store for {type_} {{
    fn store(node: &Node, builder: &mut Builder) -> Made<Offset> {{
        let given = given_fields(node, &[{quoted(self.declared, reads)}])?;
        let mut arguments: {self.arguments.path} = Default::default();
{writes}        Ok({self.struct.path}::create(builder, &arguments).value())
    }}
}}
"""


def identifier_functions(code, table):
    """The generated test for the table's file identifier, and its finish function, as an `Option`."""
    for function in code.functions.values():
        stem = re.fullmatch(r"finish_(\w+_buffer)", function.name)
        test = stem and f"{table.module}::{stem[1]}_has_identifier"
        if test in code.functions and f"WIPOffset<{table.name}<" in function.header:
            finish = f"|builder, root| {function.path}(builder, flatbuffers::WIPOffset::new(root))"
            return f"Some(({test}, {finish}))"
    return "None"


def glue(code, schema, roots):
    """Covers the types that only the code has too, since its fields may hold them."""
    declarations = declarations_of(code, schema, roots)
    handlers, enums = [], []
    for path, struct in code.structs.items():
        declared = declarations.get(path, {})
        name = declared.get("name")
        is_flags = re.search(r": [iu]\d+$", struct.header)
        if "pub _tab:" in (struct.body or ""):
            yield Table(code, declared, struct, roots).glue()
            pack = "|table, builder| Ok(table.unpack().pack(builder).value())"
            repack = pack if has_object_api(code, struct) else "copy"
            identifier = identifier_functions(code, struct)
            perform = f"crate::perform::<{path}>(operation, input, argument, {repack}, {identifier})"
            handlers.append((name, f"|operation, input, argument| {perform}"))
        elif "(pub [u8;" in struct.header:
            yield struct_glue(code, declared, struct)
        elif is_flags or "variant_name" in code.methods(struct):
            yield flags_glue(struct) if is_flags else f"enumeration!({path});\n"
            enums.append((name, f"<{path} as Named>::name_of"))
    yield by_name("HANDLERS", "Handler", handlers)
    yield by_name("ENUMS", "fn(i128) -> Option<&'static str>", enums)


def by_name(constant, type_, entries):
    lines = "".join(f'    ("{name}", {value}),\n' for name, value in entries if name)
    return f"\npub const {constant}: &[(&str, {type_})] = &[\n{lines}];\n"


def main():
    if project := shipped():
        modules = Modules(Crate(project))
        code, roots = modules.code(), list(modules.roots.values())
    else:
        code, roots = Code().load(root_file(), ROOT), [ROOT]
    schema = json.loads(Path("schema/schema.json").read_bytes())
    Path("src/glue.rs").write_text(_HEAD + "".join(glue(code, schema, roots)), encoding="utf-8")


if __name__ == "__main__":
    main()
