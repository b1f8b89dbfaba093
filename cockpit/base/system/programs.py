"""Finding programs and spelling their command lines."""

import os
import re
import shlex
import sys
import sysconfig
from collections.abc import Mapping, Sequence

from cockpit.base.files.errors import CockpitError

_LONGEST_BATCH_LINE = 8000
# The two batch files that npm writes, for a program and for a script. An edited one matches neither.
_NPM_SHIM = (
    r"@ECHO off GOTO start :find_dp0 SET dp0=%~dp0 EXIT /b :start SETLOCAL CALL :find_dp0 "
    r'(?:"%dp0%\\(?P<program>[^"%]+\.exe)"|'
    r'IF EXIST "%dp0%\\node\.exe" \( SET "_prog=%dp0%\\node\.exe" \) ELSE \( SET "_prog=node" '
    r"(?:SET PATHEXT=\S+ )?\) endLocal & goto #_undefined_# 2>NUL \|\| title %COMSPEC% & "
    r'(?:set PATHEXT=\S+ & )?"%_prog%" "%dp0%\\(?P<script>[^"%]+)") %\*'
)


def all_programs(name: str) -> list[str]:
    """Every runnable `name` on PATH, in order.

    Unlike `shutil.which` on Windows, this skips the current folder, which is somebody's repository,
    and npm's extensionless shell script, which Windows cannot start.
    """
    name = os.path.expanduser(name)
    endings = [""]
    if sys.platform == "win32" and not name.lower().endswith((".exe", ".cmd", ".bat")):
        endings = [".exe", ".cmd", ".bat"]
    folders = [""] if os.path.dirname(name) else list(filter(os.path.isabs, os.get_exec_path()))
    # Whole paths, since the program may be started in another folder.
    candidates = (os.path.abspath(os.path.join(folder, name + end)) for folder in folders for end in endings)
    return list(dict.fromkeys(c for c in candidates if os.path.isfile(c) and os.access(c, os.X_OK)))


def find_program(name: str) -> str | None:
    return next(iter(all_programs(name)), None)


def cockpit_argv(module: str = "cockpit") -> list[str]:
    """The command that runs this installation.

    `-P` keeps the current folder's modules from being imported.
    """
    return [sys.executable, "-P", "-m", module]


def powershell_string(text: str) -> str:
    """PowerShell also ends a string at a curly single quote."""
    return "'" + re.sub("(['‘’‚‛])", r"\1\1", text) + "'"


def program_line(argv: Sequence[str], *, windows: bool = sys.platform == "win32") -> str:
    """The command as one line. On Windows the line may reach Git Bash or PowerShell, which takes a leading
    quote for a mere string.
    """
    if not windows:
        return shlex.join(argv)

    def quoted(found: re.Match[str]) -> str:
        return f'"{found[0]}"' if found[0][0] in "'‘’‚‛" else f"'{found[0]}'"

    return " ".join(re.sub(r"['‘’‚‛]+|[^\w./:'‘’‚‛-]+", quoted, word) for word in argv)


def shell_line(argv: Sequence[str], env: Mapping[str, str], cwd: str, *, powershell: bool) -> str:
    """A line to paste into PowerShell or a POSIX shell."""
    if not powershell:
        settings = [f"{name}={value}" for name, value in env.items()]
        return f"cd {shlex.quote(cwd)} && {shlex.join(['env', *settings, *argv] if env else argv)}"
    quote = powershell_string
    steps = [f"Set-Location -LiteralPath {quote(cwd)}", *(f"$env:{k}={quote(v)}" for k, v in env.items())]
    return "; ".join([*steps, "& " + " ".join(map(quote, argv))])


def own_script(name: str) -> str | None:
    """The full path of one of this installation's console scripts."""
    folders = (sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0])))
    return next(filter(None, (find_program(os.path.join(folder, name)) for folder in folders)), None)


def _behind_npm_shim(batch_file: str) -> list[str] | None:
    """The command that npm's batch file would run; None for any other batch file."""
    try:
        with open(batch_file, encoding="utf-8", errors="replace") as file:
            shim = re.fullmatch(_NPM_SHIM, " ".join(file.read(4096).split()))
    except OSError:
        return None
    if shim is None:
        return None
    folder = os.path.dirname(batch_file)
    target = os.path.normpath(os.path.join(folder, shim["program"] or shim["script"]))
    if not os.path.isfile(target):
        return None
    if shim["program"]:
        return [target]
    node = find_program(os.path.join(folder, "node.exe")) or find_program("node.exe")
    return [node, target] if node else None


def _batch_line(program: str, arguments: Sequence[str]) -> str:
    """cmd.exe parses the line again, and no quoting makes it leave every character alone."""
    for word in (program, *arguments):
        if re.search(r'["%\r\n]', word):
            raise CockpitError(
                f"{word!r} cannot be passed safely to the batch file {program}, which would take a quote, "
                "a % or a line break for its own. Name the program that it starts instead."
            )
    # Backslashes before the closing quote would escape it for the program that the batch file starts.
    line = " ".join('"' + re.sub(r"(\\+)$", r"\1\1", word) + '"' for word in (program, *arguments))
    if len(line) > _LONGEST_BATCH_LINE:
        raise CockpitError(f"The batch file {program} cannot take over {_LONGEST_BATCH_LINE} characters.")
    # /v:off, or a setting in the registry could make it expand !NAME!.
    return f'"{os.environ.get("COMSPEC", "cmd.exe")}" /d /v:off /s /c "{line}"'


def runnable(argv: Sequence[str]) -> list[str] | str:
    """`argv` as `subprocess` needs it. On Windows it goes through cmd.exe only if it must."""
    program = find_program(argv[0])
    if program is None:
        raise CockpitError(f"{argv[0]} was not found on PATH.")
    if sys.platform != "win32" or not program.lower().endswith((".cmd", ".bat")):
        return [program, *argv[1:]]
    direct = _behind_npm_shim(program)
    return [*direct, *argv[1:]] if direct else _batch_line(program, argv[1:])
