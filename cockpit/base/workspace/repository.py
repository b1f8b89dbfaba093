"""What the timeline asks of git. Outside a repository, or without git, every answer is empty."""

import contextlib
import re
from pathlib import Path

from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.git import in_repository, run_git


def _ask(folder: Path, *arguments: str) -> str:
    try:
        done = run_git(folder, *arguments) if in_repository(folder) else None
    except CockpitError:
        return ""
    return done.stdout if done and not done.returncode else ""


def origin(folder: Path) -> str:
    return _ask(folder, "remote", "get-url", "origin").strip()


def current_branch(folder: Path) -> str:
    """From HEAD itself where that is a plain file, which spares a hook a process."""
    top = next((step for step in (folder, *folder.parents) if (step / ".git").exists()), folder)
    with contextlib.suppress(OSError, ValueError):
        head = re.fullmatch(r"ref: refs/heads/([^.]\S*)\s*", (top / ".git/HEAD").read_text("utf-8"))
        if head:
            return head[1]
    return _ask(folder, "branch", "--show-current").strip()


def changed_files(folder: Path) -> list[str]:
    """Staged, changed and untracked files, from the top of the repository."""
    rows = _ask(folder, "status", "--porcelain", "-z", "--no-renames", "-uall").split("\0")
    return sorted({row[3:] for row in rows if row})


def commit_times(folder: Path, since: float) -> list[float]:
    """When each commit on a local branch was authored, merges aside. It may reach back before `since`."""
    found = _ask(
        folder,
        "log",
        "--branches",
        "--no-merges",
        "--no-show-signature",
        "--format=%at",
        f"--since=@{since:.0f}",
    )
    return [float(ts) for ts in found.split() if ts.isdigit()]


def name_safe(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]", "", text)


def file_safe(branch: str) -> str:
    return name_safe(branch.replace("/", "-")) or "unknown"


def known_branch(written: object) -> str:
    """Empty for each of the ways in which logs say that there was no branch."""
    text = written.strip() if isinstance(written, str) else ""
    return "" if text in ("unknown", "HEAD") else text


def is_branch(written: str, branch: str) -> bool:
    """Whether `written` is the branch's name, or either spelling that it has had in file names."""
    return written == branch or (bool(written) and written in (file_safe(branch), name_safe(branch)))
