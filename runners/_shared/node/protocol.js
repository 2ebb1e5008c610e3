// The runner protocol's framing, on standard input and output.
import { readSync, writeFileSync } from "node:fs";

const STDIN = 0;
const STDOUT = 1;
const [DONE, REFUSED, SKIPPED] = [0, 1, 2];

/** The names of the runner's options that were selected. */
export const options = new Set(process.env.CONFORMANCE_OPTIONS?.split(" "));

/**
 * Answers requests until the input ends.
 *
 * An operation is called with what `findType` gave, the input and the argument.
 * It returns `{ output, note }`, or throws the runtime's refusal.
 */
export function serve(findType, operations) {
  writeFileSync(STDOUT, frame("conformance 1"));
  for (;;) {
    const operation = readFrame().toString();
    const typeName = readFrame().toString();
    const type = findType(typeName);
    const answers = [];
    for (let count = readU32(); count > 0; count--) {
      const input = readFrame();
      const argument = readFrame();
      if (!Object.hasOwn(operations, operation)) {
        answers.push(answer(SKIPPED, { note: `no operation ${operation}` }));
      } else if (!type) {
        answers.push(answer(SKIPPED, { note: `no type ${typeName}` }));
      } else {
        answers.push(attempt(operations[operation], type, input, argument));
      }
    }
    writeFileSync(STDOUT, Buffer.concat(answers));
  }
}

function attempt(operation, ...args) {
  try {
    return answer(DONE, operation(...args));
  } catch (error) {
    return answer(REFUSED, { note: error.message });
  }
}

function answer(status, { output = "", note = "" }) {
  return Buffer.concat([Buffer.of(status), frame(output), frame(note)]);
}

function frame(content) {
  const bytes = Buffer.from(content);
  const length = Buffer.alloc(4);
  length.writeUInt32LE(bytes.length);
  return Buffer.concat([length, bytes]);
}

function read(length) {
  const bytes = Buffer.alloc(length);
  for (let filled = 0; filled < length;) {
    const count = readSync(STDIN, bytes, { offset: filled });
    if (count === 0) process.exit();
    filled += count;
  }
  return bytes;
}

function readU32() {
  return read(4).readUInt32LE();
}

function readFrame() {
  return read(readU32());
}
