"""The little that Cockpit asks of git."""

import os
import subprocess
from pathlib import Path

from cockpit.base.files.errors import CockpitError
from cockpit.base.system.programs import find_program


def run_git(root: Path, *arguments: str, timeout: float = 20) -> subprocess.CompletedProcess[str]:
    program = find_program("git")
    if not program:
        raise CockpitError("git is not installed.")
    try:
        return subprocess.run(
            [program, "-c", "core.fsmonitor=false", "--literal-pathspecs", *arguments],
            cwd=root,
            env=os.environ | {"GIT_OPTIONAL_LOCKS": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CockpitError(f"git did not run: {error}") from error


def in_repository(path: Path) -> bool:
    return any((folder / ".git").exists() for folder in (path, *path.parents))


def line_dates(path: Path) -> dict[str, float]:
    """When each committed line of the file was written, by its stripped text; empty outside git."""
    if not in_repository(path.parent):
        return {}
    try:
        # Naming HEAD keeps git away from the work tree, and so from the repository's filters.
        blame = run_git(
            path.parent, "blame", "--line-porcelain", "--no-textconv", "-w", "HEAD", "--", path.name
        )
    except CockpitError:
        return {}
    dates: dict[str, float] = {}
    written = 0.0
    for line in blame.stdout.split("\n"):
        if line.startswith("author-time "):
            written = float(line.split()[1])
        elif line.startswith("\t"):
            dates.setdefault(line.strip(), written)
    return dates


def uncommitted(root: Path, paths: list[Path]) -> list[Path]:
    """Those of `paths` that git would commit: changed or new, and not ignored."""
    if not in_repository(root):
        return []
    return [path for path in paths if run_git(root, "status", "--porcelain", "-uall", "--", str(path)).stdout]


def commit(root: Path, paths: list[Path], message: str) -> str:
    """Commit exactly these files, leaving whatever else is staged as it is. Returns the short hash."""
    names = [str(path) for path in paths]
    for step in (("add",), ("commit", "--only", "-m", message)):
        done = run_git(root, *step, "--", *names, timeout=600)
        if done.returncode:
            raise CockpitError(f"git {step[0]} failed: {(done.stderr or done.stdout).strip()}")
    return run_git(root, "rev-parse", "--short", "HEAD").stdout.strip()
