"""Bringing a running thread's terminal to the front. Nothing is ever typed into it."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator

import psutil

from cockpit.agents.records import Activity, Process
from cockpit.base.system.process import Deadline, Unfinished, run
from cockpit.core.launch.tmux import Pane, pane_of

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
# A window's title is that of its active tab, so Windows Terminal's tab is selected first.
ACTIVATE_ON_WINDOWS = """
Add-Type -AssemblyName UIAutomationClient, UIAutomationTypes
$ui = [Windows.Automation.AutomationElement]
$has = [Windows.Automation.PropertyCondition]
$isTerminal = $has::new($ui::ClassNameProperty, 'CASCADIA_HOSTING_WINDOW_CLASS')
$isTab = $has::new($ui::NameProperty, $env:COCKPIT_WINDOW)
foreach ($window in $ui::RootElement.FindAll('Children', $isTerminal)) {
  $tab = $window.FindFirst('Descendants', $isTab)
  if ($tab) { $tab.GetCurrentPattern([Windows.Automation.SelectionItemPattern]::Pattern).Select() }
}
if (-not (New-Object -ComObject WScript.Shell).AppActivate($env:COCKPIT_WINDOW)) { exit 1 }
"""
PLACE_VARIABLES = (
    *("TMUX", "TMUX_PANE", "ZELLIJ", "ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID", "TERM_PROGRAM", "WINDOWID"),
    *("WEZTERM_PANE", "WEZTERM_UNIX_SOCKET", "KITTY_WINDOW_ID", "KITTY_LISTEN_ON"),
)


def _run(*argv: str, env: dict[str, str] | None = None) -> str | None:
    """The command's output, or None if it failed."""
    try:
        done = run(argv, Deadline(5), env=os.environ | (env or {}), keep_terminal=True)
    except Unfinished:
        return None
    return None if done.code else done.text.strip()


def _tmux(pane: Pane) -> bool:
    if pane.tmux("select-window", "-t", pane.id, ";", "select-pane", "-t", pane.id) is None:
        return False
    is_here = pane.socket == _own_socket()
    if is_here:
        pane.tmux("switch-client", "-t", pane.id)
    return is_here


def _own_socket() -> str:
    return os.environ.get("TMUX", "").partition(",")[0]


def _zellij(process: Process, place: dict[str, str]) -> bool:
    """zellij finds a tab only by its name, which Cockpit sets to the thread's."""
    if place.get("ZELLIJ_SESSION_NAME") != os.environ.get("ZELLIJ_SESSION_NAME"):
        return False
    tabs = (_run("zellij", "action", "query-tab-names") or "").split("\n")
    return process.name in tabs and _run("zellij", "action", "go-to-tab-name", "--", process.name) is not None


def _wezterm(place: dict[str, str]) -> bool:
    """Activating a pane does not raise its window, so that is enough only in Cockpit's own window."""
    pane = place["WEZTERM_PANE"]
    if _run("wezterm", "cli", "activate-pane", "--pane-id", pane, env=place) is None:
        return False
    with contextlib.suppress(ValueError, LookupError, TypeError):
        panes = json.loads(_run("wezterm", "cli", "list", "--format", "json", env=place) or "")
        windows = {str(listed["pane_id"]): listed["window_id"] for listed in panes}
        return bool(windows[pane] == windows[os.environ["WEZTERM_PANE"]])
    return False


def _titled_window(process: Process) -> str:
    """The X11 window whose active tab bears the thread's name, for a terminal that sets no WINDOWID."""
    with contextlib.suppress(psutil.Error):
        family = {str(parent.pid) for parent in psutil.Process(process.pid).parents()}
        if process.name:
            for line in (_run("wmctrl", "-lp") or "").splitlines():
                window, _, pid, *rest = line.split(None, 4)
                if pid in family and rest[-1].endswith(process.name):
                    return window
    return ""


def _window_commands(process: Process, place: dict[str, str]) -> Iterator[tuple[str, ...]]:
    if "KITTY_LISTEN_ON" in place and (window := place.get("KITTY_WINDOW_ID")):
        yield "kitty", "@", "--to", place["KITTY_LISTEN_ON"], "focus-window", "--match", f"id:{window}"
    if script := {"iTerm.app": _ITERM, "Apple_Terminal": _TERMINAL_APP}.get(place.get("TERM_PROGRAM", "")):
        # Not psutil, which lists the terminals once and never sees a later tab.
        yield "osascript", "-e", script, f"/dev/{_run('ps', '-o', 'tty=', '-p', str(process.pid))}"
    if window := place.get("WINDOWID") or _titled_window(process):
        yield "wmctrl", "-i", "-a", window
        yield "xdotool", "windowactivate", window
    if sys.platform == "win32" and process.name:
        yield "powershell", "-NoProfile", "-NonInteractive", "-Command", ACTIVATE_ON_WINDOWS


def jump(process: Process) -> bool:
    """Bring the thread's terminal to the front. If the system offers no way, return False."""
    place: dict[str, str] = {}
    if not process.pid:
        return False
    with contextlib.suppress(psutil.Error, OSError):
        variables = psutil.Process(process.pid).environ()
        place = {name: value for name, value in variables.items() if name in PLACE_VARIABLES}
    if process.tmux or "TMUX" in place:
        pane = pane_of(process, _own_socket())
        return pane is not None and _tmux(pane)
    if "ZELLIJ" in place:
        return _zellij(process, place)
    if "WEZTERM_PANE" in place and _wezterm(place):
        return True
    env = place | {"COCKPIT_WINDOW": process.name}
    return any(_run(*command, env=env) is not None for command in _window_commands(process, place))


def come_back() -> None:
    """Bring Cockpit's own terminal to the front again."""
    jump(Process(os.getpid(), "", Activity.IDLE, 0, "", ""))
