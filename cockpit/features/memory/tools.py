"""This module lists the MCP servers, skills, commands and hooks of Claude Code. It starts none of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cockpit.agents.claude import user_setup
from cockpit.agents.claude.markers import is_our_command
from cockpit.base.files.errors import FileError
from cockpit.base.files.paths import listing
from cockpit.base.files.problems import Problem
from cockpit.base.files.text import read_document
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.memory import places

_SCRIPT = re.compile(r"(?<![\w.-])[\w.-]+\.(?:sh|py|[cm]?js|ts|ps1|cmd|bat|rb)\b")


@dataclass(frozen=True, slots=True)
class InstalledTool:
    kind: str
    """The kind is "server", "skill", "command" or "hook"."""
    name: str
    path: Path | None
    """This is the file that sets the tool up. It is None for a server known only from its use."""
    event: str = ""
    command: str = ""

    @property
    def is_cockpits(self) -> bool:
        if self.kind == "skill" and self.path:
            return user_setup.is_our_skill(self.path)
        return is_our_command(self.command)


def _table(holder: dict[str, Any], key: str) -> dict[str, Any]:
    value = holder.get(key)
    return value if isinstance(value, dict) else {}


def _names(holder: dict[str, Any], key: str) -> list[Any]:
    value = holder.get(key)
    return value if isinstance(value, list) else []


def hook_name(command: str) -> str:
    """A hook is named by its script, or else its program. The rest of a command line may hold a secret."""
    if is_our_command(command):
        return "cockpit-hook"
    script = _SCRIPT.search(command)
    program = next((word for word in command.split() if "=" not in word), "prompt")
    return script[0] if script else re.split(r"[/\\]", program.strip("\"'"))[-1]


class Setup:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.problems: list[Problem] = []
        found = [*self._servers()]
        for folder in places.distinct([workspace.root / ".claude", workspace.claude_folders[0]]):
            found += _skills(folder, "")
        for hook in user_setup.hooks(workspace):
            found.append(
                InstalledTool("hook", hook_name(hook.command), hook.settings, hook.event, hook.command)
            )
        found += self._plugins()
        first: dict[tuple[str, ...], InstalledTool] = {}
        for tool in found:
            first.setdefault((tool.kind, tool.name, tool.event, tool.command), tool)
        self.tools = list(first.values())

    def _json(self, path: Path) -> dict[str, Any]:
        try:
            return user_setup.parse_settings(path, read_document(path).text) if path.exists() else {}
        except FileError as error:
            self.problems.append(Problem(path, None, error.cause))
            return {}

    def _servers(self) -> Iterator[InstalledTool]:
        path, state, project = places.claude_state(self._workspace)
        settings, shared = user_setup.merged_settings(self._workspace), self._workspace.root / ".mcp.json"
        off = _names(project, "disabledMcpServers")
        off = [*off, *_names(project, "disabledMcpjsonServers"), *_names(settings, "disabledMcpjsonServers")]
        for file, holder in ((path, project), (shared, self._json(shared)), (path, state)):
            yield from (
                InstalledTool("server", name, file)
                for name in _table(holder, "mcpServers")
                if name not in off
            )

    def _plugins(self) -> Iterator[InstalledTool]:
        enabled = _table(user_setup.merged_settings(self._workspace), "enabledPlugins")
        installed = self._json(self._workspace.claude_folders[0] / "plugins/installed_plugins.json")
        for key, copies in _table(installed, "plugins").items():
            copy = copies[-1] if isinstance(copies, list) and copies else copies
            if enabled.get(key) is not True or not isinstance(copy, dict) or "installPath" not in copy:
                continue
            name, folder = key.partition("@")[0], Path(str(copy["installPath"]))
            yield from _skills(folder, f"{name}:")
            servers = self._json(folder / ".mcp.json")
            if "mcpServers" in servers:
                servers = _table(servers, "mcpServers")
            for server in servers:
                yield InstalledTool("server", f"plugin:{name}:{server}", folder / ".mcp.json")
            file = folder / "hooks/hooks.json"
            for hook in user_setup.hooks_in(file):
                yield InstalledTool("hook", hook_name(hook.command), file, hook.event, hook.command)


def _skills(folder: Path, prefix: str) -> Iterator[InstalledTool]:
    for name in listing(folder / "skills"):
        if (path := folder / "skills" / name / "SKILL.md").is_file():
            yield InstalledTool("skill", prefix + name, path)
    for path in places.walk(folder / "commands"):
        yield InstalledTool(
            "command", prefix + ":".join(path.relative_to(folder / "commands").with_suffix("").parts), path
        )
