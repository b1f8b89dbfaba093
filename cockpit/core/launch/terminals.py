"""Opening a command in a new terminal window or tab."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from cockpit.agents.claude.markers import without_markers
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.process import decode_output
from cockpit.base.system.programs import find_program, runnable
from cockpit.base.workspace.config import Config
from cockpit.core.launch.jump import PLACE_VARIABLES, come_back

_ITERM = """on run argv
tell application "iTerm"
if (count of windows) is 0 then
create window with default profile command (item 1 of argv)
else
tell current window to create tab with default profile command (item 1 of argv)
end if
activate
end tell
end run"""
_TERMINAL_APP = """on run argv
tell application "Terminal"
do script (item 1 of argv)
activate
end tell
end run"""
_WT_TAB = ("new-tab", "--title", "{title}", "--suppressApplicationTitle", "{command}")

# The command finds its own folder and environment, so a preset has only to start it.
PRESETS: dict[str, tuple[str, ...]] = {
    "tmux": ("tmux", "new-window", "-n", "{title}", "--", "{command}"),
    "zellij": ("zellij", "action", "new-tab", "--name", "{title}", "--layout", "{layout}"),
    "wezterm": ("wezterm", "cli", "spawn", "--", "{login_command}"),
    "kitty-tab": ("kitty", "@", "launch", "--type=tab", "--tab-title={title}", "{login_command}"),
    "kitty": ("kitty", "--title", "{title}", "{command}"),
    "windows-terminal": ("wt", "-w", "0", *_WT_TAB),
    "windows-terminal-window": ("wt", "-w", "new", *_WT_TAB),
    "windows-console": ("{command}",),
    "iterm2": ("osascript", "-e", _ITERM, "{login_shell}"),
    "terminal-app": ("osascript", "-e", _TERMINAL_APP, "exec {command}"),
    "gnome-terminal": ("gnome-terminal", "--tab", "--title={title}", "--", "{command}"),
    "gnome-terminal-window": ("gnome-terminal", "--window", "--title={title}", "--", "{command}"),
    "ptyxis": ("ptyxis", "--tab", "--title={title}", "--", "{command}"),
    "konsole": ("konsole", "-p", "tabtitle={title}", "-e", "{command}"),
    "xfce4-terminal": ("xfce4-terminal", "--title={title}", "-x", "{command}"),
    "alacritty": ("alacritty", "--title", "{title}", "-e", "{command}"),
    "ghostty": ("ghostty", "--title={title}", "-e", "{command}"),
    "ghostty-mac": ("open", "-na", "Ghostty.app", "--args", "--title={title}", "-e", "{login_command}"),
    "foot": ("foot", "--title={title}", "{command}"),
    "xterm": ("xterm", "-T", "{title}", "-e", "{command}"),
}
# The word that opens a tab, and the flag after it that leaves the focus where it is.
_BEHIND = {"tmux": ("new-window", "-d"), "kitty-tab": ("launch", "--keep-focus")}
_QUICK_FAILURE = 1
IN_PLACE = "none"
BACKGROUND = "background"
_MULTIPLEXERS = (("TMUX", "tmux"), ("ZELLIJ", "zellij"))
_SIGNS = (
    ("WEZTERM_PANE", "wezterm"),
    ("KITTY_LISTEN_ON", "kitty-tab"),
    ("KITTY_WINDOW_ID", "kitty"),
    ("GNOME_TERMINAL_SCREEN", "gnome-terminal"),
    ("PTYXIS_VERSION", "ptyxis"),
    ("KONSOLE_VERSION", "konsole"),
    ("ALACRITTY_WINDOW_ID", "alacritty"),
)
_MAC = {"iTerm.app": "iterm2", "ghostty": "ghostty-mac"}
_ZELLIJ_LAYOUT = """layout {{
    pane size=1 borderless=true {{ plugin location="zellij:tab-bar"; }}
    pane command={program} close_on_exit=true focus=true {{ args {arguments}; }}
    pane size=1 borderless=true {{ plugin location="zellij:status-bar"; }}
}}
"""
_LINUX = (
    "gnome-terminal",
    "ptyxis",
    "konsole",
    "xfce4-terminal",
    "kitty",
    "alacritty",
    "ghostty",
    "foot",
    "xterm",
)


class NoTerminal(CockpitError):
    """A terminal did not open."""


def _candidates(env: Mapping[str, str], system: str) -> list[str]:
    names = [name for variable, name in _MULTIPLEXERS if variable in env]
    if "SSH_CONNECTION" in env:
        return names
    names += [name for variable, name in _SIGNS if variable in env]
    if system == "win32":
        return [*names, *(["windows-terminal"] if "WT_SESSION" in env else []), "windows-console"]
    if system == "darwin":
        return [*names, _MAC.get(env.get("TERM_PROGRAM", ""), "terminal-app")]
    if not (env.get("DISPLAY") or env.get("WAYLAND_DISPLAY")):
        return names
    current = [
        name
        for name in _LINUX
        if name == env.get("TERM_PROGRAM") or name in env.get("TERM", "").split("-")[-1:]
    ]
    return [*names, *current, *(name for name in _LINUX if name != "foot" or "WAYLAND_DISPLAY" in env)]


def choose_terminal(config: Config, env: Mapping[str, str] = os.environ, system: str = sys.platform) -> str:
    """A preset's name, "custom", or IN_PLACE when there is no way to open another terminal."""
    if config.terminal_command:
        if not any("{command}" in word for word in config.terminal_command):
            raise CockpitError("launch.terminal_command must contain {command}.")
        return "custom"
    if config.terminal in ("auto", BACKGROUND):
        usable = (
            n for n in _candidates(env, system) if n == "windows-console" or find_program(PRESETS[n][0])
        )
        return next(usable, IN_PLACE)
    if config.terminal not in (*PRESETS, IN_PLACE):
        raise CockpitError(
            f"launch.terminal must be auto, {BACKGROUND}, {IN_PLACE} or one of: {', '.join(PRESETS)}."
        )
    return config.terminal


def prefers_background(config: Config) -> bool:
    """This tells whether every thread is to run with no terminal, by choice or for want of one."""
    if config.terminal == BACKGROUND:
        return True
    return config.terminal == "auto" and choose_terminal(config) == IN_PLACE


def in_login_shell(command: Sequence[str]) -> list[str]:
    """Wrap a command in the user's shell, for terminals that would run it without the variables that shell
    sets.
    """
    shell = os.environ.get("SHELL", "")
    if sys.platform == "win32":
        return list(command)
    if os.path.basename(shell) == "fish":
        return [shell, "-lic", "exec $argv", *command]
    if os.path.basename(shell) in ("csh", "tcsh"):
        return [shell, "-ic", "exec $argv:q", *command]
    is_posix = os.path.basename(shell) in ("bash", "zsh", "ksh", "dash", "sh")
    return [shell if is_posix else "/bin/sh", "-lic", 'exec "$0" "$@"', *command]


def terminal_argv(name: str, config: Config, title: str, cwd: Path, command: Sequence[str]) -> list[str]:
    line = subprocess.list2cmdline(command) if sys.platform == "win32" else shlex.join(command)
    login_shell = shlex.join(in_login_shell(command))
    argv: list[str] = []
    for word in config.terminal_command if name == "custom" else PRESETS[name]:
        if word in ("{command}", "{login_command}"):
            argv += command if word == "{command}" else in_login_shell(command)
            continue
        # A word that holds the command among other text is a shell line, so the rest must be quoted too.
        quote = shlex.quote if "{command}" in word else str
        values = {"title": quote(title), "cwd": quote(str(cwd)), "command": line, "login_shell": login_shell}
        for key, value in values.items():
            word = word.replace(f"{{{key}}}", value)
        argv.append(word)
    # Windows Terminal splits its command line at every semicolon, even inside quotes.
    return [word.replace(";", r"\;") for word in argv] if name.startswith("windows-terminal") else argv


def open_terminal(
    name: str, config: Config, title: str, cwd: Path, command: Sequence[str], *, behind: bool = False
) -> None:
    """Run a command in a new terminal. With `behind`, the user keeps the focus, or gets it back if the
    terminal has no flag for that.
    """
    argv = terminal_argv(name, config, title, cwd, command)
    if behind and name in _BEHIND:
        word, flag = _BEHIND[name]
        argv.insert(argv.index(word) + 1, flag)
    with tempfile.TemporaryDirectory() as folder:
        if name == "zellij":
            # Only a layout can give a new tab its command.
            program, *arguments = (json.dumps(word, ensure_ascii=False) for word in command)
            argv[-1] = os.path.join(folder, "tab.kdl")
            Path(argv[-1]).write_text(
                _ZELLIJ_LAYOUT.format(program=program, arguments=" ".join(arguments)), "utf-8"
            )
        _start(name, argv, cwd)
    if behind and name not in _BEHIND:
        come_back()


def _start(name: str, words: list[str], cwd: Path) -> None:
    argv, env = runnable(words), without_markers(os.environ)
    # A new window that inherited Cockpit's place would be looked for there.
    if name not in ("tmux", "zellij", "wezterm", "kitty-tab", "custom"):
        env = {key: value for key, value in env.items() if key not in PLACE_VARIABLES}
    try:
        if sys.platform == "win32" and name == "windows-console":
            subprocess.Popen(argv, cwd=cwd, env=env, creationflags=subprocess.CREATE_NEW_CONSOLE)
            return
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            # Some return at once and some stay for the window's life; only a quick failure is news.
            if process.wait(timeout=_QUICK_FAILURE):
                output.seek(0)
                cause = decode_output(output.read(500)).strip() or f"exit {process.returncode}"
                raise NoTerminal(f"The {name} terminal did not open: {cause}")
    except subprocess.TimeoutExpired:
        return
    except OSError as error:
        raise NoTerminal(f"The {name} terminal did not open: {error}") from error
