"""What the user already has in Claude Code: settings, commands and hooks. Read only."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cockpit.agents.claude.markers import is_our_command, own_folder
from cockpit.base.files.errors import FileError
from cockpit.base.files.json_text import parse_json
from cockpit.base.files.text import read_document
from cockpit.base.workspace.workspace import Workspace

SKILL_MARK = "<!-- Installed by Cockpit. Delete this line to make the skill your own. -->"

_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")
_SCRIPT = re.compile(
    r"""["']([^"']+\.(?:sh|py|[cm]?js|ts|ps1|cmd|bat))["']|(?<![^\s"'=])([^\s"'=]+\.\w{2,4})(?!\S)"""
)


@dataclass(frozen=True, slots=True)
class Hook:
    settings: Path
    event: str
    command: str
    program: str

    @property
    def is_ours(self) -> bool:
        return is_our_command(self.command)


def settings_files(workspace: Workspace, cwd: Path | None = None) -> list[Path]:
    """This lists them for a thread that starts in `cwd`, or else in the root, lowest precedence first."""
    project = (cwd or workspace.root) / ".claude"
    files = (workspace.claude_folders[0] / "settings.json", project / "settings.json")
    return list(dict.fromkeys((*files, project / "settings.local.json")))


def parse_settings(path: Path, text: str) -> dict[str, Any]:
    try:
        settings = parse_json(text) if text.strip() else {}
    except ValueError as error:
        raise FileError(path, f"it is not valid JSON: {error}") from None
    if not isinstance(settings, dict):
        raise FileError(path, "it is not a JSON object")
    return settings


def read_settings(path: Path) -> dict[str, Any]:
    """The file's settings; none if it is missing or broken, which `doctor` reports."""
    try:
        return parse_settings(path, read_document(path).text)
    except FileError:
        return {}


def merged_settings(workspace: Workspace) -> dict[str, Any]:
    merged: dict[str, Any] = {"env": {}}
    for path in settings_files(workspace):
        settings = read_settings(path)
        env = settings.pop("env", None)
        merged["env"] |= env if isinstance(env, dict) else {}
        merged |= settings
    return merged


def forbids_auto_mode(workspace: Workspace, cwd: Path) -> bool:
    """This tells whether the settings of the thread that started this process turn auto mode off."""
    files = [*settings_files(workspace), *settings_files(workspace, cwd)]
    files += [Path(own_folder(), name) for name in ("settings.json", "remote-settings.json")]
    for folder in filter(Path.is_absolute, map(Path, _MANAGED)):
        files += [folder / "managed-settings.json", *folder.glob("managed-settings.d/*.json")]
    tables = (
        table for found in map(read_settings, files) for table in _objects([found, found.get("permissions")])
    )
    return any(table.get("disableAutoMode") == "disable" for table in tables)


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def command_line(hook: dict[str, Any]) -> str:
    arguments = hook.get("args")
    return " ".join(map(str, [hook.get("command", ""), *(arguments if isinstance(arguments, list) else [])]))


def hooks_in(path: Path) -> list[Hook]:
    found = []
    events = read_settings(path).get("hooks")
    if not isinstance(events, dict):
        return []
    for event, groups in events.items():
        for group in _objects(groups):
            for hook in _objects(group.get("hooks")):
                found.append(Hook(path, event, command_line(hook), str(hook.get("command", ""))))
    return found


def hooks(workspace: Workspace) -> list[Hook]:
    return [hook for path in settings_files(workspace) for hook in hooks_in(path)]


def _with_scripts(workspace: Workspace, command: str) -> str:
    """The command and the text of the scripts it names, which is where a hook's job shows."""
    expanded = re.sub(r'"?(?:\$\{?|%)CLAUDE_PROJECT_DIR[}%]?"?/?', "", command)
    texts = [command]
    for match in _SCRIPT.finditer(expanded):
        try:
            texts.append(read_document(workspace.path(os.path.expandvars(match[1] or match[2]))).text)
        except (FileError, ValueError):
            continue
    return "\n".join(texts)


def user_hooks(workspace: Workspace) -> dict[str, Hook]:
    """The user's hooks that do one of Cockpit's jobs: "register", "fan-out" or "heartbeat"."""
    log = re.escape(Path(workspace.config.fanout_log).name)
    jobs = {
        "register": ("PreToolUse PostToolUse Stop", r"continuationSessionIds|thread[-_]register"),
        "fan-out": ("PreToolUse PostToolUse SubagentStart TaskCreated", rf"{log}|fan-?out[-_](log|count)"),
        "heartbeat": ("SessionStart", r"os[-_]heartbeat|NEXT-SESSION RESUME"),
    }
    found: dict[str, Hook] = {}
    for hook in hooks(workspace):
        candidates = {job: sign for job, (events, sign) in jobs.items() if hook.event in events.split()}
        if candidates and not hook.is_ours:
            text = _with_scripts(workspace, hook.command)
            found |= {job: hook for job, sign in candidates.items() if re.search(sign, text, re.IGNORECASE)}
    return found


def command_files(workspace: Workspace, name: str) -> list[Path]:
    """The files that define `/name`, Cockpit's installed ones included."""
    folders = dict.fromkeys((workspace.root / ".claude", workspace.claude_folders[0]))
    places = (f"skills/{name}/SKILL.md", f"commands/{name}.md")
    return [folder / place for folder in folders for place in places if (folder / place).is_file()]


def is_our_skill(path: Path) -> bool:
    try:
        return SKILL_MARK in read_document(path).lines
    except FileError:
        return False


def user_command(workspace: Workspace, name: str) -> Path | None:
    """The user's own `/name`, if they have one."""
    return next((path for path in command_files(workspace, name) if not is_our_skill(path)), None)
