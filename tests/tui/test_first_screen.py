"""With more sessions than fit, the first screen is painted before the rest are read."""

from cockpit.core.board.builder import BoardBuilder
from cockpit.tui.app import Cockpit
from cockpit.tui.start import make_app
from support.pilot import Driver, driving


async def test_it_claims_nothing_of_unread_sessions_and_a_key_finds_them_all(project, monkeypatch):
    for number in range(1, 13):
        project.session(str(number))
    monkeypatch.setattr(Cockpit, "_start_watching", lambda _: None)
    app = make_app(BoardBuilder(project.workspace, first=3))
    async with app.run_test(size=(120, 36)) as pilot:
        driver = Driver(app, pilot)
        await driver.sees("reading…")
        assert "Nothing needs you" not in driver.text
        await driver.press("G")
        assert app.home.row.id == "12"
        await driver.sees("CLOSED 12")


async def test_a_move_on_another_page_lays_nothing_out_again(project, monkeypatch):
    project.session(pending="- [ ] One\n- [ ] Two\n- [ ] Three")
    async with driving(project.workspace) as driver:
        await driver.press("t")
        await driver.sees("From tomorrow")
        await driver.app.workers.wait_for_complete()
        await driver.press("j")
        asked, refresh = [], driver.app.page.refresh
        monkeypatch.setattr(driver.app.page, "refresh", lambda *a, **k: asked.append(k) or refresh(*a, **k))
        await driver.press("j")
        assert driver.app.page.list.item.item.title == "Three"
        assert not any(options.get("layout") for options in asked)
