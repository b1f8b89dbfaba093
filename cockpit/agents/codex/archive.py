"""Codex refuses to fork an archived thread. As a program, this takes one out for as long as a fork runs."""

import functools
import os
import sys

from cockpit.agents.codex.markers import codex_home
from cockpit.base.files.paths import Stamp, listing, stamp
from cockpit.base.system.programs import cockpit_argv, runnable


@functools.lru_cache(maxsize=1)
def _names(folder: str, version: Stamp | None) -> str:
    return "\n".join(listing(folder))


def is_archived(thread: str) -> bool:
    folder = os.path.join(codex_home(), "archived_sessions")
    return thread in _names(folder, stamp(folder))


def with_unarchived(thread: str, program: tuple[str, ...], arguments: list[str]) -> list[str]:
    """The command that runs Codex with those arguments while the thread is out of the archive."""
    return [*cockpit_argv(__name__), thread, str(len(program)), *program, *arguments]


def _run(thread: str, program: list[str], arguments: list[str]) -> int:
    import subprocess

    if code := subprocess.call(runnable([*program, "unarchive", thread])):
        return code
    try:
        return subprocess.call(runnable([*program, *arguments]))
    finally:
        subprocess.call(runnable([*program, "archive", thread]))


if __name__ == "__main__":
    words, length = sys.argv[3:], int(sys.argv[2])
    sys.exit(_run(sys.argv[1], words[:length], words[length:]))
