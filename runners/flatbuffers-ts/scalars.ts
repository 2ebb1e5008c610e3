// What a program passes for a scalar or a string.
import type { Type } from "./fields.js";
import { constantsOf } from "./generated_code.js";
import type { Node } from "./generated_code.js";
import { enumName, valueOf } from "./notation.js";

/** Refuses a value that the type in the code cannot hold. */
export function scalarOf(type: Type, token: Node) {
  const value = typeof token === "string" ? valueFor(type, token) : undefined;
  if (!holds(type, value)) throw misfit(type);
  return value;
}

export function misfit({ base, scalar }: Type): Error {
  return new Error(`the code has a field of type ${scalar ?? base} for this`);
}

function valueFor(type: Type, token: string) {
  const integer = /^(Int|Uint)64/.test(type.scalar) ? BigInt : Number;
  if (type.enum) {
    const [constants, name] = [constantsOf(type.enum), enumName(token)];
    const digits = constants.get(name) ?? (name && constants.get(`${name}_`));
    if (digits) return integer(digits);
  }
  return valueOf(token, integer);
}

function holds({ base, scalar }: Type, value: any): boolean {
  if (base === "string") return typeof value === "string";
  if (scalar === "Bool") return typeof value === "boolean";
  const [, kind, bits] = /(\D+)(\d+)/.exec(scalar);
  if (kind === "Float") return typeof value === "number";
  if (typeof value !== "bigint" && !Number.isInteger(value)) return false;
  const narrow = kind === "Int" ? BigInt.asIntN : BigInt.asUintN;
  return narrow(Number(bits), BigInt(value)) === BigInt(value);
}
