"""Every reader gives the same answer for a file however it was saved. Session files have their own tests."""

import json
import re

import pytest

from cockpit.core.sessions.fanout_log import fanout_log
from cockpit.core.sessions.status_log import status_log
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.log import TimelineLog
from cockpit.features.memory.notes import read_note
from cockpit.features.usage.tokens import read_costs
from support.backlog import REGISTRY, items

SAVED = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-no-mark": lambda text: text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "blank-rows": lambda text: ("\n" + re.sub(r"\n(?!\|)", "\n\n", text)).encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "upper-case-keys": lambda text: re.sub(
        r'(?m)^\[\w+|^\w+(?= =|:)|"\w+":|\*\*\w+:|^\| Task.*', lambda key: key[0].upper(), text
    ).encode(),
}
DATES = [
    "2026-03-14",
    "2026/3/14",
    "14/03/2026",
    "3/14/2026",
    "14.03.2026",
    "14 Mar 2026",
    "March 14th, 2026",
]
TASKS = """\
- [ ] Café (added {0})

| Task | Added |
| --- | --- |
| Copy | {0} |

### Store
**Status:** READY
**Added:** {0}
"""


@pytest.fixture(params=SAVED)
def save(request, project):
    return lambda name, text: project.write(name, SAVED[request.param](text))


def test_the_config(project, save):
    text = '[fanout]\nbudget = 7\n[user]\nname = "Zoë"\n[jobs.Report]\ncron = "0 7 * * *"\n'
    save(project.home / "cockpit/config.toml", text)
    config = project.workspace.config
    assert (config.fanout_budget, config.user_name, project.workspace.problems) == (7, "Zoë", ())
    assert config.jobs == {"Report": {"cron": "0 7 * * *"}}


def test_config_values_as_people_type_them(project):
    project.write(
        ".claude/cockpit.toml", '[fanout]\nbudget = "7"\nmode = "Hard"\n[alerts]\nchannels = ["Bell"]'
    )
    config = project.workspace.config
    assert (config.fanout_budget, config.fanout_mode, config.alert_channels) == (7, "hard", ("bell",))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [("My settings\n[fanout]\n", 1, "not TOML"), ("[fanout]\nbudget =\xa07\n", 2, "no-break space")],
)
def test_a_config_that_is_not_toml_is_named_with_its_line(project, text, line, cause):
    project.write(".claude/cockpit.toml", text)
    (problem,) = project.workspace.problems
    assert (problem.line, cause in problem.message) == (line, True)


def added(project):
    return {title: item["since"][:10] for title, item in items(project).items()}


def test_the_registry(project, save):
    save(REGISTRY, TASKS.format(DATES[0]))
    assert added(project) == dict.fromkeys(("Café", "Copy", "Store"), DATES[0])


@pytest.mark.parametrize("day", DATES)
def test_the_registry_with_a_title_and_any_date(project, day):
    project.write(REGISTRY, f"My tasks, exported today\n\n{TASKS.format(day)}")
    assert added(project) == dict.fromkeys(("Café", "Copy", "Store"), DATES[0])


def test_a_log(project, save):
    row = {"session": 32, "ts": "2026-04-24T22:50:00Z", "summary": "Café"}
    save(project.workspace.config.status_log, f"{json.dumps(row, ensure_ascii=False)}\n" * 2)
    log = status_log(project.workspace)
    log.refresh()
    assert [(line.owner, line.ts, line.summary) for line in log.records] == [("32", 1777071000, "Café")] * 2
    assert log.problems == []


def test_the_end_of_the_timeline(save):
    row = json.dumps({"skill": "review", "event": "started", "ts": "2026-04-24T22:50:00Z"})
    assert [row.skill for row in TimelineLog(save("t.jsonl", f"{row}\n" * 3)).last_rows(2)] == ["review"] * 2


def test_learnings(project, save):
    rows = [
        {"key": "k", "type": kind, "insight": insight, "ts": f"2026-04-2{day}"}
        for day, kind, insight in ((1, "pattern", "Old"), (2, "Pattern", "Café"))
    ]
    lines = "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)
    save(TimelineFolders(project.workspace).home / "learnings.jsonl", lines)
    assert [item["insight"] for item in project.json("learnings", "list")["items"]] == ["Café"]


def test_the_inbox(project, save):
    save("inbox/board/a.json", '{\n"decisions": [\n{"id": "Café", "action": "close"}\n]}\n')
    (decision,) = project.json("triage", "inbox")["decisions"]
    assert (decision["subject"], decision["choice"]) == ("Café", "close")


def test_a_note(save):
    note = read_note(save("a.md", "---\ndescription: Café\ntype: user\n---\n# Kiln\n"))
    assert (note.title, note.headline, note.type) == ("Kiln", "Café", "user")


def test_a_checkpoint(project, save):
    text = "---\nbranch: main\ntimestamp: 14 Mar 2026 12:00\n---\n## Working on: Café\n"
    save(TimelineFolders(project.workspace).home / "checkpoints/a.md", text)
    listed = project.run("checkpoint", "list").stdout
    assert all(words in listed for words in ("Café", "main", "14"))


def test_a_logged_tool_in_any_case(project):
    rows = ({"session": 32, "ts": 1777071000, "tool": tool} for tool in ("agent", "TASKCREATE"))
    project.write(project.workspace.config.fanout_log, "".join(f"{json.dumps(row)}\n" for row in rows))
    log = fanout_log(project.workspace)
    log.refresh()
    assert [(call.is_dispatch, call.is_todo) for call in log.records] == [(True, False), (False, True)]


def test_what_a_killed_write_left_adds_no_cost(project):
    thread = project.thread(1000)
    project.session(threads=[thread])
    for name in (f"{thread.id}.json", f".{thread.id}.json.cockpit.tmp"):
        project.write(project.workspace.state / "status" / name, '{"version": 1, "cost": 2}')
    assert read_costs(project.survey()) == {"32": 2}
