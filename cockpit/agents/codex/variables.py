"""The variables of a thread in Codex's shared server, which would otherwise be the server's own."""

import contextlib
import os
from collections.abc import Iterable
from fnmatch import fnmatchcase

from cockpit.agents.claude.markers import without_markers
from cockpit.agents.codex.jobs import running_server
from cockpit.agents.codex.server import Message, Server, ServerError, connect, socket_path

_SECRETS = ("*KEY*", "*SECRET*", "*TOKEN*")
_CORE = ("HOME", "LOGNAME", "PATH", "SHELL", "USER", "USERNAME", "TMPDIR", "TEMP", "TMP", "LANG", "LC_*")
_INHERITED = {"all": ("*",), "core": _CORE, "none": ()}


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.upper(), pattern.upper()) for pattern in patterns)


def allowed_variables(env: dict[str, str], policy: Message) -> dict[str, str]:
    """The variables that the user's `shell_environment_policy` lets a command have.

    Codex applies its exclusions only to what it inherits. It applies `include_only` to these as well.
    """
    excluded = list(policy.get("exclude") or ())
    excluded += [pattern for pattern, verb in (policy.get("filters") or {}).items() if verb == "exclude"]
    if policy.get("ignore_default_excludes") is False:
        excluded += _SECRETS
    inherited = _INHERITED[policy.get("inherit") or "all"]
    kept = {name: env[name] for name in env if _matches(name, inherited) and not _matches(name, excluded)}
    return kept | dict(policy.get("set") or {})


def thread_config(server: Server, cwd: str, launch: dict[str, str]) -> Message:
    """The settings that give a thread's commands Cockpit's variables and the launch's, and no others.

    The server keeps them in memory only, so they must be given again whenever the thread is loaded.
    """
    policy = server.call("config/read", cwd=cwd)["config"].get("shell_environment_policy") or {}
    given = allowed_variables(without_markers(os.environ) | launch, policy)
    # A value that is not text cannot be sent.
    given = {name: value for name, value in given.items() if value.encode(errors="ignore").decode() == value}
    return {"shell_environment_policy.inherit": "none", "shell_environment_policy.set": given}


def _named_variables(config: Message) -> set[str]:
    """The variables that the server itself reads, for its model's provider and for its MCP servers."""
    provider = (config.get("model_providers") or {}).get(config.get("model_provider")) or {}
    names: list[object] = []
    for user in (provider, *(config.get("mcp_servers") or {}).values()):
        names += [user.get("env_key"), user.get("bearer_token_env_var"), *(user.get("env_vars") or ())]
        names += (user.get("env_http_headers") or {}).values()
    return {name for name in names if isinstance(name, str)}


def foreign_variables(cwd: str) -> list[str]:
    """The names of the keys that the running server would use for a thread, and that are not Cockpit's."""
    if not os.path.exists(socket_path()):
        return []
    import psutil

    with contextlib.suppress(ServerError, psutil.Error), connect(2) as server:
        names = _named_variables(server.call("config/read", cwd=cwd)["config"])
        if names and (pid := running_server().pid):
            theirs = psutil.Process(pid).environ()
            return sorted(name for name in names if theirs.get(name) != os.environ.get(name))
    return []
