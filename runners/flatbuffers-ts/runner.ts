// A runner on the flatbuffers package and flatc's generated TypeScript.
import { Builder, ByteBuffer } from "flatbuffers";
import type { Offset } from "flatbuffers";
import { buildTable } from "./building.js";
import { ownStatic } from "./generated_code.js";
import { mutate } from "./mutating.js";
import { parse } from "./notation.js";
import { serve } from "./protocol.js";
import { report } from "./reading.js";
import { types } from "./types.js";

function root(table: string, input: Buffer, framing: Buffer) {
  const action = framing[0] === 1 ? "getSizePrefixedRootAs" : "getRootAs";
  return ownStatic(table, action)(new ByteBuffer(input));
}

function finish(builder: Builder, offset: Offset, framing: Buffer) {
  const identifier = framing.toString("latin1", 1) || undefined;
  builder.finish(offset, identifier, framing[0] === 1);
  return { output: builder.asUint8Array() };
}

serve((name: string) => types.has(name) && name, {
  roundtrip(table: string, input: Buffer, framing: Buffer) {
    const builder = new Builder();
    const offset = root(table, input, framing).unpack().pack(builder);
    return finish(builder, offset, framing);
  },
  read(table: string, input: Buffer, framing: Buffer) {
    return { output: report(table, root(table, input, framing)) };
  },
  build(table: string, values: Buffer, framing: Buffer) {
    const builder = new Builder();
    return finish(builder, buildTable(builder, table, parse(values)), framing);
  },
  mutate(table: string, input: Buffer, argument: Buffer) {
    const changes = parse(argument.subarray(1));
    const fixed = mutate(table, root(table, input, argument), changes);
    return { output: input, note: [...fixed].join(" ") };
  },
});
