"""gogoproto's own schema file, and the code that its plugins generate."""

import shutil
import subprocess
from pathlib import Path

from conformance.runtimes.install import cache
from conformance.runtimes.install.compilers import find_compiler
from tests.shipped.go_project import go, install

COSMOS, ORIGINAL = "github.com/cosmos/gogoproto", "github.com/gogo/protobuf"


def import_root():
    """A folder with gogoproto/gogo.proto."""
    folder = cache.place("tools", "gogo.proto", COSMOS)

    def fetch():
        (folder / "go.mod").write_text(f"module only.imports\ngo 1.23.2\nrequire {COSMOS} v1.7.2\n")
        (folder / "imports.go").write_text(f'package imports\nimport _ "{COSMOS}/gogoproto"\n')
        go(folder, "mod", "tidy")
        go(folder, "mod", "vendor")
        shutil.copytree(folder / "vendor" / COSMOS / "gogoproto", folder / "include/gogoproto")
        shutil.rmtree(folder / "vendor")

    cache.once(folder, fetch)
    return folder / "include"


def generate(folder, schema_path, module, version, plugin):
    """Puts the code beside what is in the folder."""
    program = install(f"{module}/protoc-gen-{plugin}@v{version}")
    arguments = [
        f"--plugin=protoc-gen-x={program}",
        f"--x_out=Mgogoproto/gogo.proto={module}/gogoproto:{folder}",
    ]
    roots = [f"-I{Path(schema_path).parents[1]}", f"-I{import_root()}"]
    subprocess.run([find_compiler("protoc").path, *roots, *arguments, schema_path], check=True)
