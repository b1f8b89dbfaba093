"""Opening a thread of the real `claude` in real terminals, and bringing it to the front again."""

import json
import os
import subprocess
import sys

import psutil
import pytest

from support.desktop import Desktop
from support.lab import skill_scene
from support.shared import need_program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs X11 and a private tmux")
JUMP = """
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.launch.jump import jump
from cockpit.core.sessions.survey import Survey
(process,) = Survey(open_workspace()).threads.live.values()
print(jump(process))
"""


def resume_in(terminal, lab, env):
    """Returns the variables of the thread, once it has answered."""
    lab.project.session()
    lab.project.configure(f'terminal = "{terminal}"')
    done = subprocess.run(
        ["cockpit", "launch", "resume", "32"],
        env=env,
        cwd=lab.project.root,
        input="",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    lab.until(lab.api.conversations, "the thread's first request")
    (thread,) = lab.until(lab.threads, "the thread")
    assert (thread["cwd"], thread["name"][:2]) == (str(lab.project.root), "32")
    return psutil.Process(thread["pid"]).environ()


def jumps(lab, env):
    done = subprocess.run(
        [sys.executable, "-c", JUMP], env=env, cwd=lab.project.root, capture_output=True, text=True
    )
    assert done.stdout.strip() == "True", done.stderr


@pytest.mark.parametrize("terminal", ["xterm", "kitty", "alacritty", "gnome-terminal", "xfce4-terminal"])
def test_a_window_opens_and_comes_back_to_the_front(lab, terminal):
    need_program(terminal)
    with Desktop(lab) as desktop:
        # As if Cockpit ran in tmux, in another window.
        desktop.env |= {"TMUX": "/nowhere,1,0", "TMUX_PANE": "%0", "WINDOWID": "1"}
        assert "TMUX" not in resume_in(terminal, lab, desktop.env)
        window = lab.until(desktop.in_front, "the thread's window")
        desktop.cover()
        jumps(lab, desktop.env)
        lab.until(lambda: desktop.in_front() == window, "the thread's window in front")


def test_a_kitty_tab_has_the_shells_variables_and_comes_back(lab):
    need_program("kitty")
    (lab.project.home / ".bash_profile").write_text("export FROM_THE_SHELL=1\n")
    with Desktop(lab) as desktop:
        address = f"unix:{lab.short}/kitty"
        desktop.start("kitty", "-o", "allow_remote_control=yes", "--listen-on", address, "sleep", "600")
        desktop.env["KITTY_LISTEN_ON"] = address
        lab.until(lambda: desktop.run("kitty", "@", "ls").stdout, "kitty")

        def active_tab():
            (window,) = json.loads(desktop.run("kitty", "@", "ls").stdout)
            return [tab["title"][:2] for tab in window["tabs"] if tab["is_focused"]]

        assert resume_in("kitty-tab", lab, desktop.env)["FROM_THE_SHELL"] == "1"
        desktop.run("kitty", "@", "focus-tab", "--match", "index:0")
        lab.until(lambda: active_tab() != ["32"], "the first tab")
        jumps(lab, desktop.env)
        lab.until(lambda: active_tab() == ["32"], "the thread's tab")


def test_a_zellij_tab_opens_and_comes_back(lab):
    os.symlink(need_program("zellij"), lab.project.home / "bin/zellij")
    settings = lab.project.home / "zellij.kdl"
    settings.write_text("show_startup_tips false\nshow_release_notes false\nsession_serialization false\n")
    own = {"ZELLIJ_SOCKET_DIR": lab.short, "ZELLIJ_CONFIG_FILE": str(settings), "TMPDIR": lab.short}
    env = lab.env | own | {"ZELLIJ": "0", "ZELLIJ_SESSION_NAME": "lab"}
    pane = lab.open(
        "-u", "TMUX", "-u", "TMUX_PANE", *map("=".join, own.items()), "zellij", "--session", "lab"
    )
    try:
        lab.sees(pane, "Tab #1")
        resume_in("zellij", lab, env)
        lab.sees(pane, r"(?s)Tab #1.*32 .*Understood")
        subprocess.run(["zellij", "action", "go-to-tab", "1"], env=env, check=True)
        lab.until(lambda: "Understood" not in lab.screen(pane), "the first tab")
        jumps(lab, env)
        lab.sees(pane, "Understood")
    finally:
        subprocess.run(["zellij", "kill-session", "lab"], env=env)


def test_a_fork_banks_through_the_powershell_tool(lab):
    wrapper = lab.project.home / "bin/pwsh"
    wrapper.write_text(f'#!/bin/sh\nexec "{need_program("pwsh")}" "$@"\n')
    wrapper.chmod(0o755)
    for name in ("CLAUDE_CODE_USE_POWERSHELL_TOOL", "POWERSHELL_TELEMETRY_OPTOUT"):
        lab.tmux("set-environment", "-g", name, "1")
    lab.api.scenes["Do not clear, compact, commit"] = skill_scene("bank", "PowerShell")
    path = lab.project.session()
    lab.open("cockpit", "resume", "32")
    thread = lab.until(lab.threads, "the thread")[0]
    lab.sees(thread["pane"], "Understood")
    lab.open("cockpit", "launch", "bank", "32", "--yes")
    lab.until(lambda: "Bids capped at 40p" in path.read_text(), "the entry")
