// The modules of generated code: a project's own, or those that the build wrote into generated/.
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { projectLoader, shipped } from "./project.js";

/** Loads one after the other, and yields each file with its exports. `pattern` tells the fresh ones. */
export async function* generatedModules(pattern) {
  if (shipped) {
    const load = await projectLoader();
    for (const file of shipped.files) yield [file, load(file)];
    return;
  }
  for (const file of readdirSync("generated", { recursive: true })) {
    if (pattern.test(file)) {
      yield [file, await import(pathToFileURL(resolve("generated", file)))];
    }
  }
}
