// Loads the generated code that a project ships, where it lies, on the runtime that this build installed.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
import { doesNotLoad, giveUp } from "./failures.js";

const require = createRequire(import.meta.url);
const project = JSON.parse(readFileSync("project.json", "utf8"));

/** Null where the build generates the code. */
export const { shipped } = project;

/**
 * Gives a function from each of the project's files to its exports.
 *
 * The code is bundled at each start, since it may import files whose change no build would notice.
 */
export async function projectLoader() {
  const module = {};
  const source = await bundle();
  compileFunction(source, ["module", "require"])(module, require);
  return (file) => {
    try {
      return module.exports[file]();
    } catch (error) {
      doesNotLoad(`${file}: ${error.message}`);
    }
  };
}

async function bundle() {
  const esbuild = require(`${project.shared}/bundler/node_modules/esbuild`);
  const loaders = shipped.files.map(
    (file) =>
      `${JSON.stringify(file)}: () => require(${JSON.stringify(`./${file}`)})`,
  );
  try {
    const { outputFiles } = await esbuild.build({
      stdin: {
        contents: `module.exports = { ${loaders.join(", ")} };`,
        resolveDir: shipped.root,
      },
      absWorkingDir: shipped.root,
      external: [project.runtime],
      bundle: true,
      format: "cjs",
      platform: "node",
      target: `node${process.versions.node}`,
      logLevel: "silent",
      write: false,
    });
    return outputFiles[0].text;
  } catch (error) {
    if (!error.errors?.[0]?.location) throw error;
    explain(error.errors[0]);
  } finally {
    await esbuild.stop();
  }
}

function explain({ text, location: { file, line } }) {
  const missing = /^Could not resolve (.*)/.exec(text)?.[1];
  if (!missing) giveUp(`${shipped.root}/${file}:${line}: ${text}`);
  const remedy = missing.startsWith('".')
    ? "generate that file too"
    : "install the project's packages";
  giveUp(
    `${shipped.root}/${file} imports ${missing}, which is not there; ${remedy}`,
  );
}
