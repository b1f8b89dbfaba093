"""What the user said, which turns still stand, and which replies were paid for."""

import json

import pytest

from cockpit.agents.claude.reader import ClaudeReader
from cockpit.features.calibration.turns import read_turns
from support.rows import Chain, filed, found, said
from support.shared import DATA, needs_data

REFUSED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def queued(chain, prompt, mode="prompt", **more):
    chain.row(
        "attachment", attachment={"type": "queued_command", "commandMode": mode, "prompt": prompt} | more
    )


def everywhere(project, chain):
    """The user's words as each report has them."""
    lists = [
        project.json(*command)["said"]
        for command in (("catch-up", "32"), ("thread", chain.id, "--conversation"))
    ]
    words = [[turn["text"] for turn in one if turn["who"] == "You"] for one in lists]
    words.append([turn.text for turn in read_turns(chain.path) if turn.who == "user"])
    assert words[0] == words[1] == words[2]
    assert project.status()["unbanked"]["prompts"] == len(words[0])
    return words[0]


def test_all_that_the_user_said_is_everywhere(project):
    chain = filed(project)
    chain.prompt("Tidy the prices")
    chain.call("Bash", "the user said: nothing, this is output")
    queued(chain, "Leave the live ones")
    queued(chain, [{"type": "text", "text": "And the mugs"}], origin={"kind": "human"})
    queued(chain, "<task-notification>done</task-notification>", "task-notification")
    queued(chain, "From a teammate", origin={"kind": "peer"})
    chain.call("AskUserQuestion", toolUseResult={"answers": {"Which glaze?": "Celadon"}})
    chain.call("Bash", f"{REFUSED}Use staging", failed=True)
    chain.call("Bash", "The user doesn't want to proceed with this tool use. STOP.", failed=True)
    chain.reply("Tidied.")
    assert everywhere(project, chain) == [
        "Tidy the prices",
        "Leave the live ones",
        "And the mugs",
        "Celadon",
        "Use staging",
    ]
    assert [turn["text"] for turn in found(project, "glaze")[0]["exchange"]] == [
        "And the mugs",
        "Which glaze?",
    ]
    assert found(project, "celadon")[0]["text"] == "Celadon"


def test_a_note_on_an_answer_and_a_prompt_about_a_marker_are_the_users_words(project):
    chain = filed(project)
    chain.prompt("[Request interrupted] is what it prints")
    result = {"answers": {"Which?": "Celadon"}, "annotations": {"Which?": {"notes": "But thin"}}}
    chain.call("AskUserQuestion", toolUseResult=result)
    chain.reply("Glazed.")
    assert everywhere(project, chain) == ["[Request interrupted] is what it prints", "Celadon\nBut thin"]


def test_an_api_error_is_not_claudes_last_word(project):
    chain = filed(project)
    chain.exchange("Price the mugs", "They are 12 each.")
    error = {"model": "<synthetic>", "content": [{"type": "text", "text": "API Error: 529"}]}
    chain.row("assistant", message=error, isApiErrorMessage=True)
    assert said(project, chain) == ["Price the mugs", "They are 12 each."]


@pytest.mark.parametrize("read_between", [False, True])
@pytest.mark.parametrize("through", [None, "system", "attachment"])
def test_rewound_turns_are_nowhere_but_in_the_bill(project, read_between, through):
    chain = filed(project)
    chain.exchange("Draft the list", "Drafted.", 30_000)
    fork_point = chain.row("system", subtype="turn_duration")
    chain.exchange("Drop the blue range", "The blue range is gone.", 40_000)
    chain.exchange("And the green", "Gone too.", 50_000)
    if read_between:
        assert found(project, "blue")
    chain.last = fork_point
    if through:
        chain.row(through)
    chain.prompt("Add postage")
    assert everywhere(project, chain) == ["Draft the list", "Add postage"]
    assert not found(project, "blue")
    assert project.json("usage")["totals"]["input"] == 120_000
    if not through:
        assert project.status()["context"]["tokens"] == 30_000


def test_going_back_to_the_start_and_forward_again(project):
    chain = filed(project)
    chain.exchange("First try", "One.")
    first = chain.row("system", subtype="turn_duration")
    chain.exchange("Go on", "More.")
    chain.last = None
    chain.exchange("Second try", "Two.")
    assert said(project, chain) == ["Second try", "Two."]
    chain.last = first
    chain.exchange("Back again", "Three.")
    assert said(project, chain) == ["First try", "One.", "Back again", "Three."]


def test_parallel_calls_and_compactions_rewind_nothing(project):
    chain = filed(project)
    asked = chain.exchange("Look", "Looking.")
    chain.call("Read")
    chain.last = asked
    before = chain.call("Read")
    chain.row("system", subtype="compact_boundary", parentUuid=None, logicalParentUuid=before)
    chain.exchange("Go on", "Done.")
    assert everywhere(project, chain) == ["Look", "Go on"]


@needs_data
def test_public_transcripts_are_rewound_only_where_two_prompts_share_a_parent():
    from cockpit.agents.index.catalog import ask_file

    for path in DATA.glob("**/transcripts/**/*.jsonl"):
        rows = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        parents = [row.get("parentUuid") for row in rows if row.get("uuid") and not row.get("isSidechain")]
        roots = parents.count(None) - sum(row.get("subtype") == "compact_boundary" for row in rows)
        is_a_line = roots <= 1 and len(set(parents) - {None}) == len([p for p in parents if p])
        assert not (is_a_line and ask_file(path, lambda _, sources: sources[0].history.rewound)), path


@pytest.mark.parametrize("name", ["relay", "msg_0", ""])
@pytest.mark.parametrize("sizes", [(100, 200, 300), (0, 0, 0)])
def test_a_gateways_replies_count_apart_though_they_share_an_id(project, name, sizes):
    for start in (60, 30):
        chain = Chain(project.thread(), start)
        for size in sizes:
            chain.prompt("Go on")
            for text in ("One reply", "in two rows") if name and size else ("One row",):
                message = {"id": name, "content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
                chain.row(
                    "assistant",
                    message=message | {"usage": {"input_tokens": size and size + start, "output_tokens": 7}},
                )
    chain.fork(project)
    assert project.json("usage")["totals"]["output"] == 6 * 7


def test_a_reply_counts_once_around_a_tools_result_and_across_readings(project):
    chain, ids = filed(project), {"id": "msg_1", "requestId": "req_1"}
    chain.prompt("Go")
    chain.reply({"type": "thinking", "thinking": "Hm"}, usage={"input_tokens": 5, "output_tokens": 1}, **ids)
    assert project.json("usage")["totals"]["output"] == 1
    chain.reply({"type": "thinking", "thinking": "So"}, usage={"input_tokens": 5, "output_tokens": 2}, **ids)
    chain.row("user", message={"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t"}]})
    chain.reply("Done", usage={"input_tokens": 9, "output_tokens": 40}, **ids)
    totals = project.json("usage")["totals"]
    assert (totals["input"], totals["output"]) == (9, 40)


@pytest.mark.parametrize("kind", ["advisor_message", "compaction"])
def test_calls_that_only_the_iterations_list_are_paid_for(project, kind):
    own = {"type": "message", "cache_read_input_tokens": 50_000, "output_tokens": 50}
    calls = [own, {"type": kind, "input_tokens": 90_000, "output_tokens": 7000}, own]
    chain = filed(project)
    chain.reply(usage={"cache_read_input_tokens": 100_000, "output_tokens": 100, "iterations": calls})
    assert list(project.json("usage")["totals"].values()) == [90_000, 7100, 0, 100_000]
    assert project.status()["context"]["tokens"] == 50_000


@pytest.mark.parametrize("cwd", ["/shop", "/shop/[slug]", "/deep" * 300])
def test_a_failed_command_is_seen_whatever_stands_before_its_result(project, cwd):
    chain, reader = Chain(project.thread()), ClaudeReader()
    for command, outcome in (("make", "Error: Exit code 2"), ("ls", {"stdout": "", "interrupted": False})):
        chain.reply({"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}})
        block = {"type": "tool_result", "content": "", "is_error": command == "make", "tool_use_id": command}
        chain.row("user", message={"content": [block]}, toolUseResult=outcome)
    rows = ({"cwd": ""} | json.loads(line) | {"cwd": cwd} for line in chain.path.read_bytes().splitlines())
    reader.take(json.dumps(row, separators=(",", ":")).encode() for row in rows)
    uses = [(use.kind, use.name) for use in reader.cut().uses]
    assert uses == [("shell", "make"), ("failed", "make"), ("shell", "ls")]


def test_a_prompt_that_opens_like_a_reply_is_the_users(project):
    chain = filed(project)
    chain.exchange("First", "One.")
    chain.exchange([{"type": "text", "text": "Second"}], "Two.")
    chain.row("user", isMeta=True, message={"role": "user", "content": [{"type": "text", "text": "Caveat"}]})
    assert b'[{"type":"text","' in chain.path.read_bytes()
    assert project.status()["unbanked"]["prompts"] == 2
    assert said(project, chain) == ["First", "One.", "Second", "Two."]


@pytest.mark.parametrize("block", ["text", "tool_use", "image"])
def test_a_logged_request_is_passed_over_whatever_it_holds(block):
    row = {"type": "api-request", "cwd": "/elsewhere", "system": [{"type": block, "text": "Be brief"}]}
    reader = ClaudeReader()
    reader.take([json.dumps(row, separators=(",", ":")).encode() + b"\n"])
    assert (reader.line, reader.summary.head.cwd) == (1, "")


@pytest.mark.parametrize("record_first", [False, True])
def test_only_the_edits_whose_results_say_so_have_failed(project, record_first):
    chain = Chain(project.thread())
    record = {"toolUseResult": {"originalFile": '"is_error":true'}}
    for names in (["good"], ["bad"], ["good too", "bad too"]):
        for name in names:
            chain.reply({"type": "tool_use", "id": name, "name": "Edit", "input": {"file_path": name}})
        results = [
            {"type": "tool_result", "content": "", "is_error": "bad" in name, "tool_use_id": name}
            for name in names
        ]
        message = {"message": {"role": "user", "content": results}}
        chain.row("user", **(record | message if record_first else message | record))
    reader = ClaudeReader()
    reader.take(chain.path.read_bytes().splitlines())
    assert [edit.text for edit in reader.history.edits if edit.failed] == ["bad", "bad too"]
    assert (len(reader.history.edits), reader.awaited) == (4, [])
