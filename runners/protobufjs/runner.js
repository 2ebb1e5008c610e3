// A runner on protobuf.js, with the code that pbjs wrote into generated/.
import protobuf from "protobufjs/light.js";
import protojson from "protobufjs/ext/protojson.js";
import { formOf, generated } from "./adapter.js";
import reflected from "./generated/json-module.js";
import { parse } from "./notation.js";
import { options, serve } from "./protocol.js";

if (options.has("keep-unknown")) protobuf.Reader.discardUnknown = false;

/** Static classes read and write bytes. ProtoJSON works only on reflected types. */
function findType(name) {
  const type = reflected.lookup(`.${name}`, protobuf.Type);
  const Message = type && generated(type);
  return Message && { Message, type };
}

serve(findType, {
  roundtrip({ Message }, input) {
    return { output: Message.encode(Message.decode(input)).finish() };
  },
  read({ Message, type }, input) {
    return { output: formOf(type).spell(Message.decode(input)) };
  },
  build({ Message, type }, values) {
    const message = formOf(type).make(parse(values));
    return { output: Message.encode(message).finish() };
  },
  "to-json"({ Message, type }, input) {
    return { output: protojson.toJsonString(type, Message.decode(input)) };
  },
  "from-json"({ Message, type }, input) {
    const message = protojson.fromJsonString(type, input.toString());
    return { output: Message.encode(message).finish() };
  },
});
