// Changes a buffer in place, through the generated `mutate_` methods.
import { accessor, declared, scalarOf } from "./generated_code.js";
import type { Node, Reader } from "./generated_code.js";
import { NULL } from "./notation.js";
import { memberOf } from "./reading.js";

/**
 * Makes the changes, and yields the paths of the fields that have no mutator.
 * The prefix is the reader's path and a dot, or empty for the root.
 */
export function* mutate(
  owner: string,
  reader: Reader,
  values: Node,
  prefix = "",
): Generator<string> {
  if (values === NULL) return;
  for (const field of declared.get(owner).fields) {
    const { name, type } = field;
    if (!values.has(name)) continue;
    const value = values.get(name);
    const get = accessor(owner, name);
    const item = type.element ?? type;
    if (!get || item.base === "scalar") {
      // Vectors and arrays of scalars have no mutators.
      const mutator = reader[`mutate_${name}`];
      if (mutator) mutator.call(reader, scalarOf(type, value));
      else yield prefix + name;
      continue;
    }
    for (const [position, node] of (type.element ? value : [value]).entries()) {
      if (node === NULL) continue;
      const index = type.element ? [position] : [];
      const [childType, child] =
        item.base === "union"
          ? memberOf(owner, field, reader, ...index)
          : [item, reader[get](...index)];
      const step = type.element ? `${name}[${position}]` : name;
      yield* mutate(childType.name, child, node, `${prefix}${step}.`);
    }
  }
}
