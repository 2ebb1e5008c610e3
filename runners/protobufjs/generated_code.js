// Finds the messages in the modules that pbjs wrote. A *type* has its `name`, `Message`, `fields()` and `root`.
import protobuf from "protobufjs/light.js";
import { giveUp } from "./failures.js";
import { generatedModules } from "./modules.js";
import { staticFields, staticTypes } from "./static_code.js";

/** By class. */
export const typesOf = new Map();
export const messages = [];

globalThis.protobuf = protobuf; // The wrapper `closure` looks for it there.

for await (const [file] of generatedModules(/^module\.c?js$/)) {
  const roots = Object.entries(protobuf.roots);
  if (roots.length === 0) {
    giveUp(`${file} does not put its types into the roots of protobufjs`);
  }
  for (const [key, root] of roots) {
    delete protobuf.roots[key]; // The next module would overwrite this one's packages.
    const isReflected = root instanceof protobuf.Root;
    for (const type of isReflected ? reflected(root) : compiled(root)) {
      typesOf.set(type.Message, type);
      messages.push({ name: type.name, file, type });
    }
  }
}

function* compiled(root) {
  for (const [name, Message] of staticTypes(root)) {
    yield { name, Message, root, fields: () => staticFields(root, Message) };
  }
}

function* reflected(scope) {
  for (const each of scope.nestedArray ?? []) {
    if (each instanceof protobuf.Type) {
      const fields = () => each.fieldsArray.map(reflectedField);
      yield { name: each.fullName.slice(1), Message: each.ctor, fields };
    }
    yield* reflected(each);
  }
}

function reflectedField(field) {
  const { name, type, keyType, repeated, resolvedType } = field.resolve();
  const { ctor: Nested, values: constants } = resolvedType ?? {};
  return { property: name, type, keyType, repeated, Nested, constants };
}
