// Builds a buffer as a program does: through the generated `start`, `add`, `end` and `create` functions.
import type { Builder, Offset } from "flatbuffers";
import { fieldsOf, memberType } from "./fields.js";
import type { Field, Type } from "./fields.js";
import { declared, ownStatic, staticOf } from "./generated_code.js";
import type { Node } from "./generated_code.js";
import { NULL, valueOf } from "./notation.js";
import { misfit, scalarOf } from "./scalars.js";

export interface Building {
  builder: Builder;
  /** Whether the rows of a keyed vector come with falling keys. TypeScript has no helper that sorts them. */
  reversesRows: boolean;
}

/** A table's children come first, but a struct is written in its turn. */
export function buildTable(job: Building, table: Type, values: Node): Offset {
  if (!(values instanceof Map)) throw misfit(table);
  const adder = ({ name }: Field) => staticOf(table.Class, `add_${name}`);
  const fields = fieldsOf(table).filter(
    (field) => (values.get(field.name) ?? NULL) !== NULL && adder(field),
  );
  const children = new Map(
    fields
      .filter(({ type }) => type.base !== "scalar" && type.base !== "struct")
      .map((field) => [field, child(job, table, field, values)]),
  );
  ownStatic(table.Class, "start")(job.builder);
  for (const field of fields) {
    const value =
      children.get(field) ?? item(job, field.type, values.get(field.name));
    adder(field)(job.builder, value);
  }
  return ownStatic(table.Class, "end")(job.builder);
}

function child(job: Building, { Class }: Type, field: Field, values: Node) {
  const { name, type } = field;
  const value = values.get(name);
  const tags = values.get(`${name}_type`);
  const { element } = type;
  if (!element) return item(job, type, value, tags);
  if (!Array.isArray(value)) throw misfit(type);
  const isFalling = job.reversesRows && declared.get(element.name)?.key;
  const rows = isFalling ? value.toReversed() : value;
  if (element.base === "struct") {
    staticOf(Class, `start_${name}_vector`)(job.builder, rows.length);
    for (const row of rows.toReversed()) item(job, element, row);
    return job.builder.endVector();
  }
  const items = rows.map((row: Node, index: number) =>
    item(job, element, row, tags?.[index]),
  );
  return staticOf(Class, `create_${name}_vector`)(job.builder, items);
}

function item(job: Building, type: Type, value: Node, tag?: string) {
  switch (type.base) {
    case "scalar":
      return scalarOf(type, value);
    case "string":
      return job.builder.createString(scalarOf(type, value));
    case "table":
      return buildTable(job, type, value);
    case "union": {
      const member = tag && memberType(type.name, valueOf(tag));
      if (!member) throw new Error("the code has no such member of the union");
      return item(job, member, value);
    }
    default:
      return ownStatic(type.Class, "create")(
        job.builder,
        ...leaves(type, value),
      );
  }
}

/** `create` takes the members of a struct, and of the structs in it, one by one. */
function leaves(type: Type, value: Node): unknown[] {
  if (type.base !== "struct") return [plain(type, value)];
  return members(type, value).flatMap(([field, node]) =>
    leaves(field.type, node),
  );
}

/** It takes an array whole, with an object for each struct in it. A member that the schema lacks is zero. */
function plain(type: Type, value: Node): unknown {
  if (type.base === "scalar") {
    return scalarOf(type, value ?? (type.scalar === "Bool" ? "false" : "0"));
  }
  if (type.base === "array") {
    if (value && !Array.isArray(value)) throw misfit(type);
    return (value ?? []).map((each: Node) => plain(type.element, each));
  }
  return Object.fromEntries(
    members(type, value).map(([field, node]) => [
      field.get,
      plain(field.type, node),
    ]),
  );
}

function members(struct: Type, value: Node = new Map()): [Field, Node][] {
  if (!(value instanceof Map)) throw misfit(struct);
  return fieldsOf(struct).map((field) => [field, value.get(field.name)]);
}
