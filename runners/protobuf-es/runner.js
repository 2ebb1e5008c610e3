// A runner on @bufbuild/protobuf, with the code that protoc-gen-es wrote into generated/.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  clone,
  createRegistry,
  equals,
  fromBinary,
  fromJsonString,
  merge,
  toBinary,
  toJsonString,
} from "@bufbuild/protobuf";
import { serve } from "./protocol.js";

const folder = join(import.meta.dirname, "generated");
const modules = await Promise.all(
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith("_pb.js"))
    .map((name) => import(pathToFileURL(join(folder, name)))),
);
// ProtoJSON finds extensions and the content of an Any here.
const registry = createRegistry(
  ...modules.flatMap(Object.values).filter((item) => item.kind === "file"),
);

serve((name) => registry.getMessage(name), {
  roundtrip(schema, input) {
    return { output: toBinary(schema, fromBinary(schema, input)) };
  },
  merge(schema, input, argument) {
    const message = fromBinary(schema, input);
    merge(schema, message, fromBinary(schema, argument));
    return { output: toBinary(schema, message) };
  },
  clone(schema, input) {
    const message = fromBinary(schema, input);
    const copy = clone(schema, message);
    const note = equals(schema, message, copy) ? "equal" : "unequal";
    return { output: toBinary(schema, copy), note };
  },
  "to-json"(schema, input) {
    const message = fromBinary(schema, input);
    return { output: toJsonString(schema, message, { registry }) };
  },
  "from-json"(schema, input) {
    const message = fromJsonString(schema, input.toString(), { registry });
    return { output: toBinary(schema, message) };
  },
});
