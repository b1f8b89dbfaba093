"""The skills and hooks that Cockpit gives Claude Code, as a plugin for launches or as files to install."""

import hashlib
import json
import re
import shlex
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

from cockpit.agents.claude import edit_queue, user_setup
from cockpit.agents.claude.tools import DISPATCH_TOOLS, EDIT_TOOLS, SHELL_TOOLS, TODO_TOOL
from cockpit.agents.entry_form import ENTRY_FORM
from cockpit.base.files.atomic import read_bytes, write_bytes
from cockpit.base.files.folders import drafts_folder, state_folder
from cockpit.base.system.programs import cockpit_argv, own_script
from cockpit.base.workspace.workspace import Workspace

SKILLS = (
    "resume",
    "bank",
    "wrap-up",
    "board",
    "supervise",
    "recall",
    "wrap",
    "save-checkpoint",
    "restore-checkpoint",
    "calibrate",
)
EDITS = "|".join(EDIT_TOOLS)
DISPATCHES = "|".join((*DISPATCH_TOOLS, TODO_TOOL))
_WEEK = 604_800
_BLANK = re.compile(r"\{\{(.+?)\}\}")


def _template(name: str) -> str:
    return files("cockpit.agents.claude.plugin").joinpath(f"{name}.md").read_text(encoding="utf-8")


def skill_text(skill: str, name: str, cockpit: str = "cockpit", mark: str = "") -> str:
    """The header is filled in as data, so that no path can break its YAML."""
    import frontmatter

    # Permission rules spell an absolute path with two slashes, and a drive as /c.
    drafts = re.sub(r"^([A-Za-z]):", lambda m: f"/{m[1].lower()}", Path(drafts_folder()).as_posix())
    values = {"cockpit": cockpit, "mark": mark, "entry": _template("entry") + ENTRY_FORM}
    values["allow-drafts"] = f"Edit(/{drafts}/**)"

    def fill(match: re.Match[str]) -> str:
        return values[match[1]]

    def rules_for(blank: str) -> list[str]:
        kind, _, command = blank.strip("{}").partition(":")
        return (
            [f"{shell}({cockpit} {command} *)" for shell in SHELL_TOOLS]
            if command
            else [values.get(kind, blank)]
        )

    header, body = frontmatter.parse(_template(skill).replace("{{sweep}}", _template("sweep").strip()))
    rules = [rule for blank in cast(list[str], header["allowed-tools"]) for rule in rules_for(blank)]
    post = frontmatter.Post(_BLANK.sub(fill, body).strip())
    post.metadata = header | {"name": name, "allowed-tools": rules}
    return frontmatter.dumps(post, sort_keys=False, width=10_000) + "\n"


def hook_command() -> list[str]:
    script = own_script("cockpit-hook")
    return [script] if script else cockpit_argv("cockpit.hooks")


def _group(matcher: str = "", job: str = "event", **more: object) -> dict[str, Any]:
    # With `args` there is no shell, so no quoting and no console flash on Windows. The time-out is seconds.
    program, *arguments = hook_command()
    hook = {"type": "command", "command": program, "args": [*arguments, job], "timeout": 10, **more}
    return {**({"matcher": matcher} if matcher else {}), "hooks": [hook]}


def hook_groups(workspace: Workspace | None) -> dict[str, dict[str, Any]]:
    """One group for each event, less the tools that the workspace's own hooks already watch."""
    own = user_setup.user_hooks(workspace) if workspace else {}
    tools = [tools for job, tools in (("register", EDITS), ("fan-out", DISPATCHES)) if job not in own]
    if workspace and EDITS not in tools and edit_queue.is_on(workspace.state):
        tools.append(EDITS)
    return {
        "SessionStart": _group(),
        "UserPromptSubmit": _group(),
        "PreToolUse": _group(f"{EDITS}|Agent|Task", timeout=60),
        "UserPromptExpansion": _group(),
        "PostToolUse": _group("|".join([*tools, "Skill|ExitPlanMode"])),
        "PermissionRequest": _group(timeout=_WEEK),
        "Interrupt": _group(),
        "StopFailure": _group(),
        "Stop": _group("", "event", **{"async": True, "timeout": 30}),
        "SessionEnd": _group(),
    }


def plugin_folder(workspace: Workspace, *, bank_only: bool = False, cwd: Path | None = None) -> Path:
    """A plugin for `--plugin-dir`, without the hooks that `cockpit install` has put in the settings.

    The folder is named by its content, so one that a running thread uses never changes under it.
    """
    # On Windows and in older versions, Claude Code reads a project's settings only from the thread's folder.
    settings = user_setup.settings_files(workspace, cwd)
    installed = {hook.event for path in settings for hook in user_setup.hooks_in(path) if hook.is_ours}
    hooks = {event: [group] for event, group in hook_groups(workspace).items() if event not in installed}
    if bank_only:
        hooks["PreToolUse"] = [_group(job="guard")]
    python, *arguments = cockpit_argv()
    contents = {
        ".claude-plugin/plugin.json": json.dumps({"name": "cockpit", "description": "Numbered sessions"}),
        "hooks/hooks.json": json.dumps({"hooks": hooks}, indent=2),
        "bin/cockpit": f'#!/bin/sh\nexec {shlex.join([Path(python).as_posix(), *arguments])} "$@"\n',
        **{f"skills/{name}/SKILL.md": skill_text(name, name) for name in SKILLS},
    }
    data = {name: text.encode() for name, text in contents.items()}
    if sys.platform == "win32":
        # cmd.exe would misread a path that is not ASCII, and act on an & or a % in the arguments.
        if launcher := read_bytes(own_script("cockpit.exe") or ""):
            data["bin/cockpit.exe"] = launcher
        else:
            data["bin/cockpit.cmd"] = f'@"{python}" {" ".join(arguments)} %*\r\n'.encode("oem", "replace")
    folder = Path(state_folder(), "plugins", hashlib.sha256(repr(data).encode()).hexdigest()[:12])
    for name, content in data.items():
        if read_bytes(folder / name) != content:
            write_bytes(folder / name, content, durable=False)
    (folder / "bin/cockpit").chmod(0o755)
    return folder
