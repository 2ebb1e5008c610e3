"""`nox -l` lists the sessions. Arguments after `--` go to the session's command."""

import filecmp
import shutil
import sys
import tomllib
from importlib import metadata, util
from pathlib import Path

import nox

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT))  # The list of formats needs only the standard library.

from conformance.formats import FORMATS  # noqa: E402

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "types", "tests"]


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, formatting and the layers."""
    run(session, "ruff", "check", *session.posargs)
    run(session, "ruff", "format", "--check", *session.posargs)
    python = interpreter(session, "importlinter")
    session.run(str(Path(python).with_name("lint-imports")), "--no-logo")


@nox.session
def types(session: nox.Session) -> None:
    """Check the types."""
    run(session, "mypy", *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests and the built-in suites."""
    run(session, "pytest", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Measure whole commands beside their baselines."""
    run(session, "benchmarks", *session.posargs)


@nox.session
def regenerate(session: nox.Session) -> None:
    """Write the built-in suites' goldens again."""
    run(session, "conformance", "golden", *session.posargs)


@nox.session
def tables(session: nox.Session) -> None:
    """Write the manual's tables of checks, operations and causes again."""
    run(session, "tools.tables")


@nox.session
def differences(session: nox.Session) -> None:
    """Write docs/reference/differences.md again, from a run of every protobuf runner."""
    run(session, "tools.differences")


@nox.session
def picture(session: nox.Session) -> None:
    """Take the README's picture of the HTML report again."""
    run(session, "tools.picture")


def add_checks(name: str, format_name: str, options: dict[str, list[str]], tags: list[str]) -> None:
    """A session NAME(VERSION) for each version in `options`, which has them oldest first."""
    oldest, *_ = options
    variants = [
        nox.param(each, id=version, tags=["oldest"] if version == oldest else [])
        for version, each in options.items()
    ]

    def check(session: nox.Session, arguments: list[str]) -> None:
        run(session, "conformance", "check", *suites_of(format_name), *arguments, *session.posargs)

    check.__doc__ = f"Check the built-in {format_name} suites."
    nox.session(name=name, tags=[format_name, *tags])(nox.parametrize("arguments", variants)(check))


def suites_of(format_name: str) -> list[str]:
    suffix = FORMATS[format_name].suffixes[0]
    files = sorted(ROOT.glob("golden/*/suite.toml"))
    return [file.parent.name for file in files if read_toml(file)["schemas"][0].endswith(suffix)]


def read_toml(path: Path) -> dict:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def add_runner(folder: Path) -> None:
    """The default version goes by the bare name, as it does for users."""
    manifest, name = read_toml(folder / "runner.toml"), folder.name
    versions = list(manifest["versions"])  # Ours list them oldest first.
    options = {version: ["--runners", f"{name}@{version}"] for version in versions}
    options["installed" if "installed" in manifest else versions[-1]] = ["--runners", name]
    add_checks(name, manifest["format"], options, ["python"] if "installed" in manifest else [])


def run(session: nox.Session, module: str, *arguments: str) -> None:
    session.run(interpreter(session, module), "-m", module, *arguments)


def interpreter(session: nox.Session, module: str) -> str:
    return sys.executable if is_at_hand(module) else shared_python(session)


def is_at_hand(module: str) -> bool:
    """Whether the environment that nox runs in has the project's dependencies, and this tool."""
    return any(metadata.distributions(name="wire-conformance")) and util.find_spec(module) is not None


def shared_python(session: nox.Session) -> str:
    """One environment serves all sessions, since `conformance` installs each runtime version by itself."""
    folder = ROOT / ".nox" / "shared"
    python, wanted, installed = (
        str(folder / "bin" / "python"),
        ROOT / "pyproject.toml",
        folder / "pyproject.toml",
    )
    if not (installed.exists() and Path(python).exists() and filecmp.cmp(wanted, installed, shallow=False)):
        session.run(sys.executable, "-m", "venv", "--clear", str(folder))
        session.run(python, "-m", "pip", "install", "--quiet", "--editable", ".[dev]")
        shutil.copy(wanted, installed)
    return python


for wire_format in FORMATS.values():
    compiler, versions = wire_format.compiler.name, wire_format.compiler.versions
    choices = {version: ["--runners", "none", f"--{compiler}", version] for version in versions}
    add_checks(compiler, wire_format.name, choices, ["compilers"])

for file in sorted(ROOT.glob("runners/*/runner.toml")):
    add_runner(file.parent)
