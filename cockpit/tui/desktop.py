"""The user's editor and git tool."""

import os
import sys
from pathlib import Path

from cockpit.base.files.errors import CockpitError
from cockpit.base.system.programs import find_program
from cockpit.base.workspace.config import Config
from cockpit.base.workspace.config_file import split_command

_PLUS_LINE = ("vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "hx", "gedit")
_FALLBACKS: dict[str, list[tuple[str, ...]]] = {"win32": [("notepad",)], "darwin": [("open", "-t")]}
_GOTO_LINE = ("code", "code-insiders", "codium", "cursor", "windsurf")


def editor_command(config: Config, path: Path, line: int | None) -> list[str]:
    try:
        chosen = config.editor or split_command(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "")
    except ValueError as error:
        raise CockpitError(f"VISUAL or EDITOR cannot be read: {error}") from None
    fallbacks = _FALLBACKS.get(sys.platform, [("nano",), ("vi",)])
    editor = chosen or next((command for command in fallbacks if find_program(command[0])), ())
    if not editor:
        raise CockpitError("No editor was found. Set app.editor or EDITOR.")
    name = Path(editor[0]).stem.lower()
    if line and name in _GOTO_LINE:
        return [*editor, "--goto", f"{path}:{line}"]
    return [*editor, *([f"+{line}"] if line and name in _PLUS_LINE else []), str(path)]


def git_tool_command(config: Config) -> list[str]:
    found = next(([name] for name in ("lazygit", "gitui", "tig") if find_program(name)), None)
    return list(
        config.git_tool or found or ("git", "-c", "core.pager=less -R -+F", "--paginate", "diff", "HEAD")
    )
