"""Transcripts: tokens, context and history."""

import json

import pytest

from cockpit.agents.claude.locate import encode_folder
from cockpit.agents.claude.tail import read_head, read_tail
from cockpit.agents.index.catalog import ask_file
from support.project import ago
from support.shared import DATA, needs_data

EXPECTED = DATA / "transcripts/expected.json"
SAMPLES = json.loads(EXPECTED.read_text("utf-8"))["files"] if EXPECTED.exists() else {"absent": None}
REAL = DATA / "claude-code/transcripts"


def usage(total, output=1):
    return {"input_tokens": total, "output_tokens": output}


def reply(thread, used, id="msg", **fields):
    thread.row("assistant", ago(1), message={"id": id, "model": "claude-opus-5-6", "usage": used}, **fields)


def said(project, which):
    return [turn["text"] for turn in project.json("thread", which, "--conversation")["said"]]


def context(project, thread):
    return project.json("thread", thread.path)["context"]


@needs_data
@pytest.mark.parametrize("name", SAMPLES, ids=lambda name: name[-30:])
def test_public_transcripts_give_the_expected_figures(project, name):
    expected, found = SAMPLES[name], project.json("thread", DATA / "transcripts" / name)
    kinds = ("input", "output", "cache_creation_input", "cache_read_input")
    assert list(found["tokens"].values()) == [expected[f"{kind}_tokens"] for kind in kinds]
    counts = (expected["task_agent_calls"], expected["taskcreate_calls"], expected["compactions"])
    assert (found["dispatches"], found["todos"], found["compactions"]) == counts
    if found["context"] and found["context"]["compacted"]:
        assert expected["compactions"]
    else:
        assert (found["context"] or {}).get("tokens") == expected["last_main_context_tokens"]


@needs_data
def test_real_output_of_the_current_cli(project):
    path = REAL / "interactive-skills-error-two-compactions.jsonl"
    history = ask_file(path, lambda _, sources: sources[0].history)
    assert [event.text for event in history.skills] == ["resume", "inj", "bank", "bank", "bank"]
    assert (len([event for event in history.prompts if not event.command]), len(history.compactions)) == (
        13,
        2,
    )
    assert said(project, path)[-2:] == ["next", "Done."]
    tools = project.json("thread", REAL / "tools-and-subagent.jsonl")
    assert (tools["dispatches"], tools["todos"], tools["subagents"]["files"]) == (1, 1, 1)
    assert read_head(REAL / "tools-and-subagent.jsonl").scripted
    assert project.json("thread", REAL / "model-1m-suffix.jsonl")["context"]["window"] == 1_000_000


@pytest.mark.parametrize(
    ("model", "tokens", "settings", "expected"),
    [
        ("claude-opus-5-6", 239_000, {}, (400_000, 60, "ok", False)),
        ("claude-opus-5-6", 240_000, {}, (400_000, 60, "warn", False)),
        ("claude-opus-4-7", 320_000, {}, (400_000, 80, "critical", False)),
        ("claude-sonnet-4-5-20250929", 31_000, {}, (200_000, 16, "ok", False)),
        ("claude-opus-4-6", 147_000, {}, (200_000, 74, "critical", False)),
        ("claude-opus-4-6", 150_000, {"model": "opus[1m]"}, (1_000_000, 15, "ok", True)),
        ("claude-opus-4-6", 340_000, {}, (1_000_000, 34, "ok", True)),
        ("claude-novel-9", 340_000, {}, (400_000, 85, "critical", True)),
        ("claude-opus-5-6", 500_000, {"autoCompactWindow": 1_000_000}, (1_000_000, 50, "warn", False)),
        # Each of these was seen with Claude Code 2.1.358: it compacts 33,000 tokens short of the window.
        (
            "claude-opus-5-6",
            160_000,
            {"env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}},
            (200_000, 80, "critical", False),
        ),
        (
            "claude-opus-5-6",
            90_000,
            {"env": {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}},
            (400_000, 23, "ok", False),
        ),
        (
            "glm-5",
            90_000,
            {"env": {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}},
            (128_000, 70, "critical", False),
        ),
        ("glm-5", 370_000, {}, (1_000_000, 37, "ok", True)),
        (
            "claude-opus-5-6",
            261_500,
            {"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}},
            (523_000, 50, "ok", False),
        ),
        (
            "claude-opus-4-6",
            80_000,
            {"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": 50}},
            (123_000, 65, "critical", False),
        ),
        (
            "claude-opus-5-6",
            17_300,
            {"autoCompactWindow": 300_000, "env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}},
            (173_000, 10, "ok", False),
        ),
        ("claude-opus-5-6", 400_000, {"autoCompactEnabled": False}, (1_000_000, 40, "ok", False)),
        ("claude-opus-5-6", 1_200_000, {}, (1_200_000, 100, "critical", True)),
    ],
)
def test_the_window_is_the_one_at_which_it_compacts(project, model, tokens, settings, expected):
    project.write(".claude/settings.json", json.dumps(settings))
    thread = project.thread()
    thread.reply(ago(1), "Hi", tokens, model)
    found = context(project, thread)
    assert (found["window"], found["percent"], found["level"], found["guess"]) == expected


def test_the_user_can_set_the_window(project):
    project.configure("[context]\nwindow = 100000")
    assert context(project, project.thread(170_000))["percent"] == 100


def test_context_adds_all_three_counters_of_the_last_call_only(project):
    thread = project.thread()
    call = {"type": "message", "cache_read_input_tokens": 20_000, "cache_creation_input_tokens": 130_000}
    reply(thread, usage(300_000) | {"iterations": [call, call]})
    assert context(project, thread)["tokens"] == 150_000


def test_errors_subagents_and_bookkeeping_leave_the_gauge_alone(project):
    thread = project.thread(150_000)
    reply(thread, usage(9000), isSidechain=True)
    error = {
        "model": "<synthetic>",
        "usage": usage(0, 0),
        "content": [{"type": "text", "text": "API Error: 529"}],
    }
    thread.row("assistant", ago(1), message=error, isApiErrorMessage=True)
    thread.row("api-request-blob", ago(1), message={"usage": usage(5), "content": "x" * 1_100_000})
    assert context(project, thread)["tokens"] == 150_000
    assert read_tail(thread.path).error == "API Error: 529"


def test_only_a_marker_is_a_compaction_and_it_withdraws_the_warning(project):
    thread = project.thread(350_000)
    thread.reply(ago(3), "Smaller", 200_000)
    thread.reply(ago(2), "Larger", 350_000)
    assert project.json("thread", thread.id)["compactions"] == 0
    thread.compact(ago(1))
    found = project.json("thread", thread.id)
    assert (found["compactions"], found["context"]["level"], found["context"]["compacted"]) == (1, "ok", True)


def test_a_reply_of_several_rows_counts_once_with_its_final_output(project):
    thread = project.thread()
    for output in (2, 2, 159):
        reply(thread, usage(10, output))
    assert project.json("thread", thread.id)["tokens"] == {"input": 10, "output": 159} | {
        "cache_creation": 0,
        "cache_read": 0,
    }


def test_half_an_emoji_or_a_changed_field_loses_no_row(project):
    thread = project.thread()
    thread.prompt(ago(2), "cut \ud83d\u2028here")
    reply(thread, usage(7000) | {"cache_read_input_tokens": None}, effort={"level": "high"})
    assert context(project, thread)["tokens"] == 7000
    assert said(project, thread.path)[0] == "cut \ufffd\u2028here"


def test_folder_names_are_encoded_as_claude_code_does():
    assert encode_folder("/home/user/café 日本 😀") == "-home-user-caf-------"
    assert encode_folder("F:\\My Root") == "F--My-Root"


def test_a_missing_transcript_is_named(project):
    assert "gone.jsonl" in project.run("thread", "gone.jsonl", code=1).stderr
