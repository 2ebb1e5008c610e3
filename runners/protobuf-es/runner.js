// A runner on @bufbuild/protobuf, with the code that protoc-gen-es wrote into generated/.
import {
  clone,
  equals,
  fromBinary,
  fromJsonString,
  merge,
  toBinary,
  toJsonString,
} from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import { formOf } from "./adapter.js";
import { parse } from "./notation.js";
import { options, serve } from "./protocol.js";
import { registry } from "./registry.js";

// The root counts, and protoc takes 100 levels below it.
const limits = options.has("recursion-limit") ? { recursionLimit: 101 } : {};
const comparison = options.has("equal-extensions")
  ? { registry, extensions: true }
  : undefined;

function decode(schema, data) {
  return fromBinary(schema, data, limits);
}

function compare(schema, one, other) {
  return equals(schema, one, other, comparison) ? "equal" : "unequal";
}

serve((name) => registry.getMessage(name), {
  roundtrip(schema, input) {
    return { output: toBinary(schema, decode(schema, input)) };
  },
  read(schema, input) {
    return { output: formOf(schema).spell(decode(schema, input)) };
  },
  build(schema, values) {
    return { output: toBinary(schema, formOf(schema).make(parse(values))) };
  },
  merge(schema, input, argument) {
    const message = decode(schema, input);
    merge(schema, message, decode(schema, argument));
    return { output: toBinary(schema, message) };
  },
  clone(schema, input) {
    const message = decode(schema, input);
    const copy = clone(schema, message);
    const note = compare(schema, message, copy);
    return { output: toBinary(schema, copy), note };
  },
  equal(schema, input, argument) {
    const [one, other] = [input, argument].map((data) => decode(schema, data));
    return { note: compare(schema, one, other) };
  },
  descriptor(schema) {
    return { output: toBinary(FileDescriptorProtoSchema, schema.file.proto) };
  },
  "to-json"(schema, input) {
    const message = decode(schema, input);
    return { output: toJsonString(schema, message, { registry }) };
  },
  "from-json"(schema, input) {
    const message = fromJsonString(schema, input.toString(), {
      registry,
      ...limits,
    });
    return { output: toBinary(schema, message) };
  },
});
