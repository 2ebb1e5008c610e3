// Changes a buffer in place, through the generated `mutate_` methods.
import { fieldsOf } from "./fields.js";
import type { Type } from "./fields.js";
import type { Node, Reader } from "./generated_code.js";
import { NULL } from "./notation.js";
import { itemOf } from "./reading.js";
import { misfit, scalarOf } from "./scalars.js";

/**
 * Makes the changes, and yields the paths of the fields that have no mutator.
 * The prefix is the reader's path and a dot, or empty for the root.
 */
export function* mutate(
  owner: Type,
  reader: Reader,
  values: Node,
  prefix = "",
): Generator<string> {
  if (values === NULL) return;
  if (!(values instanceof Map)) throw misfit(owner);
  for (const [name, value] of values) {
    const field = fieldsOf(owner).find((each) => each.name === name);
    const type = field?.type;
    if (!field || ["scalar", "string"].includes((type.element ?? type).base)) {
      // Vectors and arrays of scalars have no mutators.
      const mutator = field && reader[`mutate_${name}`];
      if (mutator) mutator.call(reader, scalarOf(type, value));
      else yield prefix + name;
      continue;
    }
    if (Array.isArray(value) !== Boolean(type.element)) throw misfit(type);
    for (const [position, node] of (type.element ? value : [value]).entries()) {
      if (node === NULL) continue;
      const index = type.element ? [position] : [];
      const [childType, child] = itemOf(field, reader, ...index);
      const path = prefix + (type.element ? `${name}[${position}]` : name);
      if (childType?.Class) yield* mutate(childType, child, node, `${path}.`);
      else yield path;
    }
  }
}
