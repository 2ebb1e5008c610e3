"""A program: `conda_installer.py CACHE PREFIX SPEC...` installs packages from conda-forge.

It is a process of its own because py-rattler's threads survive neither a fork nor Ctrl-C.
The variable CONFORMANCE_CONDA_ROUTE holds a `conda_settings.Route`, as JSON.
"""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import rattler


async def install(cache: Path, prefix: Path, specs: list[str]) -> None:
    route = json.loads(os.environ["CONFORMANCE_CONDA_ROUTE"])
    client = make_client(route)
    records = await rattler.solve(
        [route["channel"]],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    for record in records:
        package = cache / "packages" / f"{record.name.normalized}-{record.version}-{record.build}"
        if package.exists() and not is_whole(package):
            shutil.rmtree(package)
    await rattler.install(records, prefix, cache_dir=cache / "packages", client=client, show_progress=False)


def make_client(route: dict[str, Any]) -> rattler.Client:
    if route["verifies"] and not route["proxies"]:
        return rattler.Client.default_client(max_retries=2)
    config = rattler.Config()
    config.set("tls-no-verify", json.dumps(not route["verifies"]))
    for scheme, url in route["proxies"].items():
        config.set(f"proxy-config.{scheme}", url)
    if route["proxies"] and (hosts := os.environ.get("no_proxy") or os.environ.get("NO_PROXY")):
        config.set("proxy-config.non-proxy-hosts", json.dumps([each.strip() for each in hosts.split(",")]))
    return rattler.Client.from_config(config, max_retries=2)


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
