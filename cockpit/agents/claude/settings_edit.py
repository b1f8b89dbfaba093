"""Adding Cockpit's hooks and status line to the text of a settings file, and taking them out."""

import shlex
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cockpit.agents.claude.markers import chained_command, is_our_command
from cockpit.agents.claude.skills import hook_command
from cockpit.agents.claude.user_setup import command_line, parse_settings
from cockpit.base.files import json_edit
from cockpit.base.files.errors import FileError
from cockpit.base.files.json_text import parse_json
from cockpit.base.system.programs import program_line


def _checked(path: Path, text: str) -> dict[str, Any]:
    settings = parse_settings(path, text)
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict) or not all(isinstance(groups, list) for groups in hooks.values()):
        raise FileError(path, '"hooks" is not an object of lists')
    line = settings.get("statusLine", {"command": ""})
    if not isinstance(line, dict) or not isinstance(line.get("command"), str):
        raise FileError(path, '"statusLine" has no "command" text')
    return settings


def with_cockpit(path: Path, text: str, groups: dict[str, dict[str, Any]]) -> str:
    """`text` must not have Cockpit in it already."""
    text = text if text.strip() else "{}\n"
    settings = _checked(path, text)
    if groups and "hooks" not in settings:
        text = json_edit.append(text, [], "hooks", {})
    for event, group in groups.items():
        if event in settings.get("hooks", {}):
            text = json_edit.append(text, ["hooks", event], None, group)
        else:
            text = json_edit.append(text, ["hooks"], event, [group])
    if "statusLine" not in settings:
        return json_edit.append(text, [], "statusLine", {"type": "command", "command": status_command()})
    return json_edit.replace(
        text, ["statusLine", "command"], status_command(settings["statusLine"]["command"])
    )


def status_command(own: str | None = None, *, windows: bool = sys.platform == "win32") -> str:
    """The user's own command stays in the line, where it can be read, and recovered without any backup."""
    program, *arguments = hook_command()
    ours = program_line([Path(program).as_posix(), *arguments, "statusline"], windows=windows)
    if own is None:
        return ours
    # No spelling of a quote reaches a program whole through both Git Bash and PowerShell.
    if windows and (set(own) & set("\"'‘’‚‛") or own.endswith("\\")):
        return f"{ours} --then-escaped '{quote(own, safe='/: ')}'"
    return f"{ours} --then '{own}'" if windows else f"{ours} --then {shlex.quote(own)}"


def _our_hook(settings: dict[str, Any]) -> list[str | int] | None:
    """The way to one of Cockpit's hooks, or to the outermost thing that holds nothing else."""
    for event, groups in settings.get("hooks", {}).items():
        for number, group in enumerate(groups):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for index, hook in enumerate(hooks if isinstance(hooks, list) else []):
                if hooks and isinstance(hook, dict) and is_our_command(command_line(hook)):
                    steps: list[str | int] = ["hooks", event, number, "hooks", index]
                    for holder, length in ((hooks, 3), (groups, 2), (settings["hooks"], 1)):
                        if len(holder) > 1:
                            break
                        del steps[length:]
                    return steps
    return None


def without_cockpit(path: Path, text: str) -> str:
    while steps := _our_hook(_checked(path, text)):
        text = json_edit.remove(text, steps)
    command = _checked(path, text).get("statusLine", {}).get("command")
    if not is_our_command(command):
        return text
    try:
        words = shlex.split(command)
    except ValueError:
        raise FileError(path, 'the "statusLine" command has an unclosed quote') from None
    if (own := chained_command(words)) is not None:
        return json_edit.replace(text, ["statusLine", "command"], own)
    return json_edit.remove(text, ["statusLine"])


def same_settings(first: str, second: str) -> bool:
    """Whether two settings files are equal but for spelling, and for hook lists that are empty."""

    def meaning(text: str) -> object:
        settings = parse_json(text.strip() or "{}")
        return settings | {
            "hooks": {event: groups for event, groups in settings.get("hooks", {}).items() if groups}
        }

    return meaning(first) == meaning(second)
