// A runner on protobuf.js, with the code that pbjs wrote into generated/.
import protobuf from "protobufjs/light.js";
import protojson from "protobufjs/ext/protojson.js";
import reflected from "./generated/json-module.js";
import classes from "./generated/static-module.js";
import { serve } from "./protocol.js";

/** Static classes read and write bytes. ProtoJSON works only on reflected types. */
function findType(name) {
  const type = reflected.lookup(`.${name}`, protobuf.Type);
  const Message = name
    .split(".")
    .reduce((scope, part) => scope?.[identifier(part)], classes);
  return Message && { Message, type };
}

function identifier(name) {
  return protobuf.util.isReserved(name) ? `${name}_` : name;
}

serve(findType, {
  roundtrip({ Message }, input) {
    return { output: Message.encode(Message.decode(input)).finish() };
  },
  "to-json"({ Message, type }, input) {
    return { output: protojson.toJsonString(type, Message.decode(input)) };
  },
  "from-json"({ Message, type }, input) {
    const message = protojson.fromJsonString(type, input.toString());
    return { output: Message.encode(message).finish() };
  },
});
