"""Which version of its runtime a Node.js project locks."""

import json

import pytest

from conformance.model.errors import ConformanceError
from conformance.runtimes.shipped.selection import ShippedRunners

CODE = 'var $root = $protobuf.roots["default"] || ($protobuf.roots["default"] = {});\n'
NEEDS = {"dependencies": {"protobufjs": "^7.2.0"}}


def npm(**changes):
    own = {"version": "7.4.0", "dependencies": {"long": "^5.0.0", "@types/node": "*"}} | changes
    packages = {
        "": {"workspaces": ["app"]},
        "app": NEEDS,
        "app/node_modules/protobufjs": own,
        "node_modules/@types/node": {"version": "20.1.0"},
        "node_modules/long": {"version": "5.2.3"},
        "node_modules/protobufjs": {"version": "6.11.4"},
    }
    return json.dumps({"lockfileVersion": 3, "packages": packages})


NPM_1 = {
    "protobufjs": {"version": "7.4.0", "requires": {"long": "^5.0.0"}},
    "long": {"version": "5.2.3"},
    "other": {"version": "1.0.0", "dependencies": {"protobufjs": {"version": "6.11.4"}}},
}
PNPM_9 = """lockfileVersion: '9.0'
importers:
  .: {}
  app:
    dependencies:
      protobufjs: {specifier: ^7.2.0, version: 7.4.0}
snapshots:
  protobufjs@6.11.4: {}
  protobufjs@7.4.0:
    dependencies: {long: 5.2.3}
"""
PNPM_5 = """lockfileVersion: 5.4
specifiers: {protobufjs: ^7.2.0}
dependencies: {protobufjs: 7.4.0}
packages:
  /protobufjs/6.11.4: {}
  /protobufjs/7.4.0:
    dependencies: {long: 5.2.3}
"""
YARN_1 = """# yarn lockfile v1

long@^5.0.0:
  version "5.2.3"

protobufjs@^6.8.0:
  version "6.11.4"
  resolved "https://registry.example/protobufjs/-/protobufjs-6.11.4.tgz#29a4"

"protobufjs@>=7 <8", protobufjs@^7.2.0:
  version "7.4.0"
  resolved "https://registry.example/protobufjs/-/protobufjs-7.4.0.tgz#7efe"
  dependencies:
    long "^5.0.0"
"""
YARN_4 = """__metadata:
  version: 8
"long@npm:^5.0.0":
  version: 5.2.3
"protobufjs@npm:^6.8.0":
  version: 6.11.4
  resolution: "protobufjs@npm:6.11.4"
"protobufjs@npm:^7.0.0, protobufjs@npm:^7.2.0":
  version: 7.4.0
  resolution: "protobufjs@npm:7.4.0"
  dependencies:
    long: "npm:^5.0.0"
"""


@pytest.fixture
def select(project, tmp_path):
    def run(files):
        own = {"package.json": {}, "app/package.json": NEEDS, "app/gen/shop.js": CODE}
        for name, content in (own | files).items():
            project(name, content if isinstance(content, str) else json.dumps(content))
        return ShippedRunners(tmp_path, tmp_path, ()).select("protobufjs:app/gen")

    return run


LOCKS = {
    "npm workspace": {"package-lock.json": npm()},
    "npm 6": {"app/package-lock.json": {"lockfileVersion": 1, "dependencies": NPM_1}},
    "shrinkwrap first": {"npm-shrinkwrap.json": npm(), "package-lock.json": npm(version="7.3.0")},
    "pnpm workspace": {"pnpm-lock.yaml": PNPM_9},
    "pnpm 7": {"app/pnpm-lock.yaml": PNPM_5},
    "yarn 1": {"yarn.lock": YARN_1},
    "yarn 4": {"yarn.lock": YARN_4},
    "BOM and CRLF": {"yarn.lock": "\ufeff" + YARN_1.replace("\n", "\r\n")},
    "a manifest that only sets the type": {"yarn.lock": YARN_4, "app/gen/package.json": {"type": "commonjs"}},
    "another tool's leftover": {
        "package.json": {"packageManager": "pnpm@9.0.0"},
        "pnpm-lock.yaml": PNPM_9,
        "package-lock.json": npm(version="7.3.0"),
    },
}


@pytest.mark.parametrize("case", LOCKS)
def test_the_version_that_the_project_gets(select, case):
    runner = select(LOCKS[case])

    assert runner.version == "7.4.0"
    assert runner.shipped.lock == {"dependencies": ["long@5.2.3"]}


def test_an_exact_version_needs_no_lock(select):
    assert select({"app/package.json": {"dependencies": {"protobufjs": "7.1.2"}}}).version == "7.1.2"


NEWER = {"app/package.json": {"dependencies": {"protobufjs": "^8.0.0"}}}
REFUSED = [
    ({}, r"asks for '\^7.2.0', and there is none of"),
    ({"package-lock.json": npm()} | NEWER, r"does not lock protobufjs \^8.0.0"),
    ({"pnpm-lock.yaml": PNPM_9} | NEWER, r"does not lock protobufjs \^8.0.0"),
    ({"yarn.lock": YARN_1} | NEWER, r"does not lock protobufjs \^8.0.0"),
    ({"yarn.lock": YARN_1, "app/package.json": {}}, "has 6.11.4 and 7.4.0"),
    ({"yarn.lock": YARN_1, "package-lock.json": npm(version="7.3.0")}, "has 7.3.0 and .* has 7.4.0"),
    ({"package-lock.json": npm(resolved="git+ssh://git.example/fork.git")}, "takes it from git"),
    ({"package-lock.json": npm(name="@acme/protobufjs")}, "takes it from @acme/protobufjs"),
    ({"pnpm-lock.yaml": PNPM_9.replace("7.4.0}", "7.4.0(patch_hash=ab)}")}, "patch_hash"),
    ({"package-lock.json": npm(), "patches/protobufjs+7.4.0.patch": ""}, "patch changes it"),
    ({"package-lock.json": "<<<<<<< HEAD"}, "package-lock.json is not valid JSON"),
    ({"pnpm-lock.yaml": "- a list"}, "pnpm-lock.yaml is not laid out"),
    ({"yarn.lock": "nonsense"}, "yarn.lock is not laid out"),
]


@pytest.mark.parametrize(("files", "reason"), REFUSED)
def test_no_version_is_guessed(select, files, reason):
    with pytest.raises(ConformanceError, match=f"{reason}.* Name one, as in protobufjs@VERSION:app/gen"):
        select(files)
