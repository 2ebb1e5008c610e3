// Finds names in the code that flatc wrote. The description of the schema says only where to look.
import schema from "./schema/schema.json";
import { types } from "./types.js";

/** A generated class. */
export type Class = any;

/** An instance of one. */
export type Reader = any;

/** Parsed notation. */
export type Node = any;

const { tables, structs, unions } = schema;
export const declared = new Map<string, any>(
  [...tables, ...structs, ...unions].map((each) => [each.name, each]),
);

export function cached<Key, Value>(compute: (key: Key) => Value) {
  const values = new Map<Key, Value>();
  return (key: Key): Value => {
    if (!values.has(key)) values.set(key, compute(key));
    return values.get(key);
  };
}

/** The class or enum for a name in the schema, if the code has it. */
export function generated(name: string): Class | undefined {
  const found = types.get(name);
  return found?.exports[found.name];
}

/** The function that makes a reader for the member of a union, if the code has it. */
export function unionReader(name: string): Function | undefined {
  const exports = types.get(name)?.exports ?? {};
  const found = Object.keys(exports).filter((key) => key.startsWith("unionTo"));
  const own = `unionTo${declared.get(name)?.short_name}`;
  return exports[own] ?? (found.length === 1 ? exports[found[0]] : undefined);
}

/** By accessor, the type that its TypeScript declares for the result. */
export const resultsOf = cached(
  (name: string) => new Map<string, string>(types.get(name)?.results),
);

function folded(name: string): string {
  return name.replaceAll("_", "").toLowerCase();
}

/** Gives a function from a name in snake case to flatc's spelling of it, if the owner has that method. */
const methodsOf = cached((owner: object) => {
  const alike = new Map<string, string[]>();
  for (const name of Object.getOwnPropertyNames(owner)) {
    if (typeof owner[name] === "function" && name !== "__init") {
      alike.set(folded(name), [...(alike.get(folded(name)) ?? []), name]);
    }
  }
  return cached((name: string) => {
    const found = alike.get(folded(name)) ?? [];
    const camel = name.replace(/(?!^)_(.)/g, (_, next) => next.toUpperCase());
    return (
      found.find((each) => each === camel || each === `${camel}_`) ??
      found.find((each) => !each.startsWith("mutate_"))
    );
  });
});

/** The name of the method that reads a field. */
export function accessor(owner: Class, name: string): string | undefined {
  return methodsOf(owner.prototype)(name);
}

/** A static function, such as `add_first_name`. */
export function staticOf(owner: Class, name: string): Function | undefined {
  return owner[methodsOf(owner)(name)];
}

/** A table has `getRootAsNAME`, and a struct `createNAME`. A bundler may have renamed the class itself. */
const nameOf = cached((owner: Class) => {
  const names = Object.getOwnPropertyNames(owner).join("\n");
  return (/^getRootAs(.+)/m.exec(names) ?? /^create(.+)/m.exec(names))?.[1];
});

/** A static function that is named after its type, such as `startMonster`. */
export function ownStatic(owner: Class, action: string, end = ""): Function {
  const name = action + nameOf(owner) + end;
  return owner[name] ?? staticOf(owner, name);
}

/** The constants of an enum. Those of 64 bits are strings of digits. */
export const constantsOf = cached((name: string) => {
  const constants = Object.entries(generated(name) ?? {});
  return new Map(
    constants
      .filter(([key]) => !/^[-\d]/.test(key))
      .map(([key, number]) => [key, String(number)]),
  );
});
