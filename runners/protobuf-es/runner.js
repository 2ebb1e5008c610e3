// A runner on @bufbuild/protobuf, with the code that protoc-gen-es wrote.
import * as runtime from "@bufbuild/protobuf";
import { serveCopies } from "./copies.js";
import { parse } from "./notation.js";

const major = await import("proto3" in runtime ? "./major1.js" : "./major2.js");
const { clone, descriptor, formOf, fromBinary, merge, toBinary } = major;

function compare(type, one, other) {
  return major.equals(type, one, other) ? "equal" : "unequal";
}

const operations = {
  roundtrip(type, input) {
    return { output: toBinary(type, fromBinary(type, input)) };
  },
  read(type, input) {
    return { output: formOf(type).spell(fromBinary(type, input)) };
  },
  build(type, values) {
    return { output: toBinary(type, formOf(type).make(parse(values))) };
  },
  merge(type, input, argument) {
    const message = fromBinary(type, input);
    merge(type, message, fromBinary(type, argument));
    return { output: toBinary(type, message) };
  },
  clone(type, input) {
    const message = fromBinary(type, input);
    const copy = clone(type, message);
    const note = compare(type, message, copy);
    return { output: toBinary(type, copy), note };
  },
  equal(type, ...inputs) {
    const [one, other] = inputs.map((data) => fromBinary(type, data));
    return { note: compare(type, one, other) };
  },
  descriptor(type) {
    return { output: descriptor(type) };
  },
  "to-json"(type, input) {
    return { output: major.toJson(type, fromBinary(type, input)) };
  },
  "from-json"(type, input) {
    return { output: toBinary(type, major.fromJson(type, input.toString())) };
  },
};
if (!merge) delete operations.merge; // It came with 2.6.
if (!descriptor) delete operations.descriptor;

serveCopies(major.messages, operations);
