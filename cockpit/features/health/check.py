"""A health check is one command, and its result is what came of running it."""

import shlex
import subprocess
import sys
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class HealthCheck:
    category: str
    command: str | tuple[str, ...]
    """The command is a shell line that somebody wrote, or the arguments of a tool that Cockpit chose."""
    origin: str
    """The origin is "config", "detected", or the file that holds the command."""

    @property
    def line(self) -> str:
        if isinstance(self.command, str):
            return self.command
        return subprocess.list2cmdline(self.command) if sys.platform == "win32" else shlex.join(self.command)

    @property
    def from_repository(self) -> bool:
        """Commands in a repository's config are left out: they are not in force until they are trusted."""
        return self.origin not in ("config", "detected")


@dataclass(frozen=True, slots=True)
class CheckResult:
    check: HealthCheck
    status: str
    """The status is "clean", "findings", "skipped", "crashed" or "timeout"."""
    detail: str
    findings: int | None = None
    """This counts errors, warnings or failed tests. It is None when the tool gave only its exit status."""
    passed: int | None = None
    examples: tuple[str, ...] = ()
    seconds: float = 0
