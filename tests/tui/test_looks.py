"""What must hold on every page, at every width."""

import re
import time
from datetime import datetime

import pytest

from cockpit.demo.generate import Shop
from cockpit.demo.habits import add_habits
from cockpit.demo.jobs import with_jobs
from cockpit.features.catalog import BY_ID, PAGES, SCREENS, key_screen, keymap
from cockpit.tui.command_box import offers
from cockpit.tui.views import bars
from cockpit.widgets.spans import Span, fit, prose, width_of, wrap
from cockpit.widgets.textual_private import toasts
from support.pilot import driving
from support.project import ago


@pytest.fixture
def shop(demo_at):
    now = time.time()
    workspace = with_jobs(demo_at(now), now)
    add_habits(Shop(workspace.root.parent, now), workspace)
    return workspace


def texts(lines):
    return ["".join(span.text for span in line).rstrip() for line in lines]


@pytest.mark.parametrize("width", [40, 80, 100, 160])
def test_the_six_screens_all_have_a_place_and_their_names_at_80(project, width):
    names = ["Sessions", "Brief", "Triage", "Memory", "Usage", "History"]
    assert list(SCREENS) == names
    for page, part in PAGES.items():
        line = bars.tab_bar("shop", page, False, keymap({})[0], width)
        tabs = [span for span in line if span.link]
        assert width_of(line) <= width
        assert [PAGES[span.link].screen for span in tabs] == names
        assert [span.text for span in tabs if span.role == "tab"] == [part.screen]
        assert width < 80 or [span.text for span in tabs] == names
        assert width_of(bars.part_bar(page, keymap({})[0], width)) <= width


async def test_brackets_walk_the_six_screens(project):
    async with driving(project.workspace) as driver:
        visited = []
        for _ in SCREENS:
            await driver.press("]")
            visited.append(driver.app.page.NAME)
    assert visited == ["brief", "triage", "memory", "usage", "timeline", "sessions"]


async def test_a_pane_with_nothing_in_it_gives_its_rows_to_the_board(project):
    project.session(pending="")
    async with driving(project.workspace) as driver:
        home = driver.app.home
        assert (driver.text.count("╭"), home.table.region.height) == (0, 33)
        project.run("triage", "add", "Order clay")
        await driver.sees("Order clay")
        assert (driver.text.count("╭"), home.table.region.height) == (1, 30)


async def test_a_collision_reaches_the_strip_and_is_dismissed_in_the_brief(project):
    for number in ("7", "32"):
        thread = project.thread(9000)
        thread.call(ago(5), "Edit", {"file_path": str(project.root / "bids.py")})
        project.session(number, threads=[thread])
    assert "changed bids.py" in project.json("brief")["at_risk"][0]["text"]
    async with driving(project.workspace) as driver:
        await driver.until(lambda: "32 and 7 changed bids.py" in driver.app.page.strip.text)
        await driver.press("S")
        await driver.sees("Let one session own the file")
        await driver.press("x")
        await driver.until(lambda: "bids.py" not in driver.text)
        await driver.press("G", "S")
        await driver.sees("Set domain")
        await driver.press("a", "enter")
        await driver.hears("Set the domain of 7")
    assert project.json("supervise")["findings"] == []


def test_wrapping_and_cutting():
    assert texts(wrap([Span("one ○\u00a0two three")], 8)) == ["one", "○\u00a0two", "three"]
    assert texts(prose("12. one two three", 12)) == ["12. one two", "    three"]
    assert fit([Span("ab"), Span("日本語", "dim")], 6) == [Span("ab"), Span("日 …", "dim")]
    assert width_of(fit([Span("ab")], 6)) == 6


def test_the_dock_takes_the_words_on_the_screen(project):
    project.session()
    board = project.board()
    for typed, expected in (("preferences", "profile"), ("packet", "packet"), ("unbanked 32", "diff")):
        assert offers(board, typed, None)[0].action.id == expected
    assert [offers(board, name, None)[0].action.id for name in SCREENS] == [
        parts[0].id for parts in SCREENS.values()
    ]


@pytest.mark.parametrize("size", [(40, 36), (80, 24)])
async def test_the_demo_fills_every_page_and_each_part_opens_from_its_screen(shop, size):
    shown = {"sessions": "Storefront", "brief": "38 Approve", "triage": "Approve the", "packet": "Approved"}
    shown |= {
        "supervisor": "Evidence",
        "profile": "in all",
        "fanout": "/20",
        "banks": "25 Spring",
        "usage": "─◆",
        "timesheet": "in all",
    }
    shown |= {
        "memory": "Lint",
        "timeline": "checkpoint",
        "retro": "Fix first",
        "audit": "stockfeed",
        "evals": "83%",
        "jobs": "Approve the checkout",
    }
    async with driving(shop, size, demo=True) as driver:
        assert shown.keys() > PAGES.keys()
        for page in [*shown, "timeline", "supervisor"]:
            screen = key_screen(BY_ID[page])
            await driver.press(SCREENS[screen][0].key if screen else "s", BY_ID[page].key)
            opened = {"packet": "triage", "supervisor": "brief"}.get(page, page)
            await driver.until(lambda opened=opened: opened == driver.app.page.NAME)
            await driver.sees(shown[page])
            assert driver.text.rstrip().endswith("? help")


async def test_the_demos_triage_has_a_history_to_judge(shop):
    async with driving(shop, demo=True) as driver:
        await driver.press("t")
        await driver.sees("Over the last 14 days")


@pytest.mark.parametrize(
    ("key", "advice"),
    [
        ("t", "Nothing is pending"),
        ("p", "Nothing is pending"),
        ("UF", "No subagent"),
        ("LB", "Press b"),
        ("U", "No thread has used"),
        ("M", "No memory yet"),
        ("L", "Nothing has happened"),
    ],
)
async def test_an_empty_page_is_one_pane_with_no_dead_keys(project, key, advice):
    async with driving(project.workspace, (80, 24)) as driver:
        await driver.press(*key)
        await driver.sees(advice)
        await driver.until(lambda: driver.text.count("╭") == 1, "one pane")
        assert not re.search("enter|edit|close|choose|filter", driver.text.splitlines()[-1])


@pytest.mark.parametrize("width", [40, 80])
async def test_what_a_fork_costs_is_in_sight_before_it_is_agreed_to(demo_at, width):
    # End of day offers the sessions that were touched today, and just after midnight there are none.
    noon = datetime(2026, 4, 24, 12).timestamp()
    async with driving(demo_at(noon), (width, 24), clock=lambda: noon, demo=True) as driver:
        await driver.press("W")
        await driver.sees("forks 164k tokens")
        await driver.press("*")
        await driver.until(lambda: "[ ] skip" in driver.text and "[x]" not in driver.text)
        await driver.press("*")
        await driver.until(lambda: "[x]" in driver.text and "[ ] skip" not in driver.text)


async def test_a_narrow_dock_says_what_a_question_would_do(project):
    async with driving(project.workspace, (40, 24)) as driver:
        await driver.press(":")
        await driver.type("what should I do about the bids today?")
        await driver.sees("no model is set up")


async def test_toasts_do_not_pile_up_but_a_failure_stays(project):
    async with driving(project.workspace) as driver:
        app = driver.app

        async def left(*expected):
            await driver.until(lambda: tuple(n.message for n in toasts(app)) == expected, expected)

        app.report("Failed", ok=False)
        for number in range(6):
            app.report(f"Done {number}")
        await left("Failed", "Done 5")
        for text in "abcc":
            app.notify(text)
        await left("Failed", "b", "c")


async def test_an_answer_that_was_read_stays_read_when_its_thread_is_filed(project):
    project.session()
    project.thread(9000, at=ago(2)).register(ago(1), "idle")
    async with driving(project.workspace) as driver:
        await driver.sees("◆ done")
        await driver.press("v")
        await driver.until(lambda: not driver.app.host.board.unfiled[0].unread)
        await driver.press("f", "3", "2", "enter")
        await driver.until(lambda: not driver.app.host.board.unfiled)
        assert not driver.app.host.board.row("32").unread
