// Usage: node check_version.js VERSION MAJOR...
import { giveUp } from "./failures.js";

const [version, ...majors] = process.argv.slice(2);

if (!majors.includes(version.split(".")[0])) {
  giveUp(`it takes only the major versions ${majors.join(", ")}`);
}
// npm would take it for a range, and install a version that nobody named.
if (!/^\d+\.\d+\.\d+/.test(version)) {
  giveUp(`${version} is only part of a version; give all three numbers`);
}
