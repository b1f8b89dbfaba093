"""The health stack is the commands that check a project. Those from the repository run only once trusted."""

import re
from pathlib import Path

from cockpit.base.files import markdown
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.text import read_document
from cockpit.base.workspace import trust
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.timeline.scores import WEIGHTS
from cockpit.features.health.check import HealthCheck
from cockpit.features.health.detect import detect, test_scripts
from cockpit.features.record import Untrusted

TOPIC = "health"
_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+[*`]*([A-Za-z][\w -]*?)[*`]*\s*:(?:\*\*)?\s*(.*)")
_ALIASES = {"tests": "test", "types": "typecheck", "linter": "lint", "shelllint": "shell"}
_NO_COMMAND = re.compile(r"(?i)\(.*\)|[-—–]?|(?:none|n/a|skip(?:ped)?|not \w+)(?:\s.*|\.)?")


def _written(root: Path, name: str) -> list[HealthCheck]:
    if not (root / name).is_file():
        return []
    lines = [line.replace("\xa0", " ") for line in read_document(root / name).lines]
    hidden, _ = markdown.scan_blocks(lines)
    headings = markdown.headings(lines)
    checks = []
    for heading in (h for h in headings if markdown.words(h.title.partition("(")[0]) == "health stack"):
        end = next(
            (h.line for h in headings if h.line > heading.line and h.level <= heading.level), len(lines)
        )
        for bullet in filter(
            None, (_BULLET.match(lines[i]) for i in range(heading.line, end) if i not in hidden)
        ):
            key = markdown.words(bullet[1]).replace(" ", "")
            category = _ALIASES.get(key, key)
            code = re.match(r"`+([^`]+)`", bullet[2])
            command = (code[1] if code else bullet[2]).strip()
            if category in WEIGHTS and not _NO_COMMAND.fullmatch(command):
                checks.append(HealthCheck(category, command, name))
    return checks


def read_stack(workspace: Workspace) -> list[HealthCheck]:
    """Return the config's commands, then `## Health Stack` for other categories.

    With neither, detect some.
    """
    config = workspace.config
    lines = {
        "test": config.health_test.strip(),
        "typecheck": config.health_typecheck.strip(),
        "lint": config.health_lint.strip(),
        "deadcode": config.health_deadcode.strip(),
        "shell": config.health_shell.strip(),
    }
    checks = [HealthCheck(name, line, "config") for name, line in lines.items() if line]
    written = next(filter(None, (_written(workspace.root, name) for name in _FILES)), [])
    checks += [check for check in written if not lines[check.category]]
    return sorted(checks or detect(workspace.root), key=lambda check: -WEIGHTS[check.category])


def _untrusted(workspace: Workspace, checks: list[HealthCheck]) -> dict[str, list[str]]:
    asked: dict[str, list[str]] = {}
    for check in checks:
        if check.origin == "package.json":
            asked |= {f"package.json: {name}": [line] for name, line in test_scripts(workspace.root).items()}
        elif check.from_repository:
            asked.setdefault(f"{check.origin}: {check.category}", []).append(check.line)
    return {} if trust.is_trusted(workspace.root, asked, TOPIC) else asked


def untrusted_commands(workspace: Workspace) -> dict[str, list[str]]:
    """List the commands for `cockpit trust`, which must still work when these files cannot be read."""
    try:
        return _untrusted(workspace, read_stack(workspace))
    except CockpitError:
        return {}


def runnable_stack(workspace: Workspace) -> list[HealthCheck]:
    """Return all of the stack or refuse it, since a score that left out the tests could pass a gate."""
    checks = read_stack(workspace)
    waiting = [key for key in workspace.untrusted if key.startswith("health.")]
    if waiting := waiting + list(_untrusted(workspace, checks)):
        raise CockpitError(
            f"These commands come from the repository's files: {'; '.join(waiting)}. "
            "Nothing was run. Review them with `cockpit trust`."
        )
    if not checks:
        raise CockpitError(
            "There is nothing to check: no Python, Node, Rust, Go or shell code was found. "
            "List the commands under `## Health Stack` in CLAUDE.md, such as `- test: make test`."
        )
    return checks


def untrusted(workspace: Workspace) -> Untrusted:
    commands = untrusted_commands(workspace)
    return Untrusted(TOPIC, commands, commands)
