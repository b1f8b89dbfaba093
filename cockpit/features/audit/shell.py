"""This module tells what a shell line is for, as far as the audit needs to know."""

import re
from itertools import dropwhile, islice

from cockpit.base.files.secrets import mask

_FOLDER = re.compile(r"""\A\s*cd\s+(?:"[^"]*"|\S+)\s*(?:&&|;)\s*""")
_HERE_DOCUMENT = re.compile(r"""(?s)<<-?\s*['"]?(\w+).*?(?:\n\s*\1\b|\Z)""")
_QUOTED = re.compile(r"""(?s)"(?:[^"\\]|\\.)*"|'[^']*'""")
TEST_RUN = re.compile(
    r"\b(?:pytest|jest|vitest|mocha|rspec|phpunit|tox|ctest|unittest|nextest"
    r"|(?:npm|pnpm|yarn|bun|deno|go|cargo|make|just|mvn|gradlew?|dotnet|mix|rails|rake|swift|flutter|playwright)"
    r" (?:run )?test|(?:run|task|nx|turbo) (?:test|e2e))\b"
)
CHECK_RUN = re.compile(
    r"\b(?:tsc|mypy|pyright|ruff|eslint|clippy|lint|typecheck|(?:cargo|go|run) (?:build|check|vet))\b"
)
HELP = re.compile(
    r"--help\b|\A(?:man|tldr|info|pydoc) |\A\S+ (?:help|doc|explain)\b|\A(?:cat|less) \S*README"
)
_RUNNERS = {"sudo", "env", "npx", "uv", "poetry", "run", "exec", "python", "python3", "node", "bash", "sh"}
_RUNNERS |= {"time", "timeout", "nice", "nohup"}
_PREPARES = re.compile(r"(?:source|\.|export|set|unset|cd|pushd|nvm use|conda activate) ")
_EVERYDAY = re.compile(
    r"(?:git|ls|cat|head|tail|echo|printf|grep|rg|find|sed|wc|mkdir|cp|mv|rm|touch|chmod|diff|which|sleep|cockpit"
    r"|gh (?:pr|issue) (?:create|comment))\b"
)


def without_folder(line: str) -> str:
    return _FOLDER.sub("", line)


def without_secrets(line: str) -> str:
    """Return the line with a variable in place of each thing that looks like a password or a token."""
    names: dict[str, str] = {}

    def variable(secret: str) -> str:
        return names.setdefault(secret, f"${{SECRET_{len(names) + 1}}}")

    def opened(quoted: re.Match[str]) -> str:
        """Close single quotes around each variable, since they would keep it as it is spelled."""
        return re.sub(r"\$\{SECRET_\d+\}", "'\"\\g<0>\"'", quoted[0]) if quoted[0][0] == "'" else quoted[0]

    return _QUOTED.sub(opened, mask(line, variable))


def commands_in(line: str) -> list[str]:
    """Split a line into commands. Quoted text is dropped, so a message about a flag is not taken for it."""
    bare = _QUOTED.sub("''", _HERE_DOCUMENT.sub("", line))
    return [part.strip() for part in re.split(r"&&|\|\||[;|\n]", bare) if part.strip()]


def what_is_tried(line: str) -> list[str]:
    """Return the program, or the script that a runner is given, and its first argument."""
    commands = commands_in(re.sub(r"\w+=\$\(", "", line))
    words = (word for command in commands if not _PREPARES.match(command) for word in command.split())
    rest = dropwhile(lambda word: word in _RUNNERS or re.match(r"-|\w+=|\d+[smh]?$", word), words)
    return list(islice(rest, 2)) or [""]


def target_of(line: str) -> str:
    """Return the line's program, with the host that it calls if it names one."""
    host = re.search(r"://([\w.-]+)", line)
    return f"{what_is_tried(line)[0]} {host[1] if host else ''}"


def is_everyday(line: str) -> bool:
    """An everyday line is a test run, a check, a script typed in place, or a look at docs, files or git."""
    if TEST_RUN.search(line) or CHECK_RUN.search(line) or HELP.search(line):
        return True
    if "<<" in line or "\n" in line.replace("\\\n", ""):
        return True
    return bool(_EVERYDAY.match(line)) and line.count(" | ") < 3


def git_commands(line: str, verb: str) -> list[str]:
    pattern = rf"(?:(?:env|\w+=\S*) +)*git (?:-[cC] \S+ )*(?:{verb})\b"
    return [command for command in commands_in(line) if re.match(pattern, command)]
