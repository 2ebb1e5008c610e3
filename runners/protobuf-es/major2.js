// The calls of protobuf-es 2, whose messages are plain objects.
import * as runtime from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import { options } from "./protocol.js";
import { registry } from "./registry.js";

export { formOf } from "./adapter.js";
export { messages } from "./registry.js";

// The root counts, and protoc takes 100 levels below it.
const limits = options.has("recursion-limit") ? { recursionLimit: 101 } : {};
const comparison = options.has("equal-extensions")
  ? { registry, extensions: true }
  : undefined;

export const { clone, merge, toBinary } = runtime;

export function fromBinary(schema, data) {
  return runtime.fromBinary(schema, data, limits);
}

export function equals(schema, one, other) {
  return runtime.equals(schema, one, other, comparison);
}

export function toJson(schema, message) {
  return runtime.toJsonString(schema, message, { registry });
}

export function fromJson(schema, text) {
  return runtime.fromJsonString(schema, text, { registry, ...limits });
}

export function descriptor(schema) {
  return toBinary(FileDescriptorProtoSchema, schema.file.proto);
}
