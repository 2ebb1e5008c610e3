// Writes types.js, which takes each of the schema's types from the file that flatc put it in.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { giveUp } from "./failures.js";
import { shipped } from "./project.js";

const schema = JSON.parse(readFileSync("schema/schema.json", "utf8"));
const { tables, structs, unions, enums } = schema;
const declared = [...tables, ...structs, ...unions, ...enums];

const root = shipped?.root ?? "generated";
const files = (shipped?.files ?? readdirSync(root, { recursive: true })).filter(
  (file) => /(?<!\.d)\.[cm]?[jt]s$/.test(file),
);

/** flatc respells a namespace as folders in lower case with dashes. */
function place(folders) {
  return `/${folders.join("/")}`.replace(/[-_]/g, "").toLowerCase();
}

/** The classes and enums of a file. */
function definitionsIn(file) {
  const source = readFileSync(join(root, file), "utf8");
  const isOldScript = file.endsWith("js") && source.includes("@constructor");
  if (isOldScript || /^export namespace /m.test(source)) {
    giveUp("this flatc is too old to give each type its own file");
  }
  if (shipped && source.includes("flatbuffers.Long")) {
    giveUp(`${file} is from a flatc that is too old to use bigint`);
  }
  const folder = place(dirname(join(root, file)).split("/"));
  // Only TypeScript says which enum an accessor gives.
  const results = Array.from(
    source.matchAll(/^\s*(\w+)\((?:index: number)?\): ?(\w+).*\{\s*$/gm),
    ([, method, result]) => [method, result],
  );
  const names = source.matchAll(/^(?:export )?(?:class|enum|var) (\w+)/gm);
  return Array.from(names, ([, name]) => ({ file, folder, name, results }));
}

const definitions = files.flatMap(definitionsIn);

/** A keyword gets an underscore. */
function fits({ folder, name }, { namespace, short_name }) {
  const isNamed = name === short_name || name === `${short_name}_`;
  return isNamed && (!namespace.length || folder.endsWith(place(namespace)));
}

/** A file belongs to the longest namespace that it fits. JavaScript counts only without its TypeScript. */
function definitionOf(type) {
  const deeper = declared.filter(
    (each) =>
      each.short_name === type.short_name &&
      each.namespace.length > type.namespace.length,
  );
  const all = definitions.filter(
    (each) => fits(each, type) && !deeper.some((other) => fits(each, other)),
  );
  const typed = all.filter(({ file }) => file.endsWith("ts"));
  const [found, other] = typed.length > 0 ? typed : all;
  if (other) giveUp(`${type.name} may be in ${found.file} or in ${other.file}`);
  return found;
}

const lines = shipped
  ? [
      'import { projectLoader } from "./project.js";',
      "const load = await projectLoader();",
    ]
  : [];
lines.push("export const types = new Map();");
for (const [index, type] of declared.entries()) {
  const { file, name, results } = definitionOf(type) ?? {};
  if (!file) continue;
  const exports = `file${index}`;
  const entry = JSON.stringify({ name, results }).slice(1, -1);
  lines.push(
    shipped
      ? `const ${exports} = load(${JSON.stringify(file)});`
      : `import * as ${exports} from "./generated/${file}";`,
    `types.set("${type.name}", { ${entry}, exports: ${exports} });`,
  );
}
writeFileSync("types.js", `${lines.join("\n")}\n`);
