// Every type and extension in the code of protoc-gen-es 2, and in the files that it imports.
import { createRegistry } from "@bufbuild/protobuf";
import { generatedModules } from "./modules.js";

/** From a file's descriptor to the name of its module, or else to its own. */
const files = new Map();
for await (const [name, exports] of generatedModules(/_pb\.js$/)) {
  for (const item of Object.values(exports)) {
    if (item?.kind === "file") files.set(item, name);
  }
}
const names = new Set([...files.keys()].map((file) => file.name));
for (const file of files.keys()) {
  for (const each of file.dependencies) {
    if (!names.has(each.name)) files.set(each, each.proto.name);
    names.add(each.name);
  }
}

export const registry = createRegistry(...files.keys());

export const messages = [...files].flatMap(([descriptor, file]) =>
  [...createRegistry(descriptor)]
    .filter((type) => type.kind === "message")
    .map((type) => ({ name: type.typeName, file, type })),
);
