// The calls of protobuf-es 1, whose messages are instances of classes that list their fields.
import * as runtime from "@bufbuild/protobuf";
import { access, keyedForm, scalarForm, unwrapped } from "./fields.js";
import { generatedModules } from "./modules.js";
import { enumForm, listForm, messageForms } from "./walker.js";

export const messages = [];
const extensions = [];
for await (const [file, exports] of generatedModules(/_pb\.js$/)) {
  for (const type of Object.values(exports)) {
    if (type?.extendee) extensions.push(type);
    else if (type?.fields) messages.push({ name: type.typeName, file, type });
  }
}

const typeRegistry = runtime.createRegistry(
  ...messages.map(({ type }) => type),
  ...extensions,
);

export const fromBinary = (type, data) => type.fromBinary(data);
export const toBinary = (_, message) => message.toBinary();
export const clone = (_, message) => message.clone();
export const equals = (type, one, other) => type.equals(one, other);
export const toJson = (_, message) => message.toJsonString({ typeRegistry });
export const fromJson = (type, text) =>
  type.fromJsonString(text, { typeRegistry });

export const formOf = messageForms(
  (type) => new type(),
  (type) => [
    ...type.fields.list().map(property),
    ...extensions
      .filter((each) => each.extendee.typeName === type.typeName)
      .map(extension),
  ],
);

function property(field) {
  return { name: field.name, form: fieldForm(field), ...access(field) };
}

function extension(declared) {
  const { field, typeName } = declared;
  const has = (message) => runtime.hasExtension(message, declared);
  // For an absent message, getExtension makes up an empty one.
  const isMessage = field.kind === "message" && !field.repeated;
  return {
    name: `(${typeName})`,
    form: fieldForm(field),
    get: (message) =>
      isMessage && !has(message)
        ? undefined
        : runtime.getExtension(message, declared),
    set: (message, value) => runtime.setExtension(message, declared, value),
    has: !field.repeated && has,
  };
}

function fieldForm(field) {
  if (field.kind === "map") return keyedForm(field.K, valueForm(field.V));
  const form = valueForm(field);
  if (field.repeated) return listForm(form);
  return field.T.fieldWrapper && !field.oneof ? unwrapped(form) : form;
}

function valueForm({ kind, T: type, L: longAsString }) {
  if (kind === "message") return formOf(type);
  if (kind === "scalar") return scalarForm(type, longAsString);
  return enumForm(
    (number) => type.findNumber(number)?.name,
    (name) => type.findName(name)?.no,
  );
}
