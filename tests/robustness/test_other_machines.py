"""What Windows, WSL and macOS do otherwise, run with their own shells wherever those run on Linux."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time

import psutil
import pytest

from cockpit.agents.claude import settings_edit
from cockpit.agents.claude.live import is_alive
from cockpit.agents.claude.markers import chained_command
from cockpit.agents.records import Process
from cockpit.base.system.boot import boot_id, has_restarted
from cockpit.base.system.programs import shell_line
from cockpit.core.launch import jump, terminals
from cockpit.hooks.guard import guard
from support.shared import need_program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="stands in for other systems on Linux")
ECHO = "import json, os, sys; print(json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)]))"


def in_shell(shell, line, **env):
    flags = ["-NoProfile", "-NonInteractive", "-Command"] if shell == "pwsh" else ["-c"]
    env = os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"} | env
    done = subprocess.run([need_program(shell), *flags, line], capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout


def script(path, code):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable}\n{code}\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize("shell", ["pwsh", "bash"])
@pytest.mark.parametrize("own", [None, "node C:/line.js $x", """jq -r '.a' "b c" 100%"""])
def test_the_windows_status_line_runs_in_either_shell(tmp_path, monkeypatch, shell, own):
    hook = script(tmp_path / "José O'Brien (R&D) ’$x" / "cockpit-hook", ECHO)
    monkeypatch.setattr(settings_edit, "hook_command", lambda: [hook])
    line = settings_edit.status_command(own, windows=True)
    arguments = json.loads(in_shell(shell, line))[0]
    assert (arguments[0], chained_command(arguments)) == ("statusline", own)
    assert chained_command(shlex.split(line)) == own


def test_a_copied_line_runs_in_powershell(tmp_path):
    folder = tmp_path / "it’s [a] $b"
    line = shell_line(
        [script(folder / "claude", ECHO), "it's $x"], {"A": "b; c"}, str(folder), powershell=True
    )
    arguments, cwd, env = json.loads(in_shell("pwsh", line))
    assert (arguments, cwd, env["A"]) == (["it's $x"], str(folder), "b; c")


def test_the_windows_task_is_hidden_keeps_its_settings_and_runs_the_jobs(project):
    project.configure(
        f"[jobs.figures]\ncron = '* * * * *'\ncommand = {json.dumps([sys.executable, '-c', 'print(1)'])}"
    )
    names = (
        "Register-ScheduledTask",
        *(f"New-ScheduledTask{part}" for part in ("Action", "Trigger", "SettingsSet")),
    )
    stand_ins = "".join(f"function {name} {{ $args | ForEach-Object {{ $_ }} }}; " for name in names)
    entry = project.json("jobs", "schedule", "--system", "windows")["entry"]
    given = in_shell("pwsh", stand_ins + entry).splitlines()
    assert {"conhost.exe", "-DontStopIfGoingOnBatteries"} <= set(given)
    *start, line = shlex.split(given[given.index("-Argument") + 1])
    assert start == ["--headless", "powershell.exe", "-NoProfile", "-Command"]
    in_shell("pwsh", line, COCKPIT_HOME="")
    assert project.json("jobs", "log")["runs"][0]["status"] == "ok"


def test_the_script_that_selects_a_windows_tab_parses():
    parser = "[Management.Automation.Language.Parser]"
    check = f"$e = $null; $null = {parser}::ParseInput($env:TEXT, [ref]$null, [ref]$e)"
    assert in_shell("pwsh", f"{check}; $e.Count", TEXT=jump.ACTIVATE_ON_WINDOWS).strip() == "0"


def test_crons_line_is_short_enough_whatever_the_path(project, monkeypatch):
    monkeypatch.setenv("PATH", os.environ["PATH"] + ":/mnt/c/Program Files/Some Tool/bin" * 40)
    monkeypatch.setenv("GSTACK_HOME", "/g")
    monkeypatch.setenv("HTTPS_PROXY", "http://me:secret@127.0.0.1:1")
    line = project.json("jobs", "schedule", "--system", "cron")["entry"]
    assert len(line) <= 998
    assert ("GSTACK_HOME=/g" in line, "secret" in line) == (True, False)
    assert os.path.dirname(shutil.which("git")) in line


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        (r'cockpit bank 32 --entry "C:\Users\John Smith\d.md"', True),
        (r"cockpit bank 32 --entry C:\x\d.md", True),
        ("cockpit bank-diff --skill", True),
        ('cockpit bank 32 --entry "a”; rm x; “b"', False),
        ("cockpit bank 32 --entry 'a’; rm x; ‘b'", False),
        ('cockpit bank 32 --entry "$(rm x)"', False),
        ("cockpit bank 32 (rm x)", False),
        ("cockpit bank 32; rm x", False),
    ],
)
def test_the_guard_reads_powershell(command, allowed):
    assert (
        guard(json.dumps({"tool_name": "PowerShell", "tool_input": {"command": command}}).encode()) == {}
    ) is allowed


@pytest.mark.parametrize(
    ("shell", "file", "line"),
    [
        ("bash", ".bash_profile", "export MINE=1"),
        ("zsh", ".zshrc", "export MINE=1"),
        ("fish", ".config/fish/config.fish", "set -x MINE 1"),
        ("tcsh", ".tcshrc", "setenv MINE 1"),
    ],
)
def test_a_tab_gets_the_variables_of_any_login_shell(project, monkeypatch, shell, file, line):
    monkeypatch.setenv("SHELL", need_program(shell))
    (project.home / file).parent.mkdir(parents=True, exist_ok=True)
    (project.home / file).write_text(line + "\n")
    argv = terminals.in_login_shell([sys.executable, "-c", ECHO, "-m", "a b's $x!"])
    done = subprocess.run(argv, capture_output=True, text=True, input="", start_new_session=True)
    arguments, _, env = json.loads(done.stdout.splitlines()[-1])
    assert (arguments, env["MINE"]) == (["-m", "a b's $x!"], "1")


def test_sleep_moves_the_boot_time_but_ends_no_thread(monkeypatch):
    started = time.time()
    with open("/proc/self/stat") as stat:
        ticks = stat.read().rpartition(")")[2].split()[19]
    assert is_alive(os.getpid(), started)
    monkeypatch.setattr(psutil, "boot_time", lambda: started + 3600)
    monkeypatch.setattr(psutil.Process, "create_time", lambda _: started + 3600)
    assert [is_alive(os.getpid(), started, given) for given in (ticks, "", "1")] == [True, True, False]
    assert [has_restarted(started, boot) for boot in (boot_id(), "another", "")] == [False, True, True]


def test_a_tab_opened_after_the_first_jump_is_found_on_macos(tmp_path, monkeypatch):
    import pty

    script(
        tmp_path / "bin/osascript", f"import sys; open({str(tmp_path / 'asked')!r}, 'w').write(sys.argv[-1])"
    )
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    terminals_made = []
    for _ in range(2):
        terminals_made += pty.openpty()
        name = os.ttyname(terminals_made[-1])
        code = f"import sys; open({name!r}, 'r+b', 0); print(flush=True); sys.stdin.read()"
        env = os.environ | {"TERM_PROGRAM": "iTerm.app"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", code], env=env, start_new_session=True, **pipes) as tab:
            tab.stdout.readline()
            assert jump.jump(Process(tab.pid, ""))
        assert (tmp_path / "asked").read_text() == name
    for descriptor in terminals_made:
        os.close(descriptor)


@pytest.mark.parametrize(("window", "reached"), [(0, True), (1, False)])
def test_a_wezterm_pane_in_another_window_is_not_called_reached(tmp_path, monkeypatch, window, reached):
    panes = [{"pane_id": 1, "window_id": 0}, {"pane_id": 2, "window_id": window}]
    script(tmp_path / "bin/wezterm", f"print({json.dumps(panes)!r})")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("WEZTERM_PANE", "1")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        ["sh", "-c", "echo; read _"], env=os.environ | {"WEZTERM_PANE": "2"}, **pipes
    ) as tab:
        tab.stdout.readline()
        assert jump.jump(Process(tab.pid, "")) is reached


def test_doctor_fails_a_claude_that_is_too_old(project, tmp_path):
    old = script(tmp_path / "old", "print('2.1.138 (Claude Code)')")
    project.configure(f"[launch]\nclaude = [{json.dumps(old)}]")
    assert "needs 2.1.169 or later" in project.run("doctor", code=1).stdout


def test_install_keeps_its_settings_out_of_git(project):
    project.git("init", "-q")
    before = project.read(".git/info/exclude")
    project.run("install", "--yes")
    assert (
        "settings.local.json"
        not in subprocess.run(
            ["git", "status", "-uall"], cwd=project.root, capture_output=True, text=True
        ).stdout
    )
    project.run("uninstall", "--yes")
    assert project.read(".git/info/exclude") == before


@pytest.mark.parametrize(
    "words", ["status --json", "brief", "calibration export", "bank 32 --note x", "--help"]
)
def test_output_to_a_full_disk_gives_one_line(project, monkeypatch, words):
    project.session()
    monkeypatch.delenv("COCKPIT_TRACEBACK")
    with open("/dev/full", "w") as full:
        argv = [sys.executable, "-m", "cockpit", *words.split()]
        done = subprocess.run(argv, cwd=project.root, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n"), "No space left" in done.stderr) == (1, 1, True)
