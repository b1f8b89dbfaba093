"""On a board of several workspaces, each screen of the day covers them all, or the one that is chosen."""

import json
import time

import pytest

from cockpit.base.files.dates import DAY, local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.known import last_board_had
from cockpit.core.actions.launch import Launcher
from cockpit.core.triage.trend import Day, verdict
from cockpit.features.usage.report import last_spends
from cockpit.tui.pages.timesheet import TimesheetPage
from support.pilot import driving
from support.project import Project

FILE = "memory/working-context/session-32-work.md"


@pytest.fixture
def clients(project):
    """Both have a session 32, with the same stale item."""
    both, old = (
        (project, Project(project.root.parent / "ads", project.home)),
        local_day(time.time() - 40 * DAY),
    )
    for one in both:
        one.own = one.thread(5000, at=time.time() - 5)
        one.session(
            name=f"Of {one.root.name}", threads=[one.own], pending=f"- [ ] Rotate the key (added {old})"
        )
        one.run("workspaces", "add", one.root)
    return both


def closed(clients):
    return ["[x]" in one.read(FILE) for one in clients]


async def only(driver, name):
    await driver.press("O")
    await driver.sees("Show which")
    await driver.press(*name, "enter")


async def test_triage_decides_and_undoes_in_each_items_own_workspace(clients):
    async with driving(None) as driver:
        await driver.press("t")
        await driver.sees("2 open")
        await driver.press("j", "x")
        await driver.until(lambda: closed(clients) == [False, True])
        await driver.press("u")
        await driver.sees("2 open")
        await driver.press("*", "x")
        await driver.hears("2 items")
        await driver.press("u")
        await driver.until(lambda: closed(clients) == [False, False])
        await only(driver, "ads")
        await driver.sees("1 open")
        assert "only ads" in driver.text and "shop/32" not in driver.text


async def test_the_brief_covers_both_and_decides_items(clients):
    async with driving(None) as driver:
        await driver.press("d")
        await driver.sees("shop/32 Rotate the key")
        await driver.press("G")
        await driver.sees("x close")
        await driver.press("x")
        await driver.until(lambda: closed(clients) == [False, True])
        await driver.until(lambda: "ads/32 Rotate" not in driver.text)
        await driver.press("G", "K")
        await driver.until(lambda: "Rotate the key" not in driver.text.partition("What went stale")[2][:400])
        assert "kept" in clients[0].read(FILE).lower()


async def test_search_finds_another_clients_decision_first(clients):
    clients[0].write("memory/post.md", "# Post\n\nPostage is slow in December.\n")
    clients[1].write("memory/cap.md", "# Cap\n\nWe decided that postage is capped at four pounds.\n")
    async with driving(None) as driver:
        await driver.press("ctrl+f")
        await driver.type("postage capped")
        await driver.sees("four pounds")
        await driver.press("escape")
        await only(driver, "shop")
        await driver.press("ctrl+f")
        await driver.type("pounds")
        await driver.sees("Nothing found")


async def test_usage_adds_the_workspaces_up(clients):
    async with driving(None) as driver:
        await driver.press("U")
        await driver.sees("All sessions")
        total, *each = (one for one in driver.app.page.list.items if one.session is None)
        assert [one.workspace for one in each] == ["shop", "ads"]
        assert [sum(day.output for day in one.days.values()) for one in (total, *each)] == [800, 400, 400]
        host, listed = driver.app.hosts[1], driver.app.page.list.items
        assert last_spends(host.workspace) == [one for one in listed if one.workspace == "ads"]


async def test_typing_a_shared_number_steps_through_its_workspaces(clients):
    async with driving(None) as driver:
        seen = [driver.app.host.name]
        for _ in range(2):
            await driver.press("3", "2")
            seen.append(driver.app.host.name)
        assert seen[0] == seen[2] != seen[1]


async def test_any_folder_can_be_added_and_that_board_is_remembered(project):
    project.session()
    (project.home / "new client").mkdir()
    async with driving(project.workspace) as driver:
        assert not last_board_had(project.root)
        await driver.press("ctrl+w")
        await driver.sees("add a folder")
        await driver.press("a")
        await driver.type("~/new client")
        await driver.press("enter")
        await driver.sees("Which projects")
        await driver.press("enter")
        await driver.sees("new-client")
    assert last_board_had(project.root) and not last_board_had(project.home)


async def test_wrap_up_asks_once_goes_on_past_a_failure_and_leaves_its_summary(clients, monkeypatch):
    launched = []

    async def carry_out(self, survey, launch, **_):
        launched.append((self.workspace.name, self.unattended))
        if self.workspace.name == "shop":
            raise CockpitError("Not logged in.")
        return launch

    monkeypatch.setattr(Launcher, "carry_out", carry_out)
    async with driving(None) as driver:
        await driver.press("W")
        await driver.sees("ads/32 Of ads")
        await driver.sees("End of day")
        await driver.press("enter")
        await driver.sees("Today you spent")
        assert "1 of 2 sessions" in driver.text and "shop/32 Of shop: Not logged in." in driver.text
    assert launched == [("shop", True), ("ads", True)]


def test_restore_offers_what_died_together_in_different_workspaces_unfiled_threads_too(clients):
    shop, ads = clients
    unfiled = ads.thread(3000)

    def end(one, thread):
        for event, fields in (("SessionStart", {"source": "startup"}), ("SessionEnd", {"reason": "other"})):
            one.hook(event, thread, "event", env={"CLAUDE_PROJECT_DIR": str(one.root)}, **fields)

    end(shop, shop.own)
    assert shop.json("restore", "-A", "--print")["launches"] == []
    end(ads, unfiled)
    # However slowly the hooks ran, these two ended together.
    path = shop.home / "cockpit/state/vanished.json"
    times = json.loads(path.read_text())
    assert times.keys() == {"version", shop.own.id, unfiled.id}
    path.write_text(json.dumps(times | {shop.own.id: times[unfiled.id], unfiled.id: times[shop.own.id]}))
    offered = shop.json("restore", "-A", "--print")
    assert [(one["workspace"], one["session"]) for one in offered["launches"]] == [("shop", "32")]
    assert [(one["workspace"], one["thread"]) for one in offered["unfiled"]] == [("ads", unfiled.id)]


@pytest.mark.parametrize(
    ("today", "said"), [((2, 1, 5), "got better"), ((2, 3, 5), "is mixed"), ((4, 1, 6), "got worse")]
)
def test_the_verdict_compares_today_with_fourteen_days_ago(today, said):
    def day(back, counts):
        flags = dict(zip(("stale", "gated", "no-acceptance"), counts, strict=True)) if counts else None
        return Day(local_day(1.8e9 - back * DAY), 0, 0, flags)

    days = [day(back, {20: (9, 9, 9), 14: (4, 1, 5), 0: today}.get(back)) for back in range(27, -1, -1)]
    assert verdict([days]).startswith(f"Over the last 14 days the backlog {said}: stale 4 → {today[0]}")
    assert verdict([days[-1:]]).startswith("From tomorrow")


async def test_a_long_workspace_name_never_hides_the_sessions_number(clients):
    other = Project(clients[0].root.parent / "the-clinic-of-the-north-limited", clients[0].home)
    other.session(threads=[other.thread(5000, at=time.time() - 5)], pending="- [ ] Sign (waiting on you)")
    other.run("workspaces", "add", other.root)
    async with driving(None) as driver:
        await driver.press("d")
        await driver.sees("the-cl…mited/32 Sign")
        await driver.press("t")
        await driver.sees("the-cli…limited/32")
        await driver.press("W")
        await driver.sees("the-cl…mited/32")


async def test_the_timesheet_follows_a_client_that_is_not_selected(clients, monkeypatch):
    monkeypatch.setattr(TimesheetPage, "REST", 0)
    async with driving(None) as driver:
        await driver.choose("timesheet")
        await driver.sees("ads/32 Of ads")
        await driver.sees("all workspaces")
        (other,) = (one for one in clients if one.root.name != driver.app.host.name)
        other.write(FILE, other.read(FILE).replace("Of ", "Renamed "))
        await driver.sees("32 Renamed")
