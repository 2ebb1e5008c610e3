// The fields of a generated class, with the types that the code gives them. These may not be the schema's, so
// each accessor is tried on a buffer that notes what is read from it.
import {
  accessor,
  cached,
  declared,
  generated,
  resultsOf,
  unionReader,
} from "./generated_code.js";
import type { Class, Reader } from "./generated_code.js";

export interface Type {
  base: "scalar" | "string" | "table" | "struct" | "union" | "vector" | "array";
  /** Of a table, struct or union in the schema. */
  name?: string;
  Class?: Class;
  /** As in the runtime's methods, such as `Uint8`, or else `Bool`. */
  scalar?: string;
  /** Empty if the schema has an enum here, and the code another type. */
  enum?: string;
  element?: Type;
  length?: number;
}

export interface Field {
  name: string;
  get: string;
  type: Type;
  /** Its place in a table's vtable. */
  slot?: number;
}

const NO_ACCESSOR = /^(constructor|__init|unpack|unpackTo|mutate_.*)$/;

const fieldsByName = cached((Class: Class) =>
  cached((name: string) => describe(Class, name)),
);

/** A table's fields that the schema has too, or all of a struct's, in the order of the code. */
export function fieldsOf({ Class, name }: Type): Field[] {
  return fieldsByName(Class)(name);
}

function describe(Class: Class, owner: string): Field[] {
  const known = new Map<string, any>();
  for (const field of declared.get(owner)?.fields ?? []) {
    known.set(accessor(Class, field.name), field);
  }
  const isStruct = "sizeOf" in Class;
  return Object.getOwnPropertyNames(Class.prototype)
    .filter((get) => known.has(get) || (isStruct && !NO_ACCESSOR.test(get)))
    .flatMap((get) => {
      const { name = get, type = {} } = known.get(get) ?? {};
      const found = tryOut(Class, get, type, resultsOf(owner).get(get));
      return found ? [{ name, get, ...found }] : [];
    });
}

/** `expected` is the type in the schema, which has the names, and the length of an array. */
function tryOut(Class: Class, get: string, expected: any, result?: string) {
  const calls = new Map<string, number[]>();
  const note =
    (method: string) =>
    (...args: number[]) => {
      calls.set(method, args);
      return 1;
    };
  const buffer = new Proxy({}, { get: (_, method: string) => note(method) });
  // Without an index, the position of an element is NaN.
  const value = Class.prototype[get].call(new Class().__init(0, buffer));
  const item = itemType(calls, value, expected.element ?? expected, result);
  if (!item) return undefined;
  const slot = calls.get("__offset")?.[1];
  if (calls.has("__vector")) {
    return { slot, type: { base: "vector", element: item } as Type };
  }
  if ([value.bb_pos, ...calls.values()].flat().includes(NaN)) {
    const { length = 0 } = expected;
    return { type: { base: "array", element: item, length } as Type };
  }
  return { slot, type: item };
}

function itemType(
  calls: Map<string, number[]>,
  value: any,
  { name, enum: enumName }: any,
  result?: string,
): Type | undefined {
  if (value?.__init) {
    const base = calls.has("__indirect") ? "table" : "struct";
    return { base, name, Class: value.constructor };
  }
  const methods = [...calls.keys()].join(" ");
  if (methods.includes("__union")) return { base: "union", name };
  if (methods.includes("__string")) return { base: "string" };
  const scalar =
    typeof value === "boolean" ? "Bool" : /read(\w+)/.exec(methods)?.[1];
  if (!scalar) return undefined;
  const isOther = enumName && result && !names(result, enumName);
  return { base: "scalar", scalar, enum: isOther ? "" : enumName };
}

/** An import may put the namespace in front. An enum of 64 bits is declared as bigint. */
function names(result: string, enumName: string): boolean {
  const own = enumName.split(".").at(-1);
  return new RegExp(`^bigint$|(^|_)${own}_?$`).test(result);
}

/** What the code takes a union's member with this tag for. */
export function memberType(union: string, tag: number): Type | undefined {
  const member = declared.get(union)?.members?.find((each) => each.tag === tag);
  const { name, base } = member?.type ?? {};
  const toMember = unionReader(union);
  // Only old code lacks that function.
  const blank: Reader = toMember
    ? toMember(tag, (each: Reader) => each)
    : member && (base === "string" ? "" : new (generated(name))());
  if (blank === "") return { base: "string" };
  if (!blank) return undefined;
  const Class = blank.constructor;
  return { base: "sizeOf" in Class ? "struct" : "table", name, Class };
}
