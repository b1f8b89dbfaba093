"""`cockpit-hook`, run as Claude Code runs it."""

import json
import subprocess
import sys
import time

import pytest

from cockpit.base.files.dates import local_day
from cockpit.base.files.folders import drafts_folder
from cockpit.hooks.guard import guard
from support.project import ago, session_text
from support.shared import DATA, needs_data

PATH = "memory/working-context/session-32-work.md"
WINDOW = {"total_input_tokens": 100_000, "used_percentage": 10, "context_window_size": 1_000_000}


def injected(answer):
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.mark.parametrize("job", ["event", "statusline", "--no-such-flag"])
@pytest.mark.parametrize(
    "data", [b"", b"\xff\x00", b"[]", b'{"session_id": "../../x"}', b"[" * 99_999], ids=len
)
def test_any_input_exits_zero_and_doctor_hears_of_it(project, job, data):
    assert project.hook_output(data, job) == ""
    assert "1 failure this week" in project.run("doctor").stdout


@needs_data
def test_every_recorded_event_is_handled(project):
    project.session()
    samples = [
        *(DATA / "claude-code/hooks").glob("*.json"),
        *(DATA / "claude-code/statusline").glob("*.json"),
    ]
    for sample in samples:
        data = json.dumps(json.loads(sample.read_text("utf-8")) | {"cwd": str(project.root)}).encode()
        project.hook_output(data, "statusline" if sample.parent.name == "statusline" else "event")
    assert "failure" not in project.run("doctor").stdout
    assert project.read(PATH) == session_text()


def test_outside_a_workspace_hooks_write_nothing(project):
    thread = project.thread(390_000)
    for event in ("SessionStart", "PostToolUse", "Stop", "UserPromptSubmit"):
        assert project.hook(event, thread, tool_name="Agent") == {}
    assert list(project.root.iterdir()) == []


@pytest.mark.parametrize("tool", ["Edit", "Agent", "statusline"])
def test_tool_hooks_and_the_status_line_import_only_the_standard_library(project, tool):
    path = project.session()
    event = {"hook_event_name": "PostToolUse", "session_id": project.thread().id, "tool_name": tool}
    data = json.dumps(event | {"tool_input": {"file_path": str(path)}}).encode()
    code = "import sys; known = set(sys.modules); from cockpit.hooks.main import _respond; "
    code += f"_respond([{tool!r}], {data!r}); "
    code += "print(*{m.split('.')[0] for m in set(sys.modules) - known} - set(sys.stdlib_module_names))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stdout.split() == [b"cockpit"]


def test_an_edit_binds_only_an_unbound_thread_and_the_header_waits_for_stop(project):
    thread, path, other = project.thread(9000), project.session(), project.session("25")
    for edited in (path, other):
        project.hook("PostToolUse", thread, tool_name="Edit", tool_input={"file_path": str(edited)})
    assert (project.status()["thread"], project.read(PATH)) == (thread.id, session_text())
    for _ in range(2):
        project.hook("Stop", thread)
    assert project.read(PATH).count(thread.id) == 1
    assert project.status("25")["threads"] == []


def test_clear_carries_the_session_over_but_a_scripted_child_does_not_join(project):
    old, new, scripted = (project.thread(9000) for _ in range(3))
    project.session(threads=[old])
    project.session("25")
    env = {"CLAUDE_PID": "77", "COCKPIT_SESSION": "25"}
    project.hook("SessionEnd", old, reason="clear", env=env)
    assert "session 32" in injected(project.hook("SessionStart", new, source="clear", env=env))
    project.hook("Stop", new, env=env)
    assert f"  - {new.id}  # {local_day(time.time())} clear\n" in project.read(PATH)
    for event in ("SessionStart", "Stop"):
        project.hook(event, scripted, source="startup", env=env | {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})
    assert project.status("25")["threads"] == []


def test_the_users_own_resume_binds_the_thread(project):
    project.session()
    thread = project.thread(9000)
    project.hook("UserPromptSubmit", thread, prompt="/resume 32")
    assert project.status()["thread"] == thread.id


def test_fan_out_is_logged_once_and_not_at_all_beside_the_users_own_logger(project):
    thread = project.thread(9000)
    project.session(threads=[thread])
    for tool, call in (("Agent", "a"), ("Agent", "a"), ("TaskCreate", "b"), ("TaskUpdate", "c")):
        project.hook("PostToolUse", thread, tool_name=tool, tool_use_id=call, tool_input={"subject": "Look"})
    own = {
        "hooks": {"PostToolUse": [{"hooks": [{"command": 'bash "$CLAUDE_PROJECT_DIR"/.claude/count.sh'}]}]}
    }
    project.write(".claude/settings.json", json.dumps(own))
    project.write(".claude/count.sh", "cat >> .claude/fanout-log.jsonl")
    project.hook("PostToolUse", thread, tool_name="Agent", tool_use_id="d")
    lines = map(json.loads, project.read(".claude/fanout-log.jsonl").splitlines())
    assert [(line["session"], line["tool"]) for line in lines] == [("32", "Agent"), ("32", "TaskCreate")]


def test_the_heartbeat_is_silent_or_leads_with_the_pointer_within_the_cap(project):
    thread = project.thread(9000)
    project.session()
    assert project.hook("SessionStart", thread, source="startup") == {}
    chores = "".join(f"- Chore {n} {'long ' * 90}(added 2020-01-01)\n" for n in range(200))
    text = session_text(threads=[thread.id], banks=[(ago(20 * 1440), "Old")], pending=chores)
    project.write(PATH, text.replace("Switch on", "Switch on " + "🙂" * 20_000))
    project.write("SOUL.md", "")
    said = injected(project.hook("SessionStart", thread, source="startup"))
    places = [
        said.index(part) for part in ("> Switch on", "Stale banks", "Overdue", "and 195 more", "SOUL.md")
    ]
    assert places == sorted(places)
    assert len(said.encode("utf-16-le")) // 2 < 10_000
    again = injected(project.hook("SessionStart", thread, source="compact"))
    assert ("> Switch on" in again, "Overdue" in again) == (True, False)


def test_one_warning_for_each_threshold_and_again_after_a_compaction(project):
    thread = project.thread(9000)
    project.session(threads=[thread])

    def turn(tokens):
        thread.reply(time.time(), "Done", tokens)
        project.hook("Stop", thread)
        return project.hook("UserPromptSubmit", thread, prompt="Go on").get("systemMessage", "")[23:26]

    assert [turn(tokens) for tokens in (100_000, 250_000, 260_000, 330_000, 340_000)] == [
        "",
        "63%",
        "",
        "83%",
        "",
    ]
    project.hook("SessionStart", thread, source="compact")
    assert turn(250_000) == "63%"
    assert project.status()["banks"] == 0


def test_the_status_line_follows_work_and_banks(project):
    thread = project.thread(100_000)
    project.session(threads=[thread])
    thread.register(ago(1), "idle")

    def line():
        return project.hook("", thread, "statusline", context_window=WINDOW)

    assert line() == "32 Targeting · context 10%"
    project.hook("Stop", thread)
    assert line() == "32 Targeting · context 25% · 1 prompt unbanked"
    project.run("bank", "32", "--note", "Saved")
    assert line().endswith("all banked")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_the_users_status_line_gets_the_input_and_survives_ours_failing(project):
    assert project.hook_output(b"not json", "statusline", "--then", "cat") == "not json"


def test_the_status_line_records_size_cost_and_limits(project):
    thread, light = project.thread(), project.thread(2000)
    thread.reply(ago(1), "Hi", 150_000, "claude-opus-4-6")
    project.session(threads=[thread])
    project.session("25", threads=[light])
    resets = time.time() + 3 * 3600
    for percent in (50, 20):
        limits = {"five_hour": {"used_percentage": percent, "resets_at": resets}}
        project.hook(
            "", thread, "statusline", context_window=WINDOW, rate_limits=limits, cost={"total_cost_usd": 1.5}
        )
    assert project.status()["context"]["window"] == 1_000_000
    usage = project.json("usage")
    (limit,) = usage["limits"]
    assert (limit["percent"], limit["top_session"], usage["sessions"][0]["cost_usd"]) == (50, "32", 1.5)
    assert "runs out in ~2h" in project.run("usage").stdout


@pytest.mark.parametrize(
    ("tool", "given", "allowed"),
    [
        ("Bash", {"command": 'cockpit bank 32 --entry "C:/My Files/a.md"'}, True),
        ("Bash", {"command": "cockpit bank 32 --note x; touch y"}, False),
        ("Bash", {"command": 'cockpit bank 32 --note "$(touch y)"'}, False),
        ("Bash", {"command": "cockpit bank 32\ntouch y"}, False),
        ("Bash", {"command": "cockpit end 32"}, False),
        ("Write", {"file_path": "{drafts}/a.md"}, True),
        ("Write", {"file_path": "{drafts}/../a.md"}, False),
        ("Agent", {}, False),
        ("Bash", None, False),
    ],
)
def test_the_bank_forks_guard(tool, given, allowed):
    given = given and {key: value.replace("{drafts}", drafts_folder()) for key, value in given.items()}
    assert (guard(json.dumps({"tool_name": tool, "tool_input": given}).encode()) == {}) is allowed
