"""One project folder with its settings: what every other layer is handed."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import config_folder
from cockpit.base.files.paths import relative
from cockpit.base.files.problems import Problem
from cockpit.base.workspace import trust
from cockpit.base.workspace.boundary import insist_on_own, own_root
from cockpit.base.workspace.checkouts import linked_worktrees, top_of
from cockpit.base.workspace.config import Config
from cockpit.base.workspace.config_file import SAFE, SETTINGS, read_config
from cockpit.base.workspace.identity_file import state_under
from cockpit.base.workspace.migrations import migrate
from cockpit.base.workspace.private import notes_of, private_paths
from cockpit.base.workspace.relinking import relink_inner_worktrees
from cockpit.base.workspace.root import CONFIG_FILE, find_root, root_named
from cockpit.base.workspace.stays import settle


@dataclass(frozen=True)
class Workspace:
    root: Path
    key: str
    """This names its identity, and so stays the same when it moves."""
    config: Config
    claude_folders: tuple[Path, ...]
    """Claude Code's config folders; new threads start in the first."""
    problems: tuple[Problem, ...] = ()
    untrusted: dict[str, Any] = field(default_factory=dict)
    """The workspace's own settings that wait for `cockpit trust`."""
    private: Path | None = None
    """The folder of its notes, if they are kept outside it."""
    name: str = ""
    """The workspace's short name, when it is shown among others."""

    @property
    def notes(self) -> Path:
        return self.private or self.root

    @property
    def checkouts(self) -> list[Path]:
        """The root, and its place in each of the repository's worktrees."""
        root, top = str(self.root), top_of(str(self.root))
        others = [tree + root[len(top) :] for tree in linked_worktrees(top)] if top else []
        return [self.root, *(Path(other) for other in others if other != root)]

    @cached_property
    def state(self) -> Path:
        return Path(state_under(self.key))

    def path(self, setting: str) -> Path:
        return self.root / os.path.expanduser(setting)

    def relative(self, path: str | Path) -> str:
        return relative(path, self.root)

    def describe(self, problem: Problem) -> str:
        line = f":{problem.line}" if problem.line else ""
        return f"{self.relative(problem.path)}{line}: {problem.message}"


def user_config() -> Path:
    return Path(config_folder(), "config.toml")


def open_workspace(root: str | Path | None = None, name: str = "") -> Workspace:
    """The workspace at `root`, or the one around the current folder. A thread gets only its own."""
    root = root or own_root()
    relink_inner_worktrees(os.path.realpath(root or os.getcwd()))
    folder = Path(root_named(root) if root else find_root(os.getcwd()))
    insist_on_own(str(folder))
    if not folder.is_dir():
        raise FileError(folder, "there is no such folder")
    key = settle(str(folder))
    mine, problems = read_config(user_config())
    theirs, their_problems = read_config(folder / CONFIG_FILE)
    problems += their_problems
    untrusted = trust.guarded(folder, theirs)
    if untrusted and trust.is_trusted(folder, untrusted):
        untrusted = {}
    if untrusted:
        message = f"ignored until you run `cockpit trust`: {', '.join(untrusted)}"
        problems.append(Problem(folder / CONFIG_FILE, None, message))
    values = mine | {key: value for key, value in theirs.items() if key not in untrusted}
    # A safeguard runs nothing, so it holds even while the file's other settings wait for trust.
    values |= {key: value for key, value in theirs.items() if SAFE.get(key) == value}
    config = Config(**{SETTINGS[key].name: value for key, value in values.items()})
    if private := notes_of(key):
        config = replace(config, **private_paths(private, config))
    names = (os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude", *config.claude_folders)
    folders = dict.fromkeys(Path(os.path.abspath(os.path.expanduser(one))) for one in names)
    migrate(Path(state_under(key)), tuple(folders))
    return Workspace(folder, key, config, tuple(folders), tuple(problems), untrusted, private, name)
