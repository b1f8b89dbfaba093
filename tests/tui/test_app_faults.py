"""A bug becomes a notice and a log entry, and the app goes on."""

from pathlib import Path

import pytest
from textual.worker import WorkerFailed

from cockpit.base.files.folders import app_log
from cockpit.core.board.builder import BoardBuilder
from cockpit.tui.notifications import log_fault
from cockpit.tui.start import make_app
from support.pilot import Driver, driving


def bug(*_, **__):
    raise KeyError("[/bold] oops")


@pytest.mark.parametrize(
    ("broken", "keys", "shown"),
    [
        ("cockpit.features.handoff.since_bank.SinceBank.read", "D", "32 Targeting"),
        ("cockpit.tui.pages.fanout.read_tallies", "U F", "This could not be read"),
        ("cockpit.tui.pages.timeline.Chronicle", "L", "This could not be read"),
        ("cockpit.tui.pages.triage.read_trend", "t", "Rotate the key"),
        ("cockpit.tui.pages.cards.build_packet", "p", "Triage"),
        ("cockpit.tui.views.triage.item_line", "t", "This could not be drawn"),
        ("cockpit.tui.pages.home.Home._turn", "l", "32 Targeting"),
        ("cockpit.tui.actions.recall.Recall.refresh", "ctrl+f", "Recall"),
        ("cockpit.tui.actions.menus.offers", "ctrl+j", "esc close"),
    ],
    ids=["flow", "reading", "glimpse", "worker", "showing", "drawing", "key", "dialog-worker", "dialog"],
)
async def test_the_app_outlives_a_bug(project, monkeypatch, broken, keys, shown):
    project.session()
    async with driving(project.workspace) as driver:
        driver.app.forgiving = True
        monkeypatch.setattr(broken, bug)
        await driver.press(*keys.split())
        await driver.hears(f"KeyError: '[/bold] oops'. Its traceback is in {Path(app_log())}")
        await driver.sees(shown)
        project.session("7", "Newcomer", pending="- [ ] Another")
        await driver.until(lambda: driver.app.host.board.row("7"))
        await driver.press("escape", "escape")
        await driver.sees("7 Newcomer")
    assert Path(app_log()).read_text(encoding="utf-8").count(", in bug\n") == 1


@pytest.mark.parametrize(
    "start",
    [
        lambda app: app.page.set_interval(0.01, bug),
        lambda app: app.page.set_timer(0.01, bug),
        lambda app: app.call_later(bug),
    ],
    ids=["interval", "timer", "callback"],
)
async def test_the_app_outlives_a_bug_in_a_timer(project, start):
    async with driving(project.workspace) as driver:
        driver.app.forgiving = True
        start(driver.app)
        await driver.hears("KeyError")
        project.session("7", "Newcomer")
        await driver.sees("7 Newcomer")
    assert driver.told.count("KeyError") == 1


async def test_without_a_terminal_a_bug_fails_the_test(project, monkeypatch):
    project.session()
    monkeypatch.setattr("cockpit.features.handoff.since_bank.SinceBank.read", bug)
    with pytest.raises(WorkerFailed, match="oops"):
        async with driving(project.workspace) as driver:
            await driver.press("D")
            await driver.until(lambda: driver.app.return_code)


def test_the_log_is_bounded_and_a_log_that_cannot_be_written_is_named():
    log = Path(app_log())
    for _ in range(5):
        log_fault(ValueError("x" * 90_000))
    assert log.stat().st_size < 300_000 > Path(f"{log}.old").stat().st_size
    log.unlink()
    log.mkdir()
    assert "could not be saved" in log_fault(ValueError("x"))


async def test_toasts_that_gave_way_leave_nothing_behind(project):
    app = make_app(BoardBuilder(project.workspace))
    async with app.run_test(notifications=True) as pilot:
        for number in range(30):
            app.notify(f"Alert {number}", timeout=600)
            await Driver(app, pilot).sees(f"Alert {number}")
        assert len(app.screen.query("ToastHolder")) < 8
