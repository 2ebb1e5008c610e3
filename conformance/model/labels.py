"""How a runner is asked for, and named in reports: NAME[+OPTION...][@VERSION][:DIR]."""

from typing import NamedTuple, Self


class Label(NamedTuple):
    runner: str
    """With its options."""
    version: str | None = None
    folder: str | None = None
    """Of the generated code that a project ships."""

    @classmethod
    def parse(cls, text: str) -> Self:
        head, colon, folder = text.partition(":")
        runner, at, version = head.partition("@")
        return cls(runner, version if at else None, folder if colon else None)

    @property
    def name(self) -> str:
        """Without the version, as a baseline has it."""
        return str(self._replace(version=None))

    def __str__(self) -> str:
        version = "" if self.version is None else f"@{self.version}"
        return self.runner + version + ("" if self.folder is None else f":{self.folder}")
