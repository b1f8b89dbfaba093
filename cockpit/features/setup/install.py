"""`cockpit install` and `uninstall`: first a plan that can be shown, then its careful application."""

import contextlib
import difflib
import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from cockpit.agents.claude import user_setup
from cockpit.agents.claude.settings_edit import same_settings, with_cockpit, without_cockpit
from cockpit.agents.claude.skills import SKILLS, hook_groups, skill_text
from cockpit.base.files.atomic import read_bytes, rewrite, write_bytes
from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import cache_folder, key_for, state_folder
from cockpit.base.files.paths import listing
from cockpit.base.files.text import Document
from cockpit.base.system.programs import cockpit_argv, find_program, own_script, program_line
from cockpit.base.workspace import git
from cockpit.base.workspace.root import CONFIG_FILE
from cockpit.base.workspace.workspace import Workspace, user_config
from cockpit.core.sessions.folder import session_folders
from cockpit.core.timeline.folders import TimelineFolders

# Each short name with its skill. /resume would hide Claude Code's own, so it is added only on request.
_NAMES = {**{skill: skill for skill in SKILLS}, "catch-up": "resume"}
_IGNORED = b"# cockpit install: this file holds paths of this machine\n**/.claude/settings.local.json\n"
_PRIVATE = b"# cockpit install: its skills, in a repository whose notes are private\n" + b"".join(
    f"**/.claude/skills/{name}/SKILL.md\n".encode() for name in _NAMES
)


@dataclass(frozen=True, slots=True)
class FileChange:
    path: Path
    old: bytes | None
    new: bytes | None
    """The file's new content, or None to delete the file."""

    def diff(self) -> str:
        old, new = (Document.from_bytes(self.path, data or b"").lines for data in (self.old, self.new))
        return "\n".join(difflib.unified_diff(old, new, str(self.path), str(self.path), n=2, lineterm=""))


@dataclass
class InstallPlan:
    settings: Path
    changes: list[FileChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def change(self, path: Path, old: bytes | None, new: bytes | None) -> None:
        if old != new:
            self.changes.append(FileChange(path, old, new))

    @property
    def described(self) -> str:
        """This is what the user reads before agreeing: a diff of the settings, other files, and notes."""
        lines = []
        for change in self.changes:
            verb = "Write" if change.new else "Delete"
            lines.append(change.diff() if change.path == self.settings else f"{verb} {change.path}")
        return "\n".join([*lines, *self.notes])


def _settings_path(workspace: Workspace, user: bool) -> Path:
    return (
        workspace.claude_folders[0] / "settings.json"
        if user
        else workspace.root / ".claude/settings.local.json"
    )


def _backups(settings: Path) -> Path:
    return Path(state_folder(), "backups", key_for(settings))


def _cockpit_word() -> str:
    """How a skill's shell line reaches this installation."""
    script, on_path = own_script("cockpit"), find_program("cockpit")
    if script and on_path and os.path.samefile(script, on_path):
        return "cockpit"
    program, *arguments = [script] if script else cockpit_argv()
    return program_line([Path(program).as_posix(), *arguments])


def plan_install(workspace: Workspace, *, user: bool, resume: bool) -> InstallPlan:
    path = _settings_path(workspace, user)
    plan = InstallPlan(path)
    # The user's settings serve every workspace, so there the hooks give way when they run instead.
    groups = hook_groups(None if user else workspace)
    for job, hook in user_setup.user_hooks(workspace).items():
        plan.notes.append(f"Your own {job} hook keeps its job: {hook.command}")
    others = {hook.event: hook.settings for hook in user_setup.hooks(workspace) if hook.is_ours}
    if not user and (elsewhere := {event: where for event, where in others.items() if where != path}):
        groups = {event: group for event, group in groups.items() if event not in elsewhere}
        plan.notes.append(f"The hooks are already in {next(iter(elsewhere.values()))}.")
    old = read_bytes(path)
    document = Document.from_bytes(path, old or b"")
    text = with_cockpit(path, without_cockpit(path, document.raw), groups)
    if not same_settings(text, document.raw):
        plan.change(path, old, document.to_bytes(text))
    for name, skill in _NAMES.items():
        file = path.parent / "skills" / name / "SKILL.md"
        if own := user_setup.user_command(workspace, name):
            plan.notes.append(f"Your own /{name} stays: {workspace.relative(own)}")
        elif name != "resume" or resume or file.exists():
            plan.change(
                file,
                read_bytes(file),
                skill_text(skill, name, _cockpit_word(), user_setup.SKILL_MARK).encode(),
            )
    if not user and (exclude := git.exclude_file(workspace.root)):
        # Claude Code keeps its local settings out of git only when it makes the file itself.
        wanted = [] if git.is_ignored(workspace.root, path) else [_IGNORED]
        if workspace.private:
            wanted.append(_PRIVATE)
        lines = read_bytes(exclude)
        if missing := b"".join(block for block in wanted if block not in (lines or b"")):
            gap = b"\n" if lines and not lines.endswith(b"\n") else b""
            plan.change(exclude, lines, (lines or b"") + gap + missing)
    return plan


def _left_behind(workspace: Workspace) -> list[str]:
    config = workspace.config
    kinds = {
        "Your session files": session_folders(workspace),
        "Your digests": [workspace.path(config.daily_folder)],
        "The logs": [workspace.path(config.status_log), workspace.path(config.fanout_log)],
        "Your private notes": [workspace.private] if workspace.private else [],
        "The timeline": TimelineFolders(workspace).folders,
        "Worktrees": workspace.checkouts[1:],
        "Your config": [user_config(), workspace.root / CONFIG_FILE],
        "Cockpit's state, with kept conversations and preferences": [Path(state_folder())],
        "Its cache": [Path(cache_folder())],
    }
    there = {
        kind: [workspace.relative(path) for path in paths if path.exists()] for kind, paths in kinds.items()
    }
    return [f"Left as it is. {kind}: {', '.join(paths)}" for kind, paths in there.items() if paths]


def plan_uninstall(workspace: Workspace, *, user: bool) -> InstallPlan:
    path = _settings_path(workspace, user)
    plan = InstallPlan(path)
    old = read_bytes(path)
    document = Document.from_bytes(path, old or b"")
    text = without_cockpit(path, document.raw)
    if text != document.raw:
        plan.change(path, old, _as_before(path, text, document.to_bytes(text)))
    is_gone = any(change.new is None for change in plan.changes)
    if not user and (exclude := git.exclude_file(workspace.root)) and (lines := read_bytes(exclude)):
        plan.change(
            exclude, lines, lines.replace(_PRIVATE, b"").replace(_IGNORED, b"" if is_gone else _IGNORED)
        )
    plan.notes += _left_behind(workspace)
    for name in _NAMES:
        file = path.parent / "skills" / name / "SKILL.md"
        if user_setup.is_our_skill(file):
            plan.change(file, read_bytes(file), None)
    return plan


def _as_before(path: Path, text: str, edited: bytes) -> bytes | None:
    """The newest backup that means the same, since an edit cannot know how an empty list was spelled."""
    for name in reversed(listing(_backups(path))):
        data = read_bytes(_backups(path) / name) or b""
        with contextlib.suppress(FileError, ValueError):
            if same_settings(Document.from_bytes(path, data).raw, text):
                absent = name.endswith(".absent")
                if not absent:
                    return data
                if path.is_symlink():
                    return edited
                return None
    return edited


def apply(plan: InstallPlan) -> Path | None:
    """Carry out the plan, and return the backup of the settings file if there was one to change."""
    backup = None
    for change in plan.changes:
        if change.path == plan.settings:
            ending = "absent" if change.old is None else "json"
            saved = (
                _backups(change.path)
                / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{time.time_ns()}.{ending}"
            )
            try:
                saved.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise FileError(saved.parent, error) from error
            write_bytes(saved, change.old or b"")
            backup = None if change.old is None else saved
        _apply(change, plan.settings.parent)
    return backup


def _apply(change: FileChange, top: Path) -> None:
    def checked(data: bytes | None) -> bytes | None:
        if data != change.old:
            raise FileError(change.path, "it changed since the plan was shown; run the command again")
        return change.new

    rewrite(change.path, checked)
    if change.new is None:
        try:
            change.path.unlink()
        except OSError as error:
            raise FileError(change.path, error) from error
        with contextlib.suppress(OSError):
            for folder in change.path.parents[: change.path.parents.index(top)]:
                folder.rmdir()
