// A runner on protobuf.js, with the code that pbjs wrote.
import { existsSync } from "node:fs";
import protobuf from "protobufjs/light.js";
import { formOf } from "./adapter.js";
import { serveCopies } from "./copies.js";
import { messages } from "./generated_code.js";
import { parse } from "./notation.js";
import { options } from "./protocol.js";

if (options.has("keep-unknown")) protobuf.Reader.discardUnknown = false;

/** Static classes read and write bytes. ProtoJSON works only on reflected types. */
async function jsonOperations() {
  const { default: protojson } = await import("protobufjs/ext/protojson.js");
  const { default: root } = await import("./generated/reflected.js");
  const reflected = (name) => root.lookup(`.${name}`, protobuf.Type);
  return {
    "to-json"({ Message, name }, input) {
      const message = Message.decode(input);
      return { output: protojson.toJsonString(reflected(name), message) };
    },
    "from-json"({ Message, name }, input) {
      const message = protojson.fromJsonString(reflected(name), String(input));
      return { output: Message.encode(message).finish() };
    },
  };
}

serveCopies(messages, {
  roundtrip({ Message }, input) {
    return { output: Message.encode(Message.decode(input)).finish() };
  },
  read(type, input) {
    return { output: formOf(type).spell(type.Message.decode(input)) };
  },
  build(type, values) {
    const message = formOf(type).make(parse(values));
    return { output: type.Message.encode(message).finish() };
  },
  ...(existsSync("generated/reflected.js") && (await jsonOperations())),
});
