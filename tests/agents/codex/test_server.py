"""What Cockpit makes of the messages of Codex's shared server."""

import pytest

from cockpit.agents.codex.approvals import describe, is_seen
from cockpit.agents.codex.jobs import edit_jobs, read_jobs
from cockpit.agents.codex.live import Writers
from cockpit.agents.codex.variables import allowed_variables
from cockpit.agents.records import Process
from cockpit.agents.requests import Answer, TerminalWasFirst
from cockpit.agents.transcript import Tail

RESOLVED = {"method": "serverRequest/resolved", "params": {"requestId": 7}}


def asking(kind="item/commandExecution/requestApproval", /, **params):
    return {"id": 7, "method": kind, "params": {"threadId": "t", "turnId": "u", "itemId": "i"} | params}


def completed(status, item="i"):
    return {"method": "item/completed", "params": {"item": {"id": item, "status": status}}}


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("/bin/bash -lc 'rm -r old && ls'", "rm -r old && ls"),
        ("./bash -lc ls", "./bash -lc ls"),
        ("/bin/bash -lc ls extra", "/bin/bash -lc ls extra"),
        ("/bin/bash -lc 'unclosed", "/bin/bash -lc 'unclosed"),
    ],
)
def test_only_the_systems_shell_is_left_out_of_a_command(command, shown):
    assert describe(asking(command=command), {}, remembers=True)[0].subject == shown


def test_nothing_that_a_request_would_allow_is_hidden():
    message = asking(command="ls\x1b[2K", kind="command", additionalPermissions={"network": True})
    asked, can_answer = describe(message, {}, remembers=True)
    assert can_answer and "\x1b" not in asked.text
    assert asked.text.split("\n")[1:] == ['# additionalPermissions: {"network": true}']


@pytest.mark.parametrize(
    "message",
    [
        asking("item/fileChange/requestApproval"),
        asking("mcpServer/elicitation/request", message="Sign in"),
        asking("item/tool/requestUserInput", questions=[{"id": "q", "question": "Key?", "isSecret": True}]),
    ],
)
def test_what_cannot_be_shown_or_answered_safely_is_left_to_the_thread(message):
    assert describe(message, {}, remembers=True)[1] is False


@pytest.mark.parametrize(
    ("verb", "event"),
    [
        ("allow", completed("declined")),
        ("deny", completed("completed")),
        ("deny", {"method": "item/commandExecution/outputDelta", "params": {"itemId": "i"}}),
        ("allow", {"method": "turn/completed", "params": {"turn": {"id": "u", "status": "interrupted"}}}),
    ],
)
def test_an_answer_that_lost_to_the_terminal_is_not_reported_as_used(verb, event):
    with pytest.raises(TerminalWasFirst):
        is_seen(iter([RESOLVED, event]), asking(), Answer(verb))


def test_an_answer_is_seen_only_on_evidence():
    assert not is_seen(iter([]), asking(), Answer("allow"))
    assert not is_seen(iter([RESOLVED, completed("declined", "other")]), asking(), Answer("deny"))
    assert is_seen(iter([RESOLVED]), asking(), Answer("allow"))


@pytest.mark.parametrize(
    ("policy", "names"),
    [
        ({}, ["API_KEY", "AWS_PROFILE", "PATH"]),
        ({"exclude": ["aws_*"], "set": {"CI": "1"}}, ["API_KEY", "CI", "PATH"]),
        ({"filters": {"AWS_*": "exclude"}, "ignore_default_excludes": False}, ["PATH"]),
        ({"inherit": "core"}, ["PATH"]),
        ({"inherit": "none"}, []),
    ],
)
def test_a_job_gets_no_variable_that_the_users_policy_withholds(policy, names):
    assert sorted(allowed_variables({"PATH": "/bin", "API_KEY": "k", "AWS_PROFILE": "p"}, policy)) == names


def test_a_job_whose_server_ends_during_a_look_can_still_be_restored(project):
    with edit_jobs() as jobs:
        jobs["one"] = {"server": "41 Monday", "cwd": str(project.root), "env": {}}
    writers, seen_just_before = Writers(), {"one": Process(41, "one", is_shared=True, is_served=True)}
    assert writers._with_jobs(seen_just_before, lambda _: Tail()) == {}
    assert [process.thread for process in writers.dead] == list(read_jobs()) == ["one"]
