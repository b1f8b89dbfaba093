"""What keeps Codex and Gemini, as reviewers, from the web, from the user's MCP tools and from the disk."""

import contextlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from cockpit.agents.llm.records import ModelError
from cockpit.base.system.process import Deadline, run

Restraint = Callable[[list[str], str, dict[str, str], Deadline], AbstractContextManager[list[str]]]
"""A restraint takes the program, its folder, the variables that it may change, and the call's deadline.

It gives the program's command, and tidies up after it.
"""

_CODEX_OFF = ["-c", 'web_search="disabled"', "-c", "features.apps=false", "-c", "features.plugins=false"]
_NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


@contextlib.contextmanager
def _codex(program: list[str], folder: str, env: dict[str, str], limit: Deadline) -> Iterator[list[str]]:
    """Codex has no switch for all MCP servers, so each one that it lists is turned off by name."""
    listed = run([*program, "mcp", "list", "--json", *_CODEX_OFF], limit, cwd=folder, env=env)
    try:
        names = [json.dumps(server["name"], ensure_ascii=False) for server in json.loads(listed.text)]
    except (ValueError, LookupError, TypeError):
        raise ModelError("failed", f"its MCP servers could not be listed. {listed.last_words}") from None
    servers = ",".join(f"{name}={{enabled=false}}" for name in names)
    flags = ["--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only", "--color", "never"]
    yield [*program, "exec", *flags, *_CODEX_OFF, "-c", f"mcp_servers={{{servers}}}"]


def _forget_gemini_project(home: Path, folder: str) -> None:
    """Gemini keeps each chat in a folder that names its project, and has no switch for that."""
    for kind in ("tmp", "history"):
        for marker in home.glob(f".gemini/{kind}/*/.project_root"):
            with contextlib.suppress(OSError, ValueError):
                if os.path.samefile(marker.read_text(encoding="utf-8").strip(), folder):
                    shutil.rmtree(marker.parent)


@contextlib.contextmanager
def _gemini(program: list[str], folder: str, env: dict[str, str], limit: Deadline) -> Iterator[list[str]]:
    policy = Path(folder, "no-tools.toml")
    policy.write_text(_NO_TOOLS, encoding="utf-8")
    # After an error, Gemini writes the whole request into a report in the temporary folder.
    env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), folder)
    nothing = ["--allowed-mcp-server-names", "none", "--extensions", "none", "--policy", policy.name]
    try:
        yield [*program, "--skip-trust", "--approval-mode", "default", *nothing]
    finally:
        _forget_gemini_project(Path(env.get("GEMINI_CLI_HOME") or Path.home()), folder)


READY_MADE: dict[str, Restraint] = {"codex": _codex, "gemini": _gemini}
"""Neither may change anything, and each runs in an empty folder, which it must not ask about."""
