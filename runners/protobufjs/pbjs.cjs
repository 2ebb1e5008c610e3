// Runs pbjs from the package that has it, with this command's arguments.
const isBuiltIn = require("protobufjs/package.json").version.startsWith("6.");

// It would install packages, and run their scripts. package.json names those that it needs.
if (isBuiltIn) require("protobufjs/cli/util").setup = () => {};

const pbjs = require(isBuiltIn ? "protobufjs/cli/pbjs" : "protobufjs-cli/pbjs");
pbjs.main(process.argv.slice(2), (error) => {
  if (!error) return;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
});
