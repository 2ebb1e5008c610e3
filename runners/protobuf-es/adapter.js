// Where the objects of protobuf-es 2 keep each field. Names and types come from the embedded descriptors.
import {
  create,
  getExtension,
  hasExtension,
  isFieldSet,
  setExtension,
} from "@bufbuild/protobuf";
import {
  FeatureSet_FieldPresence,
  isWrapperDesc,
} from "@bufbuild/protobuf/wkt";
import { access, keyedForm, scalarForm, unwrapped } from "./fields.js";
import { registry } from "./registry.js";
import { jsonOf, structOf } from "./struct.js";
import { enumForm, listForm, messageForms } from "./walker.js";

const extensions = [...registry].filter((each) => each.kind === "extension");

export const formOf = messageForms(create, (schema) => [
  ...schema.fields.map(property),
  ...extensions
    .filter((each) => each.extendee.typeName === schema.typeName)
    .map(extension),
]);

function property(field) {
  const has = (message) => isFieldSet(message, field);
  return {
    name: field.name,
    form: fieldForm(field),
    ...access(field),
    has: !field.oneof && hasPresence(field) && has,
  };
}

function extension(field) {
  const has = (message) => hasExtension(message, field);
  // For an absent message, getExtension makes up an empty one.
  const isMessage = field.fieldKind === "message";
  return {
    name: `(${field.typeName})`,
    form: fieldForm(field),
    get: (message) =>
      isMessage && !has(message) ? undefined : getExtension(message, field),
    set: (message, value) => setExtension(message, field, value),
    has: hasPresence(field) && has,
  };
}

function hasPresence({ fieldKind, presence }) {
  const isSingular = fieldKind !== "list" && fieldKind !== "map";
  return isSingular && presence !== FeatureSet_FieldPresence.IMPLICIT;
}

function fieldForm(field) {
  const form = valueForm(field);
  if (field.fieldKind === "map") return keyedForm(field.mapKey, form);
  return field.fieldKind === "list" ? listForm(form) : form;
}

function valueForm(field) {
  if (field.message) return nestedForm(field);
  if (field.enum) {
    const { value, values } = field.enum;
    const numbers = new Map(values.map((each) => [each.name, each.number]));
    return enumForm(
      (number) => value[number]?.name,
      (name) => numbers.get(name),
    );
  }
  return scalarForm(field.scalar, field.longAsString);
}

/** A program holds a Struct as plain JSON. */
function nestedForm({ message: schema, fieldKind, oneof, parent }) {
  const form = formOf(schema);
  if (isWrapperDesc(schema) && fieldKind === "message" && !oneof) {
    return unwrapped(form);
  }
  if (
    schema.typeName === "google.protobuf.Struct" &&
    parent?.typeName !== "google.protobuf.Value"
  ) {
    return {
      spell: (json) => form.spell(structOf(json)),
      make: (node) => jsonOf(form.make(node)),
    };
  }
  return form;
}
