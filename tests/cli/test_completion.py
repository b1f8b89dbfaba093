"""Tab completion, in each real shell that is installed."""

import contextlib
import os
import re
import select
import shutil
import subprocess
import sys
import sysconfig

import click
import pytest

from cockpit.cli.main import cockpit
from support.project import HOSTILE


@pytest.fixture
def sessions(project, monkeypatch):
    project.session("32", "Targeting, EU")
    project.session("38", "Storefront")
    project.session("41", "Shipping")
    project.run("end", "41")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    return project


def offered(project, line):
    """What zsh would be told: each word with its description."""
    env = {"_COCKPIT_COMPLETE": "zsh_complete", "COMP_WORDS": f"cockpit {line}"}
    result = project.run(env=env | {"COMP_CWORD": str(len(line.split(" ")))})
    assert result.stderr == ""
    lines = result.stdout.splitlines()
    return {word or kind: about for kind, word, about in zip(*[iter(lines)] * 3, strict=False)}


def need(shell):
    if not shutil.which(shell) or (os.name == "nt" and shell != "pwsh"):
        (pytest.fail if os.environ.get("COCKPIT_TEST_REQUIRE") else pytest.skip)(f"needs {shell}")


def typed(argv, keys, expected):
    """Type into an interactive shell until its screen shows what is expected."""
    import pty

    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "PS1": "ready>"}
    with subprocess.Popen(
        argv, stdin=theirs, stdout=theirs, stderr=theirs, env=env, start_new_session=True
    ) as shell:
        try:
            for text, pattern in zip(["", *keys], ["ready>", *expected], strict=True):
                screen = b""
                os.write(ours, text.encode())
                while not re.search(pattern.encode(), re.sub(rb"\x1b\[[0-9;?]*[a-zA-Z]", b"", screen), re.S):
                    assert select.select([ours], [], [], 60)[0], f"no {pattern} in {screen}"
                    screen += os.read(ours, 4096)
        finally:
            shell.kill()
            for end in (ours, theirs):
                with contextlib.suppress(OSError):
                    os.close(end)


def test_every_name_leads_to_the_command_of_that_name():
    context = click.Context(cockpit)
    names = cockpit.list_commands(context)
    assert [cockpit.get_command(context, name).name for name in names] == names


def test_commands_options_and_choices_are_offered(sessions):
    assert list(offered(sessions, "ban")) == ["bank", "bank-diff", "bank-full"]
    assert list(offered(sessions, "triage es")) == ["escalate"]
    assert list(offered(sessions, "resume --o")) == ["--original"]
    assert list(offered(sessions, "launch w")) == ["wrap-up"]
    assert list(offered(sessions, "bank 32 --entry ")) == ["file"]
    assert list(offered(sessions, "export ")) == ["dir"]


@pytest.mark.parametrize(
    "line",
    [
        "bank ",
        "launch bank ",
        "restore 32 ",
        "absorb 32 --into ",
        "triage assign x --to ",
        "timeline --session ",
    ],
)
def test_active_sessions_are_offered_wherever_one_is_meant(sessions, line):
    assert offered(sessions, line) == {"32": "Targeting, EU", "38": "Storefront"}


def test_ended_sessions_are_offered_when_they_are_meant(sessions):
    assert list(offered(sessions, "bank 04")) == ["41"]
    assert offered(sessions, "timeline --days ") == {}
    sessions.run("archive", "38")
    assert list(offered(sessions, "reopen ")) == ["41", "38"]


def test_a_name_is_one_harmless_line(project):
    project.session(name=HOSTILE[HOSTILE.index("see") :])
    assert offered(project, "bank ")["32"].isprintable()


def test_it_is_silent_and_writes_nothing_without_a_workspace(sessions, monkeypatch, isolated):
    monkeypatch.chdir(isolated)
    (isolated / "cockpit/config.toml").write_text("broken = [")
    before = sorted(isolated.rglob("*"))
    for line in ("bank ", "--root nowhere bank ", "nonsense --what x", "bank 'unclosed"):
        assert offered(sessions, line) == {}
    assert list(offered(sessions, "--root ../shop bank ")) == ["32", "38"]
    assert sorted(isolated.rglob("*")) == before


def test_offering_commands_loads_no_heavy_library(sessions):
    env = {"_COCKPIT_COMPLETE": "bash_complete", "COMP_WORDS": "cockpit", "COMP_CWORD": "1"}
    command = [sys.executable, "-X", "importtime", "-m", "cockpit"]
    done = subprocess.run(command, env=os.environ | env, input=b"", capture_output=True, check=True)
    assert b"\nplain,bank\n" in done.stdout
    assert re.findall(rb"(?m)\| +(textual|anthropic|numpy|mcp|uvicorn)\r?$", done.stderr) == []


def test_in_bash(sessions):
    need("bash")
    if subprocess.call(["bash", "-c", "((BASH_VERSINFO[0] * 10 + BASH_VERSINFO[1] >= 44))"]):
        pytest.skip("needs bash 4.4")
    start = sessions.write("rc", 'eval "$(cockpit completion bash)"\nPS1="ready>"\n')
    keys = ["cockpit cyc\t", "3\t\t", "8 --kee\t", "\x15claude-resume 4\t"]
    seen = ["cycle ", r"32 \(Targeting, EU\) +38 \(Storefront\)", "--keep-thread ", "41 "]
    typed(["bash", "--noprofile", "--rcfile", str(start), "-i"], keys, seen)


def test_in_zsh(sessions):
    need("zsh")
    start = 'autoload -U compinit && compinit -u\neval "$(cockpit completion zsh)"\nPS1="ready>"\n'
    (sessions.home / ".zshrc").write_text(start)
    keys = ["cockpit cyc\t", "3\t", "8 --kee\t", "\x15claude-resume 4\t"]
    seen = ["le ", "32 +-- Targeting, EU.*38 +-- Storefront", "p-thread", "1 "]
    typed(["zsh", "--no-globalrcs", "-i"], keys, seen)


def test_in_fish(sessions):
    need("fish")
    script = "cockpit completion fish | source; complete -C 'cockpit bank '; complete -C 'claude-resume 4'"
    done = subprocess.run(["fish", "--no-config", "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("32\tTargeting, EU\n38\tStorefront\n41\tShipping\n", "")


def test_in_powershell(sessions):
    need("pwsh")
    script = """cockpit completion powershell | Out-String | Invoke-Expression
        foreach ($line in 'cockpit cyc', 'cockpit bank ', 'claude-resume 4') {
            (TabExpansion2 $line $line.Length).CompletionMatches | % { $_.CompletionText + ' ' + $_.ToolTip }
        }"""
    env = os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    done = subprocess.run(
        ["pwsh", "-NoProfile", "-Command", script], env=env, input="", capture_output=True, text=True
    )
    first, *rest = done.stdout.splitlines()
    assert (first.split()[0], rest) == ("cycle", ["32 Targeting, EU", "38 Storefront", "41 Shipping"])
