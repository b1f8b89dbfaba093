"""All that Cockpit asks of git. Outside a repository, or without git, a question gets an empty answer."""

import contextlib
import os
import re
from pathlib import Path

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import shorten
from cockpit.base.system.process import Deadline, Finished, Unfinished, run
from cockpit.base.system.programs import find_program


def _run(folder: Path, *arguments: str, limit: Deadline | None = None, interactive: bool = False) -> Finished:
    """Only an `interactive` command may ask for a password, as a signed commit does."""
    if not find_program("git"):
        raise CockpitError("git is not installed.")
    argv = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", *arguments]
    env = os.environ | {"GIT_OPTIONAL_LOCKS": "0"} | ({} if interactive else {"GIT_TERMINAL_PROMPT": "0"})
    try:
        return run(argv, limit or Deadline(20), cwd=folder, env=env, keep_terminal=interactive)
    except Unfinished as error:
        raise Unfinished(error.kind, f"git {arguments[0]} did not finish: {error}") from error


def _ask(folder: Path, *arguments: str) -> str:
    try:
        done = _run(folder, *arguments) if in_repository(folder) else None
    except CockpitError:
        return ""
    return done.text if done and not done.code else ""


def _demand(folder: Path, limit: Deadline, *arguments: str) -> str:
    done = _run(folder, *arguments, limit=limit)
    if done.code:
        raise CockpitError(f"git {arguments[0]} failed: {shorten(done.last_words, 300)}")
    return done.text


def in_repository(path: Path) -> bool:
    return top_folder(path) is not None


def top_folder(path: Path) -> Path | None:
    """The top of the checkout that holds `path`."""
    return next((folder for folder in (path, *path.parents) if os.path.exists(folder / ".git")), None)


def common_folder(path: Path) -> Path | None:
    """The `.git` folder that a repository's worktrees share. Finding it starts no process."""
    top = top_folder(path)
    if top is None:
        return None
    folder = top / ".git"
    with contextlib.suppress(OSError, ValueError):
        folder = top / os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
        folder /= os.fsdecode((folder / "commondir").read_bytes()).strip()
    return Path(os.path.realpath(folder))


def exclude_file(folder: Path) -> Path | None:
    """The list of ignored files that is never committed."""
    common = common_folder(folder)
    return common / "info" / "exclude" if common and (common / "HEAD").exists() else None


def is_ignored(folder: Path, path: Path) -> bool:
    return bool(_ask(folder, "--no-literal-pathspecs", "check-ignore", "--no-index", "--", str(path)))


def origin(folder: Path) -> str:
    return _ask(folder, "remote", "get-url", "origin").strip()


def current_branch(folder: Path) -> str:
    """From HEAD itself where that is a plain file, which spares a hook a process."""
    top = top_folder(folder) or folder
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


def line_dates(path: Path) -> dict[str, float]:
    """When each committed line of the file was written, by its stripped text; empty outside git."""
    # Naming HEAD keeps git away from the work tree, and so from the repository's filters.
    blame = _ask(path.parent, "blame", "--line-porcelain", "--no-textconv", "-w", "HEAD", "--", path.name)
    dates: dict[str, float] = {}
    written = 0.0
    for line in blame.split("\n"):
        if line.startswith("author-time "):
            written = float(line.split()[1])
        elif line.startswith("\t"):
            dates.setdefault(line.strip(), written)
    return dates


def uncommitted(root: Path, paths: list[Path]) -> list[Path]:
    """Those of `paths` that git would commit: changed or new, and not ignored."""
    if not in_repository(root):
        return []
    return [path for path in paths if _run(root, "status", "--porcelain", "-uall", "--", str(path)).output]


def commit(root: Path, paths: list[Path], message: str) -> str:
    """Commit exactly these files, leaving whatever else is staged as it is. Returns the short hash."""
    names = [str(path) for path in paths]
    for step in (("add",), ("commit", "--only", "-m", message)):
        done = _run(root, *step, "--", *names, limit=Deadline(600), interactive=True)
        if done.code:
            raise CockpitError(f"git {step[0]} failed: {(done.errors or done.text).strip()}")
    return _ask(root, "rev-parse", "--short", "HEAD").strip()


def fetch_into(root: Path, remote: str, branch: str, ref: str, limit: Deadline) -> None:
    """Change no other ref, and not the work tree."""
    options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
    _demand(root, limit, "fetch", *options, "--", remote, f"+{branch}:{ref}")


def has_ref(root: Path, ref: str, limit: Deadline) -> bool:
    return bool(_demand(root, limit, "for-each-ref", ref))


def commits_to_take(root: Path, ref: str, limit: Deadline) -> list[list[str]]:
    """Hash, day and subject of what `ref` has and HEAD lacks, oldest first. A cherry-pick counts as taken."""
    options = ("--right-only", "--cherry-pick", "--no-merges", "--reverse", "--no-show-signature")
    log = _demand(root, limit, "log", *options, "--format=%H %as %s", f"HEAD...{ref}", "--")
    return [line.split(" ", 2) for line in log.split("\n") if line]
