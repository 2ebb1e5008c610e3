"""Where conda-forge is, and how to reach it, by the settings of conda and mamba."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from conformance.files import read_yaml
from conformance.model.errors import ConformanceError

CHANNEL = "conda-forge"

_KINDS: dict[str, tuple[type, ...]] = {
    "channel_alias": (str,),
    "channels": (list,),
    "custom_channels": (dict,),
    "custom_multichannels": (dict,),
    "mirrored_channels": (dict,),
    "proxy_servers": (dict,),
    "ssl_verify": (bool, str),
}
_NO = ("false", "no", "off", "0", "<false>")
_YES = ("true", "yes", "on", "1", "truststore", "<system>")


class Route(NamedTuple):
    channel: str
    """A URL, or the bare name where nothing is set."""
    proxies: dict[str, str]
    """For `http` and `https`."""
    verifies: bool
    certificates: str
    """The file or folder of those to trust. Empty for the system's."""


def routes() -> list[Route]:
    """One for each mirror, in the order in which to try them."""
    settings = _read_settings()
    verify = str(settings.get("ssl_verify", True))
    certificates = "" if verify.lower() in (*_NO, *_YES) else str(Path(_expanded(verify)).expanduser())
    if certificates and not Path(certificates).exists():
        raise ConformanceError(f"conda's setting ssl_verify names {certificates}, which is not there")
    servers = settings.get("proxy_servers", {})
    return [
        Route(channel, _proxies(servers, channel), verify.lower() not in _NO, certificates)
        for channel in map(_expanded, _channels(settings))
    ]


def _channels(settings: dict[str, Any]) -> list[str]:
    for key in ("mirrored_channels", "custom_multichannels"):
        if mirrors := settings.get(key, {}).get(CHANNEL):
            return [*map(str, mirrors)] if isinstance(mirrors, list) else [str(mirrors)]
    base = settings.get("custom_channels", {}).get(CHANNEL)
    listed = [
        each for each in map(str, settings.get("channels", ())) if each.rstrip("/").endswith(f"/{CHANNEL}")
    ]
    if listed and not base:
        return listed
    base = base or settings.get("channel_alias")
    return [f"{str(base).rstrip('/')}/{CHANNEL}" if base else CHANNEL]


def _proxies(servers: dict[str, Any], channel: str) -> dict[str, str]:
    """A key is a scheme, or a scheme with one host."""
    try:
        host = urlsplit(channel).hostname
    except ValueError as error:
        raise ConformanceError(f"conda's settings give no valid URL for {CHANNEL}: {error}") from None
    chosen = {each: servers.get(f"{each}://{host}") or servers.get(each) for each in ("http", "https")}
    urls = {scheme: _expanded(str(url)) for scheme, url in chosen.items() if url}
    return {scheme: url if "://" in url else f"http://{url}" for scheme, url in urls.items()}


def _expanded(text: str) -> str:
    return os.path.expandvars(text)


def _read_settings() -> dict[str, Any]:
    """Later files lie over earlier ones, and variables over them all."""
    settings: dict[str, Any] = {}
    for file in _files():
        if not isinstance(table := read_yaml(file) or {}, dict):
            raise ConformanceError(f"{file}: not a table of conda's settings")
        for key, kinds in _KINDS.items():
            if (value := table.get(key)) is None:
                continue
            if not isinstance(value, kinds):
                raise ConformanceError(
                    f"{file}: {key} must be a {' or '.join(each.__name__ for each in kinds)}"
                )
            if isinstance(value, dict):
                value = settings.get(key, {}) | value
            elif isinstance(value, list):
                value = value + settings.get(key, [])
            settings[key] = value
    for tool in ("CONDA", "MAMBA"):
        for key in ("channel_alias", "ssl_verify", "channels"):
            if value := os.environ.get(f"{tool}_{key.upper()}"):
                settings[key] = [each.strip() for each in value.split(",")] if key == "channels" else value
    return settings


def _files() -> Iterator[Path]:
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (it never raises)
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    folders = [Path("/etc/conda"), Path("/var/lib/conda"), *_named("CONDA_ROOT", "MAMBA_ROOT_PREFIX")]
    folders += [each.parent.parent for each in _named("CONDA_EXE")]
    folders += [config / "conda", home / ".conda", config / "mamba", home / ".mamba"]
    places = [place for folder in folders for place in _places_in(folder)]
    places += [home / ".condarc", home / ".mambarc"]
    places += [place for folder in _named("CONDA_PREFIX") for place in _places_in(folder)]
    for place in (*places, *_named("CONDARC", "MAMBARC")):
        files = sorted(place.glob("*.y*ml")) if os.path.isdir(place) else [place]  # noqa: PTH112 (it never raises)
        yield from (file for file in files if os.access(file, os.R_OK))


def _places_in(folder: Path) -> list[Path]:
    return [
        folder / name for name in (".condarc", "condarc", "condarc.d", ".mambarc", "mambarc", "mambarc.d")
    ]


def _named(*variables: str) -> list[Path]:
    return [Path(os.environ[name]).expanduser() for name in variables if os.environ.get(name)]
