"""The entry that has this system's scheduler call `jobs run-due`. Cockpit prints it and installs nothing."""

import os
import plistlib
import shlex
import subprocess
import sys

from cockpit.base.files.folders import key_for
from cockpit.base.system.programs import cockpit_argv, powershell_string
from cockpit.base.workspace.workspace import Workspace

SYSTEMS = ("cron", "launchd", "windows")
_MINUTES = 5
# A scheduler starts with next to no environment. Keys are left out, since an entry is no place for one.
_CARRIED = (
    "PATH",
    "COCKPIT_HOME",
    "CLAUDE_CONFIG_DIR",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
)


def this_system() -> str:
    return {"win32": "windows", "darwin": "launchd"}.get(sys.platform, "cron")


def entry(workspace: Workspace, system: str) -> tuple[str, str]:
    """The entry, and what to do with it."""
    argv = [*cockpit_argv(), "--root", str(workspace.root), "jobs", "run-due"]
    env = {name: os.environ[name] for name in _CARRIED if os.environ.get(name)}
    label = f"session-cockpit.{key_for(workspace.root)}"
    if system == "launchd":
        agent = {"Label": label, "ProgramArguments": argv, "EnvironmentVariables": env}
        text = plistlib.dumps(agent | {"StartInterval": _MINUTES * 60, "RunAtLoad": True}).decode().rstrip()
        return text, f"Save this as ~/Library/LaunchAgents/{label}.plist, and `launchctl load` that file."
    if system == "windows":
        program, arguments = powershell_string(argv[0]), powershell_string(subprocess.list2cmdline(argv[1:]))
        every = f"-RepetitionInterval (New-TimeSpan -Minutes {_MINUTES})"
        parts = (
            f"Register-ScheduledTask -TaskName {powershell_string(label)}",
            f"-Action (New-ScheduledTaskAction -Execute {program} -Argument {arguments})",
            f"-Trigger (New-ScheduledTaskTrigger -Once -At (Get-Date) {every})",
            "-Settings (New-ScheduledTaskSettingsSet -StartWhenAvailable -AllowStartIfOnBatteries)",
        )
        return " ".join(parts), "Run this in PowerShell."
    # To cron, a bare % ends the command.
    line = shlex.join(["env", *(f"{name}={value}" for name, value in env.items()), *argv]).replace("%", r"\%")
    return f"*/{_MINUTES} * * * * {line} >/dev/null", "Add this line with `crontab -e`."
