// Usage: node check_version.js VERSION FIRST LAST
import { giveUp } from "./failures.js";

const [version, first, last] = process.argv.slice(2);

/** Only as many numbers count as the bound has. */
function compare(bound) {
  const numbers = version.split(".", bound.split(".").length).join(".");
  return numbers.localeCompare(bound, "en", { numeric: true });
}

if (compare(first) < 0 || compare(last) > 0) {
  giveUp(`it takes only the versions from ${first} to ${last}`);
}
// npm would take it for a range, and install a version that nobody named.
if (!/^\d+\.\d+\.\d+/.test(version)) {
  giveUp(`${version} is only part of a version; give all three numbers`);
}
