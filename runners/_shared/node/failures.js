// Ends a step with one sentence, which the recipe's [[errors]] show.

/** The runner cannot be built. */
export function giveUp(reason) {
  console.error(`cannot go on: ${reason}`);
  process.exit(1);
}

/** The generated code is at fault, so its schema is `unsupported`. */
export function doesNotLoad(reason) {
  console.error(`does not load: ${reason}`);
  process.exit(1);
}
