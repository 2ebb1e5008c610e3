// A runner on the flatbuffers package and flatc's generated TypeScript.
import { Builder, ByteBuffer, SIZE_PREFIX_LENGTH } from "flatbuffers";
import type { IGeneratedObject } from "flatbuffers/js/types.js";
import { serve } from "./protocol.js";
import { tables } from "./tables.js";

type GetRoot = (buffer: ByteBuffer) => { unpack(): IGeneratedObject };

serve((name: string) => tables.get(name), {
  roundtrip(getRoot: GetRoot, input: Buffer, framing: Buffer) {
    const sizePrefixed = framing[0] === 1;
    const identifier = framing.toString("latin1", 1) || undefined;
    const buffer = new ByteBuffer(input);
    buffer.setPosition(sizePrefixed ? SIZE_PREFIX_LENGTH : 0);
    const builder = new Builder();
    const root = getRoot(buffer).unpack().pack(builder);
    builder.finish(root, identifier, sizePrefixed);
    return { output: builder.asUint8Array() };
  },
});
