// Describes the classes of a static module. They have no reflection, so their own source says what they hold.
import protobuf from "protobufjs/light.js";

const { types, util } = protobuf;

const { isReserved = () => false } = util; // It came with 6.8.

const SCALAR = `(${Object.keys(types.basic).join("|")})`;
const PROPERTY = String.raw`(\.[\w$]+|\["(?:[^"\\]|\\.)*"\])`;
const PATH = String.raw`[\w$]+\.([\w$.]+)`;

/** Yields each message's class with its full name. */
export function* staticTypes(scope, prefix = "") {
  for (const [key, item] of Object.entries(scope)) {
    const isClass = typeof item === "function";
    if (!isClass && typeof item !== "object") continue;
    const bare = key.slice(0, -1);
    const isEscaped = key.endsWith("_") && isReserved(bare);
    const name = prefix + (isEscaped ? bare : key);
    if (isClass && item.encode && item.decode) yield [name, item];
    yield* staticTypes(item, `${name}.`);
  }
}

/** What the code has under a dotted name. */
export function lookUp(root, path) {
  const step = (scope, part) => scope?.[isReserved(part) ? `${part}_` : part];
  return path.split(".").reduce(step, root);
}

/** The fields that `encode` writes. Only `toObject` names their enums, and pbjs can leave that out. */
export function staticFields(root, Message) {
  const enums = Message.toObject && enumsOf(Message);
  const written = new RegExp(
    String.raw`\.${SCALAR}\((?:[\w$.]+\()?[\w$]+\[[\w$]+\]|` +
      String.raw`(?:\.${SCALAR}s?|${PATH}\.encode)\(\s*${subject(Message.encode)}${PROPERTY}`,
    "g",
  );
  const fields = new Map();
  let keyType; // A map's key is written just before its value.
  for (const match of String(Message.encode).matchAll(written)) {
    const [, key, type, path, access] = match;
    if (!key) {
      const property = propertyOf(access);
      const blank = Message.prototype[property];
      const enumPath = enums?.get(property);
      fields.set(property, {
        property,
        type,
        keyType: blank === util.emptyObject ? keyType : undefined,
        repeated: Array.isArray(blank),
        Nested: path && lookUp(root, path),
        constants: enumPath && lookUp(root, enumPath),
        mayBeEnum: !enums && type === "int32",
      });
    }
    keyType = key ?? keyType;
  }
  return [...fields.values()];
}

function enumsOf({ toObject }) {
  const named = new RegExp(
    String.raw`${PATH}\[${subject(toObject)}${PROPERTY}`,
    "g",
  );
  return new Map(
    Array.from(String(toObject).matchAll(named), ([, path, access]) => [
      propertyOf(access),
      path,
    ]),
  );
}

/** A pattern for a function's first parameter, which is the message, if it has one. */
function subject(method) {
  return /\(\s*([\w$]*)/.exec(String(method))[1].replaceAll("$", "\\$");
}

function propertyOf(access) {
  return access.startsWith(".") ? access.slice(1) : JSON.parse(access)[0];
}
