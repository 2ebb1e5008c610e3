// What the objects of both major versions have in common.
import { ScalarType } from "@bufbuild/protobuf";
import {
  DOUBLE,
  FLOAT,
  PLAIN,
  TOKEN_KEY,
  integerForm,
  mapForm,
} from "./walker.js";

const LONGS = new Set([
  ScalarType.INT64,
  ScalarType.UINT64,
  ScalarType.SINT64,
  ScalarType.FIXED64,
  ScalarType.SFIXED64,
]);

/** The getter and setter of a field. */
export function access({ localName, oneof }) {
  if (!oneof) {
    return {
      get: (message) => message[localName],
      set: (message, value) => (message[localName] = value),
    };
  }
  const choice = oneof.localName;
  return {
    get: (message) =>
      message[choice].case === localName ? message[choice].value : undefined,
    set: (message, value) => (message[choice] = { case: localName, value }),
  };
}

export function scalarForm(type, longAsString) {
  if (LONGS.has(type)) {
    return longAsString
      ? { ...integerForm(String), spell: String }
      : integerForm(BigInt);
  }
  if (type === ScalarType.FLOAT) return FLOAT;
  return type === ScalarType.DOUBLE ? DOUBLE : PLAIN;
}

export function keyedForm(keyType, form) {
  return mapForm(keyType === ScalarType.STRING ? PLAIN : TOKEN_KEY, form);
}

/** A program holds a wrapper as its bare value. */
export function unwrapped(form) {
  return {
    spell: (value) => form.spell({ value }),
    make: (node) => form.make(node).value,
  };
}
