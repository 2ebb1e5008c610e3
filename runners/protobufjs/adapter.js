// Where the objects of pbjs's classes keep each field. The code gives the types, and the schema only names.
import { readFileSync } from "node:fs";
import protobuf from "protobufjs/light.js";
import { typesOf } from "./generated_code.js";
import { spell } from "./notation.js";
import { lookUp } from "./static_code.js";
import {
  DOUBLE,
  FLOAT,
  PLAIN,
  TOKEN_KEY,
  enumForm,
  integerForm,
  listForm,
  mapForm,
  messageForms,
} from "./walker.js";

const { types, util } = protobuf;
const declared = new Map(
  Object.entries(JSON.parse(readFileSync("names.json", "utf8"))),
);

/** How pbjs may spell a field's name: as it is, in camel case, or as in JSON. */
const STYLES = [
  ({ name }) => name,
  ({ name }) => name.replace(/(?!^)_([a-z])/g, (_, next) => next.toUpperCase()),
  ({ jsonName }) => jsonName,
];

export const formOf = messageForms(({ Message }) => new Message(), fieldsOf);

function fieldsOf(type) {
  const held = new Map(type.fields().map((field) => [field.property, field]));
  const names =
    declared.get(type.name) ?? Array.from(held.keys(), (name) => ({ name }));
  const find = (style, each) =>
    spellings(style, each)
      .map((property) => held.get(property))
      .find(Boolean);
  const matches = (style) => names.filter((each) => find(style, each)).length;
  const styles = STYLES.toSorted((one, other) => matches(other) - matches(one));
  return names.flatMap((each) => {
    const field = styles.map((style) => find(style, each)).find(Boolean);
    return field ? [property(type, field, each)] : [];
  });
}

/** An extension has its full name, and in the oldest code its bare one. */
function spellings(style, { scope, ...names }) {
  const own = style(names);
  return scope === undefined ? [own] : [`.${scope}${own}`, own];
}

function property({ Message, root }, field, { name, scope, enum: enumName }) {
  const { property, keyType, repeated } = field;
  const constants =
    field.mayBeEnum && enumName
      ? (lookUp(root, enumName) ?? Object.create(null))
      : field.constants;
  const form = valueForm({ ...field, constants });
  const accessors = {
    name: scope === undefined ? name : `(${scope}${name})`,
    get: (message) => message[property],
    set: (message, value) => (message[property] = value),
  };
  if (keyType) return { ...accessors, form: mapForm(keyForm(keyType), form) };
  if (repeated) return { ...accessors, form: listForm(form) };
  return { ...accessors, form, has: presence(Message.prototype, property) };
}

/** Defaults lie on the prototype. So does a getter for each oneof, which names the member that is set. */
function presence(prototype, property) {
  const sample = Object.create(prototype, {
    [property]: { value: 1, enumerable: true },
  });
  const [oneof] =
    Object.entries(Object.getOwnPropertyDescriptors(prototype)).find(
      ([, { get }]) => get?.call(sample) === property,
    ) ?? [];
  return oneof
    ? (message) => message[oneof] === property
    : (message) => Object.hasOwn(message, property);
}

/** A program may give a 64-bit key in decimal, but a decoded one is a hash of eight characters. */
function keyForm(type) {
  if (type === "string") return PLAIN;
  if (!(type in types.long)) return TOKEN_KEY;
  return {
    ...TOKEN_KEY,
    spell: (key) =>
      key.length === 8 ? spell(util.longFromHash(key, isUnsigned(type))) : key,
  };
}

function valueForm({ type, Nested, constants }) {
  if (Nested) return formOf(typesOf.get(Nested));
  if (constants) {
    return enumForm(
      (number) => constants[number],
      (name) => constants[name],
    );
  }
  if (type in types.long) {
    return integerForm((text) => util.Long.fromString(text, isUnsigned(type)));
  }
  if (type === "float") return FLOAT;
  if (type === "bytes") return BYTES;
  return type === "double" ? DOUBLE : PLAIN;
}

/** A map entry without a value gets an empty array for its bytes. */
const BYTES = {
  ...PLAIN,
  spell: (bytes) => spell(Array.isArray(bytes) ? Buffer.from(bytes) : bytes),
};

function isUnsigned(type) {
  return type === "uint64" || type === "fixed64";
}
