"""Running git. Outside a repository, or without git, a question gets an empty answer."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import shorten
from cockpit.base.system.process import Deadline, Finished, Unfinished, run
from cockpit.base.system.programs import find_program
from cockpit.base.workspace import checkouts


def drivers(folder: Path, kind: str) -> set[str]:
    """This names the programs of one kind, "filter" or "merge", that git's settings define."""
    keys = _run(folder, "config", "-z", "--name-only", "--get-regexp", rf"^{kind}\..+\.").text.split("\0")
    return {key.partition(".")[2].rpartition(".")[0] for key in keys if key}


def _reading(folder: Path, arguments: tuple[str, ...]) -> dict[str, str]:
    """The variables that keep git from running any program that a repository names."""
    settings = {"core.hooksPath": os.devnull, "protocol.allow": "never", "log.showSignature": "false"}
    if arguments[0] == "merge-tree":
        settings |= {f"merge.{name}.driver": "false" for name in drivers(folder, "merge")}
    if {"status", "diff", "diff-index", "merge-tree"} & set(arguments[:3]):
        for name in drivers(folder, "filter"):
            settings |= {f"filter.{name}.{key}": "" for key in ("clean", "smudge", "process")}
            settings[f"filter.{name}.required"] = "false"
    first = int(count) if (count := os.environ.get("GIT_CONFIG_COUNT", "")).isdecimal() else 0
    env = {"GIT_CONFIG_COUNT": str(first + len(settings)), "GIT_NO_LAZY_FETCH": "1"}
    for number, (key, value) in enumerate(settings.items(), first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env


def _run(
    folder: Path,
    *arguments: str,
    limit: Deadline | None = None,
    interactive: bool = False,
    reads: bool = False,
    stdin: str = "",
    variables: Mapping[str, str] | None = None,
) -> Finished:
    """Run git. Only an `interactive` command may ask for a password, as a signed commit does."""
    if not find_program("git"):
        raise CockpitError("git is not installed.")
    argv = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", *arguments]
    env = os.environ | {"GIT_OPTIONAL_LOCKS": "0"} | ({} if interactive else {"GIT_TERMINAL_PROMPT": "0"})
    env |= _reading(folder, arguments) if reads else {}
    env |= variables or {}
    given = stdin.encode("utf-8", "surrogateescape")
    try:
        return run(argv, limit or Deadline(20), cwd=folder, env=env, stdin=given, keep_terminal=interactive)
    except Unfinished as error:
        raise Unfinished(error.kind, f"git {arguments[0]} did not finish: {error}") from error


def ask(folder: Path, *arguments: str) -> str:
    """Reading takes no lock and runs no program of the repository's. A failure is an empty answer."""
    try:
        done = _run(folder, *arguments, reads=True) if in_repository(folder) else None
    except CockpitError:
        return ""
    return done.output.decode("utf-8", "surrogateescape") if done and not done.code else ""


def demand(folder: Path, limit: Deadline, *arguments: str, reads: bool = False) -> str:
    return output_of(_run(folder, *arguments, limit=limit, reads=reads), arguments[0], errors="replace")


def attempt(
    folder: Path,
    *arguments: str,
    reads: bool = False,
    stdin: str = "",
    variables: Mapping[str, str] | None = None,
) -> Finished:
    """This runs a command whose exit status is part of its answer."""
    return _run(folder, *arguments, limit=Deadline(600), reads=reads, stdin=stdin, variables=variables)


def read(folder: Path, *arguments: str) -> str:
    """This reads as `ask` does, but raises a failure, for a question whose empty answer would mislead."""
    name = next(word for word in arguments if word[0] != "-" and "=" not in word)
    return output_of(_run(folder, *arguments, limit=Deadline(60), reads=True), name)


def output_of(done: Finished, command: str, errors: str = "surrogateescape") -> str:
    """This gives what a command printed, by default with file names byte for byte. A failure is raised."""
    if done.code:
        raise CockpitError(f"git {command} failed: {shorten(done.last_words, 300)}")
    return done.output.decode("utf-8", errors)


def with_attribute(top: Path, names: list[str], attribute: str, values: Collection[str]) -> list[str]:
    """This picks the files whose attribute has one of those values."""
    if not (names and values):
        return []
    done = attempt(top, "check-attr", "-z", "--stdin", attribute, reads=True, stdin="\0".join(names))
    words = done.output.decode("utf-8", "surrogateescape").split("\0")
    return [name for name, value in zip(words[::3], words[2::3], strict=False) if value in values]


def in_repository(path: Path) -> bool:
    return top_folder(path) is not None


def top_folder(path: Path) -> Path | None:
    """The top of the checkout that holds `path`."""
    return Path(top) if (top := checkouts.top_of(str(path))) else None


def common_folder(path: Path) -> Path | None:
    """The `.git` folder that a repository's worktrees share. Finding it starts no process."""
    return Path(checkouts.shared_folder(top)) if (top := checkouts.top_of(str(path))) else None


def exclude_file(folder: Path) -> Path | None:
    """The list of ignored files that is never committed."""
    common = common_folder(folder)
    return common / "info" / "exclude" if common and (common / "HEAD").exists() else None


def is_ignored(folder: Path, path: Path) -> bool:
    return bool(ask(folder, "--no-literal-pathspecs", "check-ignore", "--no-index", "--", str(path)))


def origin(folder: Path) -> str:
    return ask(folder, "remote", "get-url", "origin").strip()


def current_branch(folder: Path) -> str:
    """The checkout's branch.

    It is read from HEAD where that is a plain file, which spares a hook a process.
    """
    top = checkouts.top_of(str(folder))
    own = checkouts.git_folder(top) if top else ""
    if os.path.isdir(os.path.join(own, "reftable")):
        return ask(folder, "branch", "--show-current").strip()
    return own and checkouts.branch_of(own)


def changed_files(folder: Path) -> list[str]:
    """Staged, changed and untracked files, from the top of the repository."""
    rows = ask(
        folder, "status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=all"
    ).split("\0")
    return sorted({row[3:] for row in rows if row})


def commit_times(folder: Path, since: float) -> list[float]:
    """When each commit on a local branch was authored, merges aside. It may reach back before `since`."""
    found = ask(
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
    blame = ask(path.parent, "blame", "--line-porcelain", "--no-textconv", "-w", "HEAD", "--", path.name)
    dates: dict[str, float] = {}
    written = 0.0
    for line in blame.split("\n"):
        if line.startswith("author-time "):
            written = float(line.split()[1])
        elif line.startswith("\t"):
            dates.setdefault(line.strip(), written)
    return dates


def uncommitted(root: Path, paths: list[Path]) -> list[Path]:
    """The `paths` that git would commit: changed or new, and not ignored."""
    if not in_repository(root):
        return []
    return [path for path in paths if ask(root, "status", "--porcelain", "-uall", "--", str(path))]


def commit(root: Path, paths: list[Path], message: str) -> str:
    """Commit exactly these files, leaving whatever else is staged as it is. Returns the short hash."""
    names = [str(path) for path in paths]
    for step in (("add",), ("commit", "--only", "-m", message)):
        done = _run(root, *step, "--", *names, limit=Deadline(600), interactive=True)
        if done.code:
            raise CockpitError(f"git {step[0]} failed: {(done.errors or done.text).strip()}")
    return ask(root, "rev-parse", "--short", "HEAD").strip()


def fetch_into(root: Path, remote: str, branch: str, ref: str, limit: Deadline) -> None:
    """Change no other ref, and not the work tree."""
    options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
    demand(root, limit, "fetch", *options, "--", remote, f"+{branch}:{ref}")


def has_ref(root: Path, ref: str, limit: Deadline) -> bool:
    return bool(demand(root, limit, "for-each-ref", ref))


def commits_to_take(root: Path, ref: str, limit: Deadline) -> list[list[str]]:
    """Hash, day and subject of what `ref` has and HEAD lacks, oldest first. A cherry-pick counts as taken."""
    options = ("--right-only", "--cherry-pick", "--no-merges", "--reverse", "--no-show-signature")
    log = demand(root, limit, "log", *options, "--format=%H %as %s", f"HEAD...{ref}", "--")
    return [line.split(" ", 2) for line in log.split("\n") if line]


def committed_text(path: Path) -> str:
    """This gives the file as HEAD has it, and nothing if HEAD lacks it."""
    return ask(path.parent, "cat-file", "blob", f"HEAD:./{path.name}")


def delete_if_merged(git_folder: Path, branch: str) -> None:
    """Git refuses a branch that HEAD does not hold, which then stays."""
    _run(git_folder, "branch", "--delete", branch, reads=True)
