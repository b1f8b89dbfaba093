"""The weekly retro, and the Timeline and Retro pages."""

import json
from datetime import date, datetime

import pytest

from cockpit.base.files.dates import DAY
from cockpit.core.timeline.fields import utc
from cockpit.demo.stage import staged
from cockpit.features.retro.week import named_week
from support.gstack import Gstack, need_git, on_branch
from support.pilot import driving
from support.project import HOSTILE, ago

MONDAY = datetime(2026, 4, 20).timestamp()
NOON = MONDAY + 1.5 * DAY
BEFORE = NOON - 7 * DAY


@pytest.fixture
def worked(project):
    """Work in the week of April 20, and some just outside it."""
    gstack = Gstack(project)
    on_branch(project, "main")
    for ts, skill, branch in [
        (MONDAY - 100, "qa", "main"),
        (MONDAY, "review", "feat/x"),
        (NOON, "review", "feat/x"),
        (NOON + 900, "ship", "main"),
        (MONDAY + 7 * DAY, "qa", "main"),
    ]:
        gstack.run(skill, ts, branch)
    gstack.add(
        "health-history.jsonl",
        {"ts": utc(BEFORE), "score": 6},
        {"ts": utc(NOON), "score": 8.2, "lint": 4, "test": 10},
    )
    for ts, key in ((BEFORE, "old"), (NOON, "old"), (NOON, "new")):
        gstack.add("learnings.jsonl", {"key": key, "type": "tool", "insight": "a | *b* <c>", "ts": utc(ts)})
    gstack.event("learn", "learning-applied", NOON, title="old")
    thread = project.thread(5000, BEFORE)
    thread.call(NOON, "Agent", {"description": "Look"})
    thread.call(NOON + 1, "TaskCreate", {"subject": "Only a to-do"})
    pending = "- [ ] New (added 2026-04-21)"
    project.write(
        "pending-tasks-registry.md", "### Old\n**Status:** DONE 2026-04-22\n**Added:** 2026-04-14\n"
    )
    project.session(
        threads=[thread], banks=[(BEFORE, "A."), (NOON, "B."), (NOON + 600, "C.")], pending=pending
    )
    return gstack


def test_a_week_against_the_one_before(project, worked):
    need_git()
    for ts in (BEFORE, NOON, NOON + 1):
        project.git("commit", "-q", "--allow-empty", "-m", "Work", date=ts)
    retro = project.json("retro", "--week", "2026-W17")
    assert (retro["start"], retro["end"], retro["before"]["week"]) == ("2026-04-20", "2026-04-26", "2026-W16")
    assert {name: (now, retro["before"]["totals"][name]) for name, now in retro["totals"].items()} == {
        "skill_runs": (3, 1),
        "health": (8.2, 6),
        "learnings_added": (1, 1),
        "learnings_applied": (1, 0),
        "banks": (2, 1),
        "checkpoints": (0, 0),
        "compactions": (0, 0),
        "items_closed": (1, 0),
        "items_added": (1, 1),
        "fanout": (1, 0),
        "tokens": (10_800, 5400),
        "commits": (2, 1),
    }
    assert retro["skills"] == [
        {"branch": "feat/x", "skill": "review", "runs": 2},
        {"branch": "main", "skill": "ship", "runs": 1},
    ]
    assert retro["sessions"] == [{"id": "32", "name": "Targeting", "tokens": 10_800, "banks": 2, "fanout": 1}]


def test_markdown_keeps_text_as_text(project, worked):
    lines = project.run("retro", "--week", "2026-04-26", "--markdown").stdout.splitlines()
    assert lines[0] == "# Retro: 2026-W17, Apr 20 to Apr 26"
    assert "| Health score | 8.2 | 6.0 | +2.2 |" in lines
    assert r"- **new**: a \| \*b\* \<c\>" in lines
    assert "- **Trend**: 6.0 → 8.2" in lines


def test_naming_a_week(project):
    names = ("this", "last", "2026-w1", "Apr 19 2026")
    mondays = [date(2026, 4, 20), date(2026, 4, 13), date(2025, 12, 29), date(2026, 4, 13)]
    assert [named_week(name, NOON) for name in names] == mondays
    for bad in ("soon", "2026-W60", "01/02/2026"):
        project.run("retro", "--week", bad, code=2)
    assert project.json("retro")["totals"]["health"] is None


async def choose(app, key, text):
    await app.press(key)
    await app.sees("Type to narrow")
    await app.type(text)
    await app.press("enter")
    await app.until(lambda: "Type to narrow" not in app.text)


async def test_the_timeline_page_filters_and_opens_artifacts(project, worked):
    worked.checkpoint("20260425-090000-a.md", body=f"## Working on: {HOSTILE}\nThe text inside.")
    async with driving(project.workspace, clock=lambda: MONDAY + 8 * DAY) as app:
        await app.press("L")
        await app.sees("checkpoint")
        page = app.app.page
        total = len(page.list.items)
        assert "█" in page.chart.text
        assert "a[/bold]b" in app.text

        await choose(app, "@", "feat")
        assert [entry.skill for entry in page.list.items] == ["review", "review"]
        await app.press("escape")
        await choose(app, "#", "targ")
        assert [entry.title for entry in page.list.items] == ["C.", "B.", "A."]
        await app.press("enter")
        await app.sees("session-32-work.md:")
        await app.press("escape", "escape")
        await choose(app, "&", "/qa")
        assert [entry.skill for entry in page.list.items] == ["qa", "qa"]
        await choose(app, "&", "checkp")
        await app.press("enter")
        await app.sees("The text inside.")
        await app.press("escape", "escape", "3", "2")
        assert "Timeline · 32 Targeting" in app.text
        await app.press("escape", "escape")
        assert len(page.list.items) == total
        await app.press("/", *"ship", "enter")
        assert [entry.skill for entry in page.list.items] == ["ship"]


async def test_the_timeline_page_starts_empty_and_follows_the_files(project):
    project.session()
    async with driving(project.workspace, (40, 12)) as app:
        await app.press("L")
        await app.sees("Nothing has happened yet")
        project.run("bank", "32", "--note", "Fresh.")
        await app.until(lambda: [entry.title for entry in app.app.page.list.items] == ["Fresh."])


async def test_the_retro_page_turns_weeks_and_copies(project, worked, monkeypatch):
    monkeypatch.setattr("cockpit.tui.pages.retro.copy_text", lambda _: None)
    async with driving(project.workspace, clock=lambda: NOON + DAY) as app:
        await app.press("L", "V")
        await app.sees("2026-W17, Apr 20 to Apr 26, so far")
        for text in ("8.2 of 10  +2.2", "Fix first", "/review×2"):
            await app.sees(text)
        await app.press("left")
        await app.sees("6.0 of 10")
        await app.press("y")
        await app.hears("Copied 2026-W16")
        assert app.app.clipboard.startswith("# Retro: 2026-W16")
        await app.press("right")
        await app.sees("2026-W17")


async def test_the_retro_page_runs_the_checks_only_when_told_to(project):
    project.session(banks=[(ago(5), "A.")])
    project.configure(f"[health]\ntest = {json.dumps('mkdir ran')}")
    async with driving(project.workspace) as app:
        await app.press("L", "V")
        await app.sees("No score yet")
        await app.press("H")
        await app.sees("test: mkdir ran")
        assert not (project.root / "ran").exists()
        await app.press("y")
        await app.sees("10.0 of 10")


async def test_the_demo_has_a_past_and_leaves_gstack_alone(project):
    Gstack(project, "tea-shop").run("private", ago(1))
    before = sorted((project.home / ".gstack").rglob("*"))
    with staged() as workspace:
        async with driving(workspace, demo=True) as app:
            await app.press("L")
            await app.sees("one-page checkout")
            assert "private" not in {entry.skill for entry in app.app.page.list.items}
            await app.press("L", "V")
            await app.sees("Fix first")
    assert sorted((project.home / ".gstack").rglob("*")) == before
