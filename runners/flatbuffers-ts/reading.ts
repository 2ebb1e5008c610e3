// Reads a buffer as an engine does: through the lazy accessors.
import { fieldsOf, memberType } from "./fields.js";
import type { Field, Type } from "./fields.js";
import { accessor, cached, constantsOf } from "./generated_code.js";
import type { Reader } from "./generated_code.js";
import {
  NULL,
  spell,
  spellDouble,
  spellEnum,
  spellFloat,
  spellList,
} from "./notation.js";

/** Gives the notation of what a program sees of a table or a struct, or only of what the buffer stores. */
export function report(type: Type, reader: Reader, onlyStored = false): string {
  let text = "{ ";
  for (const field of fieldsOf(type)) {
    const { name, slot } = field;
    if (onlyStored && slot && !reader.bb.__offset(reader.bb_pos, slot)) {
      continue;
    }
    text += `${name} ${see(field, reader, onlyStored)} `;
  }
  return `${text}}`;
}

/** Gives a field's value with its type. `index` is for a vector or an array. */
export function itemOf(
  { name, get, type }: Field,
  reader: Reader,
  ...index: number[]
): [Type | undefined, Reader] {
  const item = type.element ?? type;
  if (item.base !== "union") return [item, reader[get](...index)];
  const tag = reader[accessor(reader.constructor, `${name}_type`)](...index);
  const member = memberType(item.name, tag);
  if (!member) return [undefined, null];
  const blank = member.Class ? new member.Class() : "";
  return [member, reader[get](...index, blank)];
}

function see(field: Field, reader: Reader, onlyStored: boolean): string {
  const { name, type } = field;
  if (!type.element) return spellItem(...itemOf(field, reader), onlyStored);
  const count =
    type.length ?? reader[accessor(reader.constructor, `${name}_length`)]();
  // Code that takes something else for a vector may find any length there.
  if (count > reader.bb.capacity()) {
    throw new Error(`${name} has ${count} elements, more than there are bytes`);
  }
  const tokens = [];
  for (let index = 0; index < count; index++) {
    tokens.push(spellItem(...itemOf(field, reader, index), onlyStored));
  }
  return spellList(tokens);
}

const namesOf = cached(
  (name: string) =>
    new Map(Array.from(constantsOf(name), ([key, digits]) => [digits, key])),
);

function spellItem(type: Type, value: any, onlyStored: boolean): string {
  if (value === null) return NULL;
  if (type.Class) return report(type, value, onlyStored);
  if (typeof type.enum === "string") {
    return spellEnum(value, namesOf(type.enum).get(String(value)));
  }
  if (type.scalar === "Float32") return spellFloat(value);
  return type.scalar === "Float64" ? spellDouble(value) : spell(value);
}
