"""The entry that has this system's scheduler call `jobs run-due`. Cockpit prints it and installs nothing."""

import os
import plistlib
import shlex
import subprocess
import sys

from cockpit.agents.claude.markers import FOLDER_VARIABLE, carried_variables
from cockpit.base.files.folders import key_for, state_folder
from cockpit.base.system.programs import cockpit_argv, find_program, powershell_string, shell_line
from cockpit.base.workspace.workspace import Workspace

SYSTEMS = ("cron", "launchd", "windows")
_MINUTES = 5
_LONGEST_CRON_LINE = 998


def this_system() -> str:
    return {"win32": "windows", "darwin": "launchd"}.get(sys.platform, "cron")


def entry(workspace: Workspace, system: str) -> tuple[str, str]:
    """The entry, and what to do with it."""
    argv = [*cockpit_argv(), "--root", str(workspace.root), "jobs", "run-due"]
    env = carried_variables() | {name: value for name, value in os.environ.items() if name == FOLDER_VARIABLE}
    label = f"session-cockpit.{key_for(workspace.root)}"
    if system == "launchd":
        return _launchd(label, argv, env)
    if system == "windows":
        # A task gets the user's own PATH.
        env.pop("PATH", None)
        return _windows(label, shell_line(argv, env, str(workspace.root), powershell=True))
    if len(_cron(argv, env).encode()) > _LONGEST_CRON_LINE:
        programs = map(find_program, (*workspace.config.claude[:1], "git", "node"))
        folders = [os.path.dirname(program) for program in programs if program]
        env["PATH"] = ":".join(dict.fromkeys([*folders, "/usr/bin", "/bin"]))
    return _cron(argv, env), "Add this line with `crontab -e`."


def _cron(argv: list[str], env: dict[str, str]) -> str:
    # To cron, a bare % ends the command.
    line = shlex.join(["env", *(f"{name}={value}" for name, value in env.items()), *argv]).replace("%", r"\%")
    return f"*/{_MINUTES} * * * * {line} >/dev/null"


def _launchd(label: str, argv: list[str], env: dict[str, str]) -> tuple[str, str]:
    log = os.path.join(state_folder(), "scheduler.log")
    agent = {"Label": label, "ProgramArguments": argv, "EnvironmentVariables": env, "StandardErrorPath": log}
    text = plistlib.dumps(agent | {"StartInterval": _MINUTES * 60, "RunAtLoad": True}).decode().rstrip()
    return text, (
        f"Save this as ~/Library/LaunchAgents/{label}.plist, and `launchctl load` that file. "
        f"Errors go to {log}. For a workspace in Documents, Desktop or Downloads, "
        "give Python Full Disk Access in System Settings."
    )


def _windows(label: str, line: str) -> tuple[str, str]:
    # Without conhost --headless, a console would flash and take the focus at every run.
    hidden = subprocess.list2cmdline(["--headless", "powershell.exe", "-NoProfile", "-Command", line])
    every = f"-RepetitionInterval (New-TimeSpan -Minutes {_MINUTES})"
    parts = (
        f"Register-ScheduledTask -TaskName {powershell_string(label)}",
        f"-Action (New-ScheduledTaskAction -Execute conhost.exe -Argument {powershell_string(hidden)})",
        f"-Trigger (New-ScheduledTaskTrigger -Once -At (Get-Date) {every})",
        "-Settings (New-ScheduledTaskSettingsSet -StartWhenAvailable -AllowStartIfOnBatteries",
        "-DontStopIfGoingOnBatteries)",
    )
    return " ".join(parts), "Run this in PowerShell."
