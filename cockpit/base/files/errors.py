"""Failures that are the user's to read, as opposed to bugs."""

from __future__ import annotations

import os


class CockpitError(Exception):
    """A refusal or a failure whose message is ready to show."""


class FileError(CockpitError):
    """A file cannot be read or written; the message names it and the cause."""

    def __init__(self, path: str | os.PathLike[str], cause: str | OSError) -> None:
        self.path = os.fspath(path)
        self.cause = cause if isinstance(cause, str) else (cause.strerror or str(cause))
        super().__init__(f"{self.path}: {self.cause}")


class Declined(CockpitError):
    """The user said no."""

    def __init__(self) -> None:
        super().__init__("Nothing was done.")


def needs_extra(feature: str, extra: str) -> str:
    """This says how to add an optional part. A plain `pip install` does not reach what pipx installed."""
    return (
        f"{feature} needs an extra. In Cockpit's clone, run pipx install --force '.[{extra}]' "
        f"or, if you used pip, pip install '.[{extra}]'."
    )
