"""Requests and replies without the real `claude`, so on every system."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cockpit.agents.claude.input_box import box_text
from cockpit.agents.claude.permissions import describe
from cockpit.agents.questions import closing_question
from cockpit.core.actions.alerts import Alerts
from cockpit.core.actions.answer import shared_out
from cockpit.core.requests import queue
from cockpit.features.ask.conversation import PROPOSABLE
from cockpit.features.ask.lookups import Lookups
from cockpit.features.ask.sources import Sources
from support.hooks import asking, held
from support.project import ago

RUN = "Bash", {"command": "npm run migrate"}


@pytest.fixture
def thread(project):
    made = project.thread(9000)
    project.session(threads=[made])
    return made


def test_an_answer_reaches_its_hook_once(project, thread):
    with asking(project, thread, *RUN) as decision, ThreadPoolExecutor() as pool:
        request, made = held(project), pool.submit(decision)
        assert project.run("answer", request["id"], "--allow").stdout == "Allowed: npm run migrate\n"
        assert made.result() == {"behavior": "allow"}
    project.run("answer", request["id"], "--deny", code=1)
    project.run("answer", "../../x", "--deny", code=1)
    assert project.json("requests")["requests"] == []


def test_an_answer_after_the_terminals_is_refused_at_once(project, thread):
    with asking(project, thread, *RUN) as decision:
        request = held(project)
        thread.result(time.time(), decision.call)
        assert "no longer waiting" in project.run("answer", request["id"], "--allow", code=1).stderr
        assert decision() is None


@pytest.mark.parametrize(
    "variable", ["CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SANDBOX"]
)
def test_an_agent_can_neither_answer_nor_reply(project, thread, variable):
    for words in (("answer", "0" * 8, "--allow"), ("reply", "32", "Yes"), ("reply", "--edit", "r1", "Yes")):
        assert "Only a person" in project.run(*words, env={variable: "1"}, code=1).stderr
    assert project.json("reply")["replies"] == []
    assert not [name for name in PROPOSABLE if name.startswith("sessions-")]


def test_with_answering_off_the_hook_leaves_and_the_transcript_still_tells(project, thread):
    project.configure("[requests]\nanswering = false")
    with asking(project, thread, *RUN) as decision:
        assert decision() is None
    (request,) = project.json("requests")["requests"]
    assert (request["text"], request["answerable"]) == ("npm run migrate", False)
    assert "turned off" in project.run("reply", "32", "Yes", code=1).stderr
    thread.register(ago(1), "waiting")
    assert "npm run migrate" in Alerts(project.workspace).news(project.board())[0].text
    assert "npm run migrate" in Lookups(project.workspace, Sources()).tools["board"]({})


def test_what_would_not_show_is_spelt_out_and_no_part_of_a_call_is_left_out():
    asked = describe(
        "Bash", {"command": "ls\u202e\x1b[2K\r\u200b\u3164\nrm -r x", "dangerouslyDisableSandbox": True}
    )
    assert asked.text == "ls⟨U+202E⟩␛[2K␍⟨U+200B⟩⟨U+3164⟩\nrm -r x\n# dangerouslyDisableSandbox: true"
    assert asked.line.endswith(" ⏎ rm -r x")
    edit = describe(
        "Edit", {"file_path": "a.py", "old_string": "a\nb", "new_string": "a\nc", "replace_all": True}
    )
    assert edit.text == "a.py\n@@ every occurrence\n a\n-b\n+c"


def test_a_written_file_has_as_many_lines_as_git_counts():
    for content, lines in {"a\nb\n": "+a\n+b", "a\nb": "+a\n+b", "a\n\n": "+a\n+"}.items():
        asked = describe("Write", {"file_path": "a.py", "content": content})
        assert asked.text == f"a.py\n@@ the whole file\n{lines}"


def test_such_calls_never_means_a_mode_or_a_wildcard_of_the_commands_own():
    mode = [{"type": "setMode", "mode": "acceptEdits"}]
    rules = [describe("Bash", {"command": line}, mode).rules for line in ("rm a", "rm *", "touch a; rm b")]
    assert describe("Bash", {"command": "echo hi > a"}).rules == ()
    assert rules == [("Bash(rm a)",), (), ()]


def test_always_is_not_offered_where_claude_code_would_ask_again():
    mode = [{"type": "setMode", "mode": "acceptEdits"}]
    for line in ("touch /tmp/out/b", "mv a ../b", "cp a .git/x", "mkdir ~/x"):
        assert describe("Bash", {"command": line}, mode).rules == ()
    assert describe("Bash", {"command": "uname -a"}, []).rules == ()
    assert describe("Bash", {"command": "cp a ./b.txt"}, mode).rules == ("Bash(cp a ./b.txt)",)

    def rules(path, suggestions=mode):
        return describe("Write", {"file_path": path, "content": "x"}, suggestions).rules

    assert rules("/p/.claude/settings.json") == rules("/p/.bashrc") == rules("/p/asked.txt", []) == ()
    assert rules("/p/.claude/worktrees/w/a.py") == ("Edit(//p/.claude/worktrees/w/a.py)",)


@pytest.mark.parametrize(
    ("words", "question"),
    [
        ("Copied all rows.\n\nDrop the table, or keep it?", "Drop the table, or keep it?"),
        ("Done. **Shall I push v1.2?** It takes a minute.", "Shall I push v1.2?"),
        ("Which one?\n\n1. Post\n2. Van", "Which one?"),
        ("已完成。要删除吗？", "要删除吗？"),
        ("Why did it fail? The key expired.\n\nI renewed it.", ""),
        ("Use `a ? b : c` at https://x.example/?q=1", ""),
        ("Run:\n```\nls?\n```", ""),
        ("All done. Anything else?", ""),
        ("3 of 12 tests fail.", ""),
        ("Built. Shall I delete ../old and ./build?", "Shall I delete ../old and ./build?"),
        ("Use e.g. Postgres vs. SQLite, etc.?", "Use e.g. Postgres vs. SQLite, etc.?"),
        ("Shall I run this?\n```\nrm a\n```", "Shall I run this?"),
        ("Why did it fail? This fixes it:\n```\nrm a\n```", ""),
    ],
)
def test_a_closing_question(words, question):
    assert closing_question(words) == question


def test_a_row_has_a_line_and_asks_without_changing_its_state(project, thread):
    def row():
        return tuple(project.status()[key] for key in ("live", "asks", "line"))

    thread.register(ago(1), "busy")
    thread.ask(ago(1), "Edit", {"file_path": "/shop/letter.md"})
    assert row() == ("working", False, "Editing letter.md")
    thread.register(ago(1), "idle")
    thread.reply(ago(1), "3 of 12 tests fail\n\nThey need a key.")
    assert row() == ("idle", False, "3 of 12 tests fail")
    thread.reply(ago(1), "Copied. Drop the table, or keep it?")
    assert row() == ("idle", True, "Drop the table, or keep it?")


def test_with_no_way_in_a_reply_is_copied_and_kept(project, thread, monkeypatch):
    copied = []
    monkeypatch.setattr("cockpit.core.actions.reply.copy_text", lambda text: not copied.append(text))
    thread.register(ago(1), "idle")
    assert "no safe way" in project.run("reply", "32", "- keep it", code=1).stderr
    project.run("reply", "32", "- keep it", code=1)
    assert "terminal would take" in project.run("reply", "32", "a\x1b[201~\r", code=1).stderr
    (kept,) = project.json("requests")["replies"]
    assert (copied, kept["text"], kept["state"]) == (["- keep it"] * 2, "- keep it", "undelivered")
    assert project.json("reply", "--cancel", kept["id"]) == {"replies": []}


def test_only_an_input_box_is_taken_for_one():
    rule = "─" * 20
    screens = ("❯\xa0\x1b[7mT\x1b[0;2mry this\x1b[0m", "❯\xa0dra\x1b[7mf\x1b[0mt", "!\xa0ls", " ❯ 1. Yes")
    assert [box_text(f"{rule}\n{inside}\n{rule}\n  mode") for inside in screens] == ["", "draft", None, None]


def test_doctor_says_when_installed_hooks_are_due_and_install_upgrades_them(project):
    def advice():
        return [
            check["fix"]
            for check in project.json("doctor")["checks"]
            if "PermissionRequest" in check["message"]
        ]

    project.run("install", "--yes")
    settings = json.loads(project.read(".claude/settings.local.json"))
    older = settings | {"hooks": {k: v for k, v in settings["hooks"].items() if k != "PermissionRequest"}}
    project.write(".claude/settings.local.json", json.dumps(older))
    assert advice() == ["Run `cockpit install` again to upgrade them."]
    project.run("install", "--yes")
    assert (advice(), json.loads(project.read(".claude/settings.local.json"))) == ([], settings)


def test_a_label_that_comes_again_answers_the_next_question():
    options = [{"label": "Red"}, {"label": "Blue"}]
    questions = [{"question": text, "multiSelect": True, "options": options} for text in ("Glaze?", "Trim?")]
    asked = describe("AskUserQuestion", {"questions": questions})
    assert shared_out(asked, ["Red", "red", "Blue"]) == (("Red",), ("Red", "Blue"))


def test_a_queued_reply_is_reported_when_its_thread_ends(project, thread):
    queue.keep(project.workspace, "32", thread.id, "Go on", ago(1), "")
    project.hook("SessionEnd", thread, reason="clear")
    (kept,) = project.json("reply")["replies"]
    assert (kept["state"], kept["reason"]) == ("undelivered", "its thread ended first")
