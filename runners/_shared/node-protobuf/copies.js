// A project may hold a type in several files, of which any one can be stale. So each of them is run.
import { serve } from "./protocol.js";

/** Each of `messages` has its full `name`, its `file`, and the `type` that an operation gets. */
export function serveCopies(messages, operations) {
  const entries = Object.entries(operations).map(([name, operation]) => [
    name,
    (copies, ...data) => onEach(copies, (type) => operation(type, ...data)),
  ]);
  serve((name) => {
    const copies = messages.filter((each) => each.name === name);
    return copies.length > 0 && copies;
  }, Object.fromEntries(entries));
}

function onEach([first, ...others], run) {
  if (others.length === 0) return run(first.type);
  const expected = outcome(run, first);
  for (const other of others) {
    if (outcome(run, other).text !== expected.text) {
      throw new Error(
        `${first.file} and ${other.file} both have this type, and they disagree`,
      );
    }
  }
  if (expected.error) throw expected.error;
  return expected.result;
}

function outcome(run, { type }) {
  try {
    const result = run(type);
    const output = Buffer.from(result.output ?? "").toString("latin1");
    return { result, text: `${result.note} ${output}` };
  } catch (error) {
    return { error, text: "refused" };
  }
}
