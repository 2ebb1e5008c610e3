"""Packages from conda-forge, installed into the cache on first use."""

import json
import os
import re
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

from conformance import processes
from conformance.files import cache_folder
from conformance.model.errors import ConformanceError
from conformance.runtimes.install import cache

_INSTALLER = Path(__file__).with_name("conda_installer.py")
_CREDENTIALS = r"(?<=://)[^/\s]*@|/t/[^/\s]+"


class InstallError(ConformanceError):
    """conda-forge cannot be reached, or lacks a package."""


def install(specs: Sequence[str]) -> Path:
    """The prefix that holds these packages, such as `libprotobuf=5.28.3`."""
    prefix = cache.place("tools", " ".join(specs), specs)
    cache.once(prefix, lambda: _download(prefix, specs))
    return prefix


def _download(prefix: Path, specs: Sequence[str]) -> None:
    from conformance.runtimes.install.conda_settings import CHANNEL, routes

    wanted = ", ".join(specs)
    cache.log.info("Installing %s from conda-forge (first use only)", wanted)
    downloads = cache_folder() / "downloads"
    command = [sys.executable, "-P", str(_INSTALLER), str(downloads), str(prefix), *specs]
    failures = []
    for route in routes():
        # Not an argument, since other users can read those, and a URL may hold a password.
        env = {**os.environ, "CONFORMANCE_CONDA_ROUTE": json.dumps(route._asdict())}
        if route.certificates:
            env["SSL_CERT_DIR" if Path(route.certificates).is_dir() else "SSL_CERT_FILE"] = route.certificates
        with cache.lock(downloads):  # The installer may drop a package that another one is linking.
            status, output = processes.run(command, env=env)
        if not status:
            return
        deepest = output.rpartition("Caused by:")[2]
        cause = textwrap.shorten(deepest, 400) or f"the installer {processes.describe_exit(status)}"
        cause = re.sub(
            r"Cannot solve .*No candidates were found for (\S+ [\w.]*\w).*", r"it has no \1", cause
        )
        mirror = "" if route.channel == CHANNEL else f" at {route.channel}"
        failures.append(re.sub(_CREDENTIALS, "", f"{mirror}: {cause.rstrip('.')}"))
    raise InstallError(f"cannot install {wanted} from conda-forge{'; nor'.join(failures)}")
