"""Bringing a running thread's terminal to the front. Nothing is ever typed into it."""

import contextlib
import os
import sys
from collections.abc import Iterator

import psutil

from cockpit.agents.records import Activity, Process
from cockpit.base.system.process import Deadline, Unfinished, run
from cockpit.core.launch.tmux import pane_of

_ITERM = """on run argv
tell application "iTerm"
repeat with w in windows
repeat with t in tabs of w
repeat with s in sessions of t
if tty of s is (item 1 of argv) then
select w
select t
select s
activate
return
end if
end repeat
end repeat
end repeat
end tell
error "not found"
end run"""
_TERMINAL_APP = """on run argv
tell application "Terminal"
repeat with w in windows
repeat with t in tabs of w
if tty of t is (item 1 of argv) then
set selected of t to true
set index of w to 1
activate
return
end if
end repeat
end repeat
end tell
error "not found"
end run"""
_ACTIVATE = "if (-not (New-Object -ComObject WScript.Shell).AppActivate($env:COCKPIT_WINDOW)) { exit 1 }"
_PLACE_VARIABLES = (
    *("TMUX", "TMUX_PANE", "ZELLIJ", "TERM_PROGRAM", "WINDOWID"),
    *("WEZTERM_PANE", "WEZTERM_UNIX_SOCKET", "KITTY_WINDOW_ID", "KITTY_LISTEN_ON"),
)


def _run(*argv: str, env: dict[str, str] | None = None) -> str | None:
    """The command's output, or None if it failed."""
    try:
        done = run(argv, Deadline(5), env=os.environ | (env or {}), keep_terminal=True)
    except Unfinished:
        return None
    return None if done.code else done.text.strip()


def _tmux(process: Process) -> bool:
    here = os.environ.get("TMUX", "").partition(",")[0]
    pane = pane_of(process, here)
    if not pane or pane.tmux("select-window", "-t", pane.id, ";", "select-pane", "-t", pane.id) is None:
        return False
    if pane.socket == here:
        pane.tmux("switch-client", "-t", pane.id)
    return pane.socket == here


def _window_commands(process: Process, place: dict[str, str], tty: str) -> Iterator[tuple[str, ...]]:
    if pane := place.get("WEZTERM_PANE"):
        yield "wezterm", "cli", "activate-pane", "--pane-id", pane
    if "KITTY_LISTEN_ON" in place and (window := place.get("KITTY_WINDOW_ID")):
        yield "kitten", "@", "--to", place["KITTY_LISTEN_ON"], "focus-window", "--match", f"id:{window}"
    if script := {"iTerm.app": _ITERM, "Apple_Terminal": _TERMINAL_APP}.get(place.get("TERM_PROGRAM", "")):
        yield "osascript", "-e", script, tty
    if (window := place.get("WINDOWID", "")).isdigit():
        yield "wmctrl", "-i", "-a", window
        yield "xdotool", "windowactivate", window
    if sys.platform == "win32" and process.name:
        yield "powershell", "-NoProfile", "-NonInteractive", "-Command", _ACTIVATE


def jump(process: Process) -> bool:
    """False when the system offers no way; the caller then names the place."""
    place: dict[str, str] = {}
    tty = ""
    if not process.pid:
        return False
    with contextlib.suppress(psutil.Error, OSError):
        running = psutil.Process(process.pid)
        place = {name: value for name, value in running.environ().items() if name in _PLACE_VARIABLES}
        if sys.platform != "win32":
            tty = running.terminal() or ""
    if process.tmux or "TMUX" in place:
        return _tmux(process)
    if "ZELLIJ" in place:
        return False
    env = place | {"COCKPIT_WINDOW": process.name}
    return any(_run(*command, env=env) is not None for command in _window_commands(process, place, tty))


def come_back() -> None:
    """Bring Cockpit's own terminal to the front again."""
    jump(Process(os.getpid(), "", Activity.IDLE, 0, "", ""))
