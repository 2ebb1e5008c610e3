// A runner on the flatbuffers package and flatc's generated TypeScript.
import { Builder, ByteBuffer } from "flatbuffers";
import type { Offset } from "flatbuffers";
import { buildTable } from "./building.js";
import type { Type } from "./fields.js";
import { generated, ownStatic } from "./generated_code.js";
import { mutate } from "./mutating.js";
import { parse } from "./notation.js";
import { serve } from "./protocol.js";
import { report } from "./reading.js";

function findTable(name: string): Type | undefined {
  const Class = generated(name);
  const isTable = typeof Class === "function" && ownStatic(Class, "getRootAs");
  return isTable ? { base: "table", name, Class } : undefined;
}

function root({ Class }: Type, input: Buffer, framing: Buffer) {
  const action = framing[0] === 1 ? "getSizePrefixedRootAs" : "getRootAs";
  return ownStatic(Class, action)(new ByteBuffer(input));
}

function finish(builder: Builder, offset: Offset, framing: Buffer) {
  const identifier = framing.toString("latin1", 1) || undefined;
  builder.finish(offset, identifier, framing[0] === 1);
  return { output: builder.asUint8Array() };
}

function build(table: Type, text: Buffer, framing: Buffer, isCopy = false) {
  const job = { builder: new Builder(), reversesRows: !isCopy };
  return finish(job.builder, buildTable(job, table, parse(text)), framing);
}

serve(findTable, {
  roundtrip(table: Type, input: Buffer, framing: Buffer) {
    const reader = root(table, input, framing);
    if (!reader.unpackTo) {
      // The code has no object API.
      const stored = Buffer.from(report(table, reader, true));
      return build(table, stored, framing, true);
    }
    const builder = new Builder();
    return finish(builder, reader.unpack().pack(builder), framing);
  },
  read(table: Type, input: Buffer, framing: Buffer) {
    return { output: report(table, root(table, input, framing)) };
  },
  build,
  identifier({ Class }: Type, input: Buffer) {
    if (!Class.bufferHasIdentifier) return { output: "" };
    const builder = new Builder();
    // Any object will do as the root.
    ownStatic(Class, "finish", "Buffer")(builder, builder.createString("root"));
    const accepts = Class.bufferHasIdentifier(new ByteBuffer(input));
    return {
      output: builder.asUint8Array().subarray(4, 8),
      note: accepts ? "accepted" : "refused",
    };
  },
  mutate(table: Type, input: Buffer, argument: Buffer) {
    const changes = parse(argument.subarray(1));
    const fixed = mutate(table, root(table, input, argument), changes);
    return { output: input, note: [...fixed].join(" ") };
  },
});
