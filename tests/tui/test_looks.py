"""What must hold on every page, at every width."""

import re
import time

import pytest

from cockpit.core.actions.catalog import BY_ID, PAGES, keymap
from cockpit.core.actions.command_box import offers
from cockpit.demo.jobs import with_jobs
from cockpit.tui.views import bars
from cockpit.widgets.spans import Span, fit, prose, width_of, wrap
from cockpit.widgets.textual_private import toasts
from support.pilot import driving
from support.project import ago


@pytest.fixture
def shop(demo_at):
    now = time.time()
    return with_jobs(demo_at(now), now)


def texts(lines):
    return ["".join(span.text for span in line).rstrip() for line in lines]


@pytest.mark.parametrize("width", [40, 80, 100, 160])
def test_thirteen_tabs_all_have_a_place(project, monkeypatch, width):
    pages = dict(list((PAGES | {"spare": "Thirteenth"}).items())[:13])
    monkeypatch.setattr(bars, "PAGES", pages)
    board, keys = project.board(), keymap({})[0] | {"spare": "X"}
    for current, name in pages.items():
        line = bars.tab_bar(board, current, False, keys, width)
        assert width_of(line) <= width
        assert [span.link for span in line if span.link] == list(pages)
        assert Span(name, "tab", current) in line


def test_wrapping_and_cutting():
    assert texts(wrap([Span("one ○\u00a0two three")], 8)) == ["one", "○\u00a0two", "three"]
    assert texts(prose("12. one two three", 12)) == ["12. one two", "    three"]
    assert fit([Span("ab"), Span("日本語", "dim")], 6) == [Span("ab"), Span("日 …", "dim")]
    assert width_of(fit([Span("ab")], 6)) == 6


def test_the_dock_takes_the_words_on_the_screen(project):
    project.session()
    board = project.board()
    for typed, expected in (("decide", "packet"), ("packet", "packet"), ("unbanked 32", "diff")):
        assert offers(board, typed, None)[0].action.id == expected
    assert [offers(board, name, None)[0].action.id for name in PAGES.values()] == list(PAGES)


@pytest.mark.parametrize("size", [(40, 36), (80, 24)])
async def test_the_demo_fills_every_page_and_each_page_key_works_from_the_page_before(shop, size):
    shown = {"sessions": "Storefront", "brief": "38 Approve", "triage": "Approve the", "packet": "Approved"}
    shown |= {"supervisor": "collision", "fanout": "/20", "banks": "25 Spring", "usage": "─◆"}
    shown |= {
        "memory": "Lint",
        "timeline": "checkpoint",
        "retro": "Fix first",
        "jobs": "Approve the checkout",
    }
    async with driving(shop, size, demo=True) as driver:
        for page in [*shown, "timeline", "supervisor"]:
            await driver.press(BY_ID[page].key)
            await driver.until(lambda page=page: page == driver.app.page.NAME)
            await driver.sees(shown[page])
            assert driver.text.rstrip().endswith("? help")


async def test_the_demos_triage_has_a_history_for_every_flag(shop):
    async with driving(shop, demo=True) as driver:
        await driver.press("t")
        await driver.sees("no criteria")
        for name in ("stale", "wait on you", "escalate", "no criteria"):
            assert re.search(f"{name} +·*[▁-▇]{{14}}", driver.app.page.trend.text)


@pytest.mark.parametrize(
    ("key", "advice"),
    [
        ("t", "Items come from"),
        ("p", "A pending item"),
        ("S", "All clear"),
        ("F", "No subagent"),
        ("B", "Press b"),
        ("U", "No thread of this"),
        ("M", "No memory yet"),
        ("L", "Nothing has happened"),
    ],
)
async def test_an_empty_page_is_one_pane_with_no_dead_keys(project, key, advice):
    async with driving(project.workspace, (80, 24)) as driver:
        await driver.press(key)
        await driver.sees(advice)
        await driver.until(lambda: driver.text.count("╭") == 1, "one pane")
        assert not re.search("enter|edit|close|choose|filter", driver.text.splitlines()[-1])


@pytest.mark.parametrize("width", [40, 80])
async def test_what_a_fork_costs_is_in_sight_before_it_is_agreed_to(shop, width):
    async with driving(shop, (width, 24), demo=True) as driver:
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
        await driver.press("j", "v")
        await driver.until(lambda: not driver.app.board.unfiled[0].unread)
        await driver.press("f", "3", "2", "enter")
        await driver.until(lambda: not driver.app.board.unfiled)
        assert not driver.app.board.row("32").unread
