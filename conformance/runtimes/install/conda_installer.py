"""A program: `conda_installer.py CACHE PREFIX SPEC...` installs packages from conda-forge.

It is a process of its own because py-rattler's threads survive neither a fork nor Ctrl-C.
"""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path

import rattler


async def install(cache: Path, prefix: Path, specs: list[str]) -> None:
    client = rattler.Client.default_client(max_retries=2)
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    for record in records:
        package = cache / "packages" / f"{record.name.normalized}-{record.version}-{record.build}"
        if package.exists() and not is_whole(package):
            shutil.rmtree(package)
    await rattler.install(records, prefix, cache_dir=cache / "packages", client=client, show_progress=False)


def is_whole(package: Path) -> bool:
    """A prefix holds hard links to an unpacked package's files, so what cuts one short cuts both."""
    try:
        json.loads((package / "info/index.json").read_bytes())
        return all(
            (package / each["_path"]).lstat().st_size >= each.get("size_in_bytes", 0)
            for each in json.loads((package / "info/paths.json").read_bytes())["paths"]
            if each["path_type"] == "hardlink"
        )
    except (OSError, ValueError, LookupError, TypeError):
        return False


if __name__ == "__main__":
    try:
        asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    except Exception as error:  # Its exceptions have no common base.
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # Its threads may still call into Python, and crash an interpreter that is shutting down.
