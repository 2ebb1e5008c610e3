"""conda's settings for mirrors, proxies and certificates, against a channel and servers of our own."""

import hashlib
import io
import json
import os
import shutil
import ssl
import subprocess
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import rattler

from conformance.model.errors import ConformanceError
from conformance.runtimes.install import conda


@pytest.fixture(autouse=True)
def mirror(project, tmp_path, monkeypatch):
    """A folder that holds a conda-forge with one package, and a home without settings."""
    for name in list(os.environ):
        if name.startswith(("CONDA", "MAMBA", "XDG_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CONFORMANCE_CACHE", str(tmp_path / "cache"))
    # Should a setting be missed, the installer still stays on this machine.
    project(".conda/condarc", f"channel_alias: {(tmp_path / 'nowhere').as_uri()}")
    index = {"name": "greeting", "version": "1.0", "build": "0", "build_number": 0, "subdir": "noarch"}
    paths = {"paths_version": 1, "paths": [{"_path": "greeting.txt", "path_type": "hardlink"}]}
    files = {"info/index.json": json.dumps(index), "info/paths.json": json.dumps(paths), "greeting.txt": "hi"}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
        for name, text in files.items():
            archive.add(project(f"package/{name}", text), name)
    package = project("mirror/conda-forge/noarch/greeting-1.0-0.tar.bz2", packed.getvalue())
    record = index | {"depends": [], "sha256": hashlib.sha256(packed.getvalue()).hexdigest()}
    project("mirror/conda-forge/noarch/repodata.json", json.dumps({"packages": {package.name: record}}))
    project(f"mirror/conda-forge/{rattler.Subdir.current()}/repodata.json", '{"packages": {}}')
    return tmp_path / "mirror"


class _Handler(SimpleHTTPRequestHandler):
    """Also answers as a proxy, which is asked for whole URLs."""

    def translate_path(self, path):
        self.server.asked.append(path)
        return super().translate_path(urlsplit(path).path)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(mirror):
    servers = []

    def start(context=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=mirror))
        server.asked, server.url = [], f"http{'s' if context else ''}://127.0.0.1:{server.server_port}"
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def installs():
    return (conda.install(["greeting=1.0"]) / "greeting.txt").read_text() == "hi"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".condarc", "\ufeffchannel_alias: URL/\r\n"),
        (".condarc", "channel_alias: URL/other\ncustom_channels: {conda-forge: 'URL'}"),
        (".condarc", "channels: [defaults, 'URL/conda-forge']"),
        (".mambarc", "mirrored_channels: {conda-forge: ['URL/down', 'URL/conda-forge']}"),
        (".conda/condarc.d/mirror.yml", "channel_alias: file://${HOME}/mirror"),
    ],
)
def test_a_mirror_in_a_settings_file(project, mirror, file, text):
    project(file, text.replace("URL", mirror.as_uri()))
    assert installs()


def test_condarc_lies_over_the_home_folders_file(project, mirror, monkeypatch):
    project(".condarc", f"channel_alias: {mirror.as_uri()}/other")
    monkeypatch.setenv("CONDARC", str(project("mine.yaml", f"channel_alias: {mirror.as_uri()}").absolute()))
    assert installs()


def test_a_variable_lies_over_the_files(serve, monkeypatch):
    server = serve()
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", server.url)
    assert installs()
    assert "/conda-forge/noarch/greeting-1.0-0.tar.bz2" in server.asked
    server.asked.clear()
    assert installs()
    assert not server.asked


@pytest.mark.parametrize("where", ["settings", "variable", "variable, without verifying"])
@pytest.mark.parametrize("is_exempt", [False, True])
def test_a_proxy(project, serve, monkeypatch, where, is_exempt):
    origin, proxy = serve(), serve()
    settings = {"channel_alias": origin.url, "ssl_verify": "verifying" not in where}
    if where == "settings":
        settings["proxy_servers"] = {"http": proxy.url}
    else:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
    if is_exempt:
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    project(".condarc", json.dumps(settings))
    assert installs()
    assert (bool(origin.asked), bool(proxy.asked)) == (is_exempt, not is_exempt)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
@pytest.mark.parametrize("verify", ["false", "~/certificate.pem", "true"])
def test_a_mirror_with_a_certificate_of_its_own(project, serve, verify):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem "
        "-out certificate.pem -subj /CN=mirror -addext subjectAltName=IP:127.0.0.1 "
        "-addext basicConstraints=critical,CA:FALSE"
    )
    subprocess.run(command.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("certificate.pem", "key.pem")
    project(".condarc", f"channel_alias: {serve(context).url}\nssl_verify: {verify}")
    if verify == "true":
        with pytest.raises(conda.InstallError, match="certificate"):
            installs()
    else:
        assert installs()


def test_an_error_names_the_mirror_but_not_its_password(project, serve):
    url = serve().url
    project(".condarc", f"channel_alias: {url.replace('://', '://me:secret@')}/t/secret/empty")
    with pytest.raises(conda.InstallError, match=f"from conda-forge at {url}/empty/conda-forge: ") as caught:
        installs()
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("channel_alias: [", r"\.condarc: not valid YAML"),
        ("- a list", r"\.condarc: not a table"),
        ("custom_channels: mirror", r"\.condarc: custom_channels must be a dict"),
        ("ssl_verify: missing.pem", r"ssl_verify names missing\.pem, which is not there"),
    ],
)
def test_bad_settings_get_one_error(text, error):
    Path(".condarc").write_text(text)
    with pytest.raises(ConformanceError, match=error):
        installs()
