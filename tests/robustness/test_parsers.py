"""No text crashes or stalls a parser, and what is past a limit is refused by name."""

import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cockpit.base.files.limits import MAX_BYTES, MAX_CONFIG_BYTES, MAX_LINE, MAX_NESTING
from cockpit.base.workspace.config_file import SETTINGS
from support.backlog import REGISTRY, items
from support.parsers import MARKDOWN, PARSERS, parse

seeded = settings(
    max_examples=int(os.environ.get("COCKPIT_TEST_EXAMPLES", 150)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

PIECES = [
    *(
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        " ",
        "  ",
        "\t",
        "---\n",
        "===\n",
        "```",
        "~~~",
        "<!--",
        "-->",
        "# ",
        "\n## ",
    ),
    *(
        "\n### ",
        "\n- ",
        "\n- [ ] ",
        "[x] ",
        "1. ",
        "> ",
        "|",
        "\n|-|-|\n",
        "\n| Task | Status |",
        "**",
        "~~",
        "`",
    ),
    *"()[]{}\"'\\:,#@⚠✅é日²٣\x1b\u2028",
    *(
        "Bank log",
        "Pending",
        "Next session",
        "Next action:",
        "Status: ",
        "Why:",
        "\n**Decisions**",
        "\nSettled:",
        "DONE",
        "waiting on you",
        "word",
    ),
    *(
        "session: ",
        "status: ",
        "paths: ",
        "started: ",
        "continuationSessionIds:",
        "files_modified:",
        "a.md",
        "~/",
    ),
    *("2026-04-24", "0001-01-01", "9999-12-31", "31/12/99", "Feb 29", " 23:59", " 25:61", "+14:00", "9" * 30),
    *("deferred until ", "added ", "session 7", "[[", "]]", "](", "→ ", " — ", "3 passed", "a.py:1: "),
]
markdown = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=40).map("".join)
opening = st.sampled_from(["", "---\nsession: 1\n---\n", "---\n", "## Pending\n- ", "## Next session\n"])

KEYS = """session ts thread skill event key type insight confidence score test details files status findings
duration_s branch tool decisions payload id action until hooks Stop statusLine command args"""
WORDS = [
    "2026-04-24T10:00:00Z",
    "0001-01-01T00:00:00+14:00",
    "started",
    "completed",
    "7",
    "1e999",
    "\udc00",
    "",
]
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*WORDS, 10**400])
keys = st.sampled_from(KEYS.split())
values = st.recursive(
    scalars, lambda v: st.lists(v, max_size=2) | st.dictionaries(keys, v, max_size=3), max_leaves=5
)
USUAL = {
    "ts": WORDS[0],
    "session": 1,
    "skill": "a",
    "event": "completed",
    "key": "k",
    "type": "t",
    "score": 5,
}


@seeded
@given(opening, markdown, st.sampled_from(["", "\n---\n"]))
def test_any_markdown_is_read_or_refused(start, text, end):
    for name in MARKDOWN:
        parse(name, start + text + end)


@seeded
@given(st.dictionaries(keys, values, max_size=4), st.sampled_from([0, 0, 0, 1, 9]))
def test_any_json_is_read_or_refused(record, cut):
    text = json.dumps(USUAL | record)
    for name in ("logs", "settings", "inbox"):
        parse(name, text[: len(text) - cut] + "\n")


@seeded
@given(st.sampled_from(sorted(SETTINGS)), values.map(json.dumps) | markdown | st.just("9" * 5000))
def test_any_config_is_read_or_refused(key, value):
    parse("config", f"{key} = {value}")


# Each would take minutes or more in a parser that is slower than linear.
@pytest.mark.parametrize(
    ("name", "start", "unit", "count"),
    [
        ("session", "---\na: b", " ", 1_000_000),
        ("session", "---\nname: b", " ", 1_000_000),
        ("session", "", "## Bank log\n", 50_000),
        ("bank", "---\nstatus: ", "_", 1_000_000),
        ("bank", "## Next session\n", "<!--\n", 20_000),
        ("standing", "**Open loops**\n- a", " ", 300_000),
        ("standing", "", "**Settled**\n- a: b\n", 5_000),
        ("standing", "**Open loops**\n- ", "~~a", 100_000),
        ("recap", "|", " ", 300_000),
        ("recap", "", "a", 300_000),
        ("tasks", "- Task ", "<!--a-->", 60),
        ("tasks", "|\n", " ", 1_000_000),
        ("note", "## A\n", "\n", 100_000),
        ("note", "", "⚠ a\n## b\n", 10_000),
        ("note", "---\npaths: ", "[", 100_000),
        ("checkpoint", "---\nfiles_modified:\n  - a", " ", 1_000_000),
        ("output", "", "\n", 300_000),
        ("config", "", "a.", 100_000),
    ],
    ids=lambda value: ascii(value),
)
def test_a_long_run_of_one_thing_does_not_stall_a_parser(name, start, unit, count):
    PARSERS[name](f"{start}{unit * count}x\n---\n")


def nested(depth):
    return "[" * depth + "]" * depth


@pytest.mark.parametrize("depth", [MAX_NESTING + 1, 900, 100_000])
def test_deep_nesting_is_refused_by_name_wherever_it_is(project, depth):
    deep, cause = nested(depth), f"nested more than {MAX_NESTING} levels deep"
    project.session()
    project.write(".claude/cockpit.toml", f"[jobs.a]\nb = {deep}")
    project.write(".claude/multi-session-status.jsonl", f'{{"ts": 1777071000, "summary": {deep}}}\n')
    project.write(f"{project.workspace.config.inbox_folder}/board/a.json", f'{{"decisions": {deep}}}')
    named = {problem["path"] for problem in project.json("status")["problems"] if cause in problem["message"]}
    assert {name.rpartition("/")[2] for name in named} == {
        "cockpit.toml",
        "multi-session-status.jsonl",
        "a.json",
    }
    project.write(".claude/cockpit.toml", "")
    project.write(".claude/settings.local.json", f'{{"a": {deep}}}')
    assert cause in project.run("install", "--yes", code=1).stderr
    project.write(".claude/rules/a.md", f"---\npaths: {deep}\n---\nBe brief.\n")
    assert cause in PARSERS["note"](project.read(".claude/rules/a.md"))[0][3].fault


def test_nesting_up_to_the_limit_is_read(project):
    project.write(".claude/settings.local.json", f'{{"a": {nested(MAX_NESTING - 1)}}}')
    assert project.json("install", "--yes")["changed"]


def test_a_file_past_its_size_is_refused_by_name(project):
    os.truncate(project.session(), MAX_BYTES + 1)
    project.write(".claude/cockpit.toml", "#" * (MAX_CONFIG_BYTES + 1))
    messages = {problem["message"] for problem in project.json("status")["problems"]}
    causes = {message.partition(";")[0] for message in messages}
    assert causes == {"it is larger than 32 MB", "ignored: it is larger than 256 KB"}


def test_a_huge_line_costs_only_itself(project):
    picture = f"![](data:image/png;base64,{'A' * MAX_LINE})"
    project.write(REGISTRY, f"- [ ] Before\n  {picture}\n- [ ] After\n")
    project.run("triage", "close", items(project)["Before"]["id"])
    assert list(items(project)) == ["After"]
    assert picture in project.read(REGISTRY)
    (problem,) = project.json("status")["problems"]
    assert (problem["line"], problem["message"]) == (
        2,
        "skipped this line: it is longer than 10,000 characters",
    )
