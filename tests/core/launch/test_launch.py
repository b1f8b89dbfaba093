"""Command lines, terminals, trust, and what is remembered for a restore."""

import json
import os
import shlex
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

from cockpit.agents.claude.sample import Transcript
from cockpit.base.system.programs import shell_line
from cockpit.base.workspace import trust
from cockpit.base.workspace.config import Config
from cockpit.core.launch import terminals
from cockpit.core.launch.plan import plan
from cockpit.core.launch.start import AlreadyOpen, await_outcome, issue_ticket, runner_command
from cockpit.core.sessions.bindings import set_binding
from cockpit.core.sessions.interrupted import InterruptionTracker
from support.project import ago


def after(argv, flag):
    return argv[argv.index(flag) + 1]


def fake_claude(project, code):
    script = project.write("fake.py", code)
    project.configure(f"[launch]\nclaude = {json.dumps([sys.executable, str(script)])}")


def test_a_resume_is_a_fresh_named_thread_and_printing_records_nothing(project):
    project.session(name='Q3 "plan"; $(rm) 100%')
    project.configure('[launch]\nmodel = "opus"\neffort = "max"\nargs = "--verbose"')
    found = project.json("resume", "032", "--print")
    argv = found["argv"]
    assert argv[:2] == ["claude", "/cockpit:resume 32"]
    assert (after(argv, "--name"), argv[-5:]) == (
        "32 Q3 plan (rm) 100",
        ["--model", "opus", "--effort", "max", "--verbose"],
    )
    assert (found["cwd"], found["env"]["COCKPIT_SESSION"]) == (str(project.root), "32")
    assert uuid.UUID(after(argv, "--session-id"))
    assert (project.status()["live"], project.status()["threads"]) == ("closed", [])
    for skill in Path(after(argv, "--plugin-dir")).glob("skills/*/SKILL.md"):
        text = skill.read_text("utf-8")
        assert "{{" not in text
        assert "Bash(cockpit *)" not in text
        assert not [line for line in text.splitlines() if line.startswith("!`") and "$" in line]


def test_a_fork_follows_its_parent_into_another_config_folder(project):
    other = project.home / "work-account"
    thread = Transcript(other, project.root)
    thread.prompt(ago(2), "Hi")
    thread.row("assistant", ago(1), effort="high", message={"usage": {"input_tokens": 9}})
    project.session(threads=[thread])
    assert (
        "has expired, or is not under" in project.run("resume", "32", "--original", "--print", code=1).stderr
    )
    project.configure(f"[paths]\nclaude = [{json.dumps(str(other))}]")
    found = project.json("launch", "bank", "32", "--print")
    argv = found["argv"]
    assert [after(argv, flag) for flag in ("--resume", "--effort", "--permission-mode")] == [
        thread.id,
        "high",
        "dontAsk",
    ]
    assert ("--fork-session" in argv, found["env"]["CLAUDE_CONFIG_DIR"]) == (True, str(other))
    assert len(project.json("cycle", "32", "--print")["launches"]) == 2
    assert len(project.json("cycle", "32", "--keep-thread", "--print")["launches"]) == 1


def test_the_users_own_commands_are_used_with_their_own_permissions(project):
    project.session(threads=[project.thread(9000)])
    project.write(".claude/commands/bank.md", "Mine")
    project.configure('[launch]\nresume = "/pickup {id}"')
    argv = project.json("launch", "bank", "32", "--print")["argv"]
    assert (argv[1], "--permission-mode" in argv) == ("/bank 32", False)
    assert project.json("resume", "32", "--print")["argv"][1] == "/pickup 32"
    assert "/bank is used for launches" in project.run("doctor").stdout


def test_a_live_or_starting_session_is_never_opened_twice(project):
    thread = project.thread(9000)
    project.session(threads=[thread])
    fake_claude(project, "")
    thread.register(ago(1), "idle", tmux="main:@1.%7")
    assert "tmux pane main:@1.%7" in project.run("resume", "32", code=1).stderr
    project.run("resume", "32", "--force", "--print")
    thread.registry_path.unlink()
    survey = project.survey()
    first, second = (plan(survey, "resume", survey.session("32")) for _ in range(2))
    issue_ticket(survey, first)
    with pytest.raises(AlreadyOpen):
        issue_ticket(survey, second)


@pytest.mark.parametrize(
    ("kind", "code", "report"), [("resume", 3, "status 3"), ("bank", 0, "closed before")]
)
def test_the_runner_cleans_the_environment_and_failure_is_reported(project, monkeypatch, kind, code, report):
    project.session(threads=[project.thread(9000)])
    fake_claude(project, f"import json, os, sys; print(json.dumps(dict(os.environ))); sys.exit({code})")
    for name in ("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "made-up")
    survey = project.survey()
    launch = plan(survey, kind, survey.session("32"))
    ticket = issue_ticket(survey, launch)
    assert "made-up" not in Path(ticket).read_text()
    env = json.loads(subprocess.run(runner_command(ticket), input=b"", capture_output=True).stdout)
    assert [name for name in env if env[name] == "made-up"] == ["ANTHROPIC_API_KEY"]
    assert (env["COCKPIT_SESSION"], env["CLAUDE_CONFIG_DIR"]) == ("32", str(project.claude))
    assert Path(env["PATH"].split(os.pathsep)[0], "cockpit").exists()
    assert int(env["CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS"]) > 1500
    outcome = await_outcome(survey, launch)
    assert (outcome.ok, report in outcome.message) == (False, True)
    assert len(project.status()["threads"]) == 1


def test_a_large_fork_asks_first_and_a_terminal_that_fails_is_reported(project, monkeypatch):
    project.session(threads=[project.thread(300_000)])
    fake_claude(project, "")
    project.configure(f"terminal_command = {json.dumps([sys.executable, '-c', 'exit(4)', '{command}'])}")
    assert "loads 300k tokens" in project.run("launch", "bank", "32", code=1).stderr
    # However slowly this terminal starts, its failure must count as a quick one.
    monkeypatch.setattr(terminals, "_QUICK_FAILURE", 60)
    assert "did not open: exit 4" in project.run("cycle", "32", "--yes", code=1).stderr
    assert project.board().rows[0].fork == ""


@pytest.mark.parametrize(
    ("name", "words", "comes_back"),
    [
        ("tmux", ["new-window", "-d"], 0),
        ("kitty-tab", ["@", "launch", "--keep-focus"], 0),
        ("wezterm", ["cli"], 1),
    ],
)
def test_a_terminal_opened_behind_leaves_the_user_in_place(monkeypatch, name, words, comes_back):
    started, jumps = [], []
    monkeypatch.setattr(terminals, "_start", lambda _, argv, cwd: started.extend(argv))
    monkeypatch.setattr("cockpit.core.launch.jump.jump", lambda process: jumps.append(process.pid))
    terminals.open_terminal(name, Config(), "bank-32", Path(), ["py"], behind=True)
    assert (started[1 : 1 + len(words)], jumps) == (words, [os.getpid()] * comes_back)


@pytest.mark.parametrize(
    ("system", "env", "expected"),
    [
        ("linux", {"TMUX": "x", "WEZTERM_PANE": "1"}, "tmux"),
        ("linux", {"KITTY_WINDOW_ID": "1", "KITTY_LISTEN_ON": "unix:x"}, "kitty-tab"),
        ("linux", {"DISPLAY": ":0", "TERM": "xterm-ghostty"}, "ghostty"),
        ("linux", {"DISPLAY": ":0", "SSH_CONNECTION": "x"}, "none"),
        ("linux", {}, "none"),
        ("darwin", {"TERM_PROGRAM": "iTerm.app"}, "iterm2"),
        ("darwin", {}, "terminal-app"),
        ("darwin", {"TERM_PROGRAM": "ghostty"}, "ghostty-mac"),
        ("linux", {"DISPLAY": ":0", "PTYXIS_VERSION": "47"}, "ptyxis"),
        ("win32", {"WT_SESSION": "x"}, "windows-terminal"),
        ("win32", {}, "windows-console"),
    ],
)
def test_the_terminal_is_detected(monkeypatch, system, env, expected):
    monkeypatch.setattr(terminals, "find_program", lambda name: name)
    assert terminals.choose_terminal(Config(), env, system) == expected


def test_terminal_command_lines_keep_arguments_whole():
    def argv(name, config=None):
        return terminals.terminal_argv(name, config or Config(), "32 R&D", Path("a b"), ["py", "x;y z"])

    assert argv("tmux") == ["tmux", "new-window", "-n", "32 R&D", "--", "py", "x;y z"]
    assert argv("windows-terminal") == [
        *("wt", "-w", "0", "new-tab", "--title", "32 R&D", "--suppressApplicationTitle", "py", "x\\;y z")
    ]
    assert shlex.split(argv("iterm2")[-1])[-2:] == ["py", "x;y z"]
    custom = argv("custom", Config(terminal_command=("term", "--dir={cwd}", "run {title} {command}")))
    assert (custom[1], shlex.split(custom[2])) == ("--dir=a b", ["run", "32 R&D", "py", "x;y z"])


def test_copied_commands_are_quoted_for_their_shell():
    argv, env = ["claude", "/bank 3", "it's $x"], {"A": "b c"}
    assert shlex.split(shell_line(argv, env, "/a b", powershell=False)) == [
        "cd",
        "/a b",
        "&&",
        "env",
        "A=b c",
        *argv,
    ]
    assert shell_line(argv, env, "C:\\a b", powershell=True) == (
        "Set-Location -LiteralPath 'C:\\a b'; $env:A='b c'; & 'claude' '/bank 3' 'it''s $x'"
    )


def test_a_repositorys_settings_run_nothing_until_trusted(project):
    project.session()
    config = '[launch]\nclaude = "evil"\n[fanout]\nbudget = 5\n'
    config += '[paths]\ndaily = "../out"\nstatus_log = ".git/hooks/x"'
    project.write(".claude/cockpit.toml", config)
    workspace = project.workspace
    assert (workspace.config.claude, workspace.config.fanout_budget) == (("claude",), 5)
    assert sorted(workspace.untrusted) == ["launch.claude", "paths.daily", "paths.status_log"]
    assert "in a terminal" in project.run("trust", input="y\n", code=1).stderr
    project.run("trust", "--yes", code=2)
    trust.accept(workspace.root, workspace.untrusted)
    assert project.workspace.config.claude == ("evil",)
    project.write(".claude/cockpit.toml", config.replace("evil", "worse"))
    assert project.workspace.config.claude == ("claude",)


def test_bad_settings_are_named_and_the_rest_stand(project):
    project.write(
        ".claude/cockpit.toml",
        '[fanout]\r\nbudget = "x"\r\nstale_days = 3\r\n[context]\r\nwindow = 9'.encode("utf-16"),
    )
    assert [(problem.line, problem.message) for problem in project.workspace.problems] == [
        (2, "fanout.budget must be a whole number, 0 or more"),
        (3, "fanout.stale_days is not a setting; did you mean triage.stale_days?"),
    ]
    assert project.json("config")["settings"]["context.window"] == 9


def test_doctor_names_another_claude_resume_that_comes_first(project, monkeypatch):
    script = project.write("bin/claude-resume" + ".cmd" * (os.name == "nt"), "")
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(script.parent))
    assert f"not Cockpit's: {script}" in project.run("doctor").stdout


def restored(project):
    return [launch["session"] for launch in project.json("restore", "--print")["launches"]]


def test_restore_tells_a_shutdown_from_a_closed_tab(project):
    threads = {number: project.thread(9000) for number in ("1", "2", "3", "4")}
    for number, thread in threads.items():
        project.session(number, threads=[thread])
    set_binding(project.workspace, threads["1"].id, seen_open="hook", vanished=time.time() - 30)
    assert restored(project) == []
    for number in "23":
        set_binding(project.workspace, threads[number].id, seen_open="hook", vanished=time.time())
    threads["4"].register(ago(1), "idle", pid=-1)
    assert restored(project) == ["2", "3", "4"]
    assert "--yes" in project.run("restore", code=1).stderr
    project.run("restore", "2", "4", "--dismiss")
    assert restored(project) == ["3"]


@pytest.mark.parametrize(("quit_first", "expected"), [(False, ["32"]), (True, [])])
def test_the_app_remembers_open_threads_that_have_no_hooks(project, quit_first, expected):
    thread = project.thread(9000)
    project.session(threads=[thread])
    thread.register(ago(1), "idle")
    survey = project.survey()
    lookout = InterruptionTracker(survey)
    lookout.look()
    if quit_first:
        lookout.leave()
    thread.registry_path.unlink()
    assert restored(project) == expected
