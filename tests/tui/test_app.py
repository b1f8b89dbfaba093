"""The app, driven by keys and the mouse."""

import re
import time

import pytest

from cockpit.base.files.phrases import tokens
from cockpit.core.sessions.survey import Survey
from cockpit.demo.generate import Shop
from cockpit.demo.stage import play
from cockpit.features.catalog import ACTIONS, BY_ID, EVERYWHERE, PAGES, keyed_actions, keymap
from cockpit.features.usage.tokens import read_usage
from cockpit.widgets.textual_private import toasts
from support.pilot import driving
from support.project import HOSTILE, ago


@pytest.fixture
def shop(tmp_path, monkeypatch):
    made = Shop(tmp_path.resolve(), time.time())
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(made.claude))
    made.workspace = made.generate()
    return made


@pytest.fixture
async def demo(shop):
    async with driving(shop.workspace, demo=True) as driver:
        yield driver


def selected(driver):
    return driver.app.home.row.id


def test_no_id_or_key_means_two_things():
    assert len(BY_ID) == len(ACTIONS)
    keys = [(action.page, action.key) for action in ACTIONS if action.key]
    assert len(keys) == len(set(keys))
    everywhere = {action.key: action.id for action in ACTIONS if not action.page}
    taken_over = {(a.id, everywhere[a.key]) for a in ACTIONS if a.page and a.key and a.key in everywhere}
    same_verb = {("profile-edit", "edit"), ("standing-correct", "edit"), ("profile-new", "new")}
    same_kind = {
        ("triage-defer", "snooze"),
        ("brief-defer", "snooze"),
        ("profile-mute", "snooze"),
        ("triage-assign", "file"),
    }
    same_kind |= {(name, "resume") for name in ("packet-send", "evals-run", "jobs-run")}
    assert taken_over == same_kind | same_verb


def test_at_most_thirty_keys_work_on_every_screen():
    keys = keymap({})[0]
    everywhere = set.intersection(
        *({one.id for one in keyed_actions(("", page), keys, ()).values()} for page in PAGES)
    )
    assert everywhere <= EVERYWHERE <= BY_ID.keys()
    assert len(EVERYWHERE) <= 30


async def test_a_key_that_the_user_chose_works_on_every_screen(project):
    project.session()
    project.configure('[keys]\nfanout = "F"')
    async with driving(project.workspace) as driver:
        await driver.press("P")
        assert driver.app.page.NAME == "sessions"
        await driver.press("F")
        await driver.until(lambda: driver.app.page.NAME == "fanout")


@pytest.mark.parametrize("key", ["s", "t", "p", "M", "L"])
async def test_the_help_fits_80_by_24(shop, key):
    async with driving(shop.workspace, (80, 24)) as driver:
        await driver.press(key, "?")
        await driver.sees("explains every action")
        page = driver.app.page
        labels = [page.labels().get(action.id, action.label)[:12] for action in page.keyed.values()]
        assert [label for label in labels if label not in driver.text] == []


async def test_fifteen_sessions_fit_80_by_24(shop):
    async with driving(shop.workspace, (80, 24)) as driver:
        active = [row.label[:14] for row in driver.app.host.board.sessions if not row.ended]
        assert len(active) == 15
        assert [label for label in active if label not in driver.text] == []
        await driver.sees("npm run migrate -- --env staging")


async def test_numbers_arrows_and_next_select(demo):
    for keys, expected in (
        ("j j k down down", "32"),
        ("3 8 b", "38B"),
        ("escape 2 9", "29"),
        ("n", "38"),
        ("n", "38"),
    ):
        await demo.press(*keys.split())
        assert selected(demo) == expected
    assert "demo launches nothing" not in demo.text


async def test_a_key_after_a_wrong_number_hits_no_session(demo):
    await demo.press("3", "3", "r")
    assert "no session 33" in demo.told
    assert "demo launches nothing" not in demo.text


@pytest.mark.parametrize(("typed", "session"), [("jjjjjjjr", "27"), (":resume legal\r", "36")])
async def test_keys_typed_ahead_arrive_in_order(demo, typed, session):
    demo.burst(typed)
    await demo.sees(f"Resuming {session}")


async def test_the_filter_and_ended_sessions(demo):
    await demo.type("/stor")
    await demo.press("enter")
    assert [row.id for row in demo.app.home.table.items if row.key] == ["38"]
    await demo.type("/zz")
    await demo.sees("Nothing matches")
    await demo.press("escape")
    assert "Ads Audit" not in demo.text
    await demo.press(".")
    await demo.sees("Ads Audit")


async def test_the_detail_tabs_evidence_and_mouse(demo):
    await demo.pilot.click(demo.app.home.table, offset=(12, 6))
    assert selected(demo) == "32"
    await demo.press("v", "left", "left")
    await demo.sees("Audiences rebuilt")
    assert demo.text.index("Bids capped") < demo.text.index("Audiences rebuilt")
    for shown in ("Rotate the ads API key", "You  "):
        await demo.press("right")
        await demo.sees(shown)
    await demo.press("escape", "i")
    await demo.sees("registry says 'idle'")
    assert "expired" in demo.text
    await demo.press("escape", "D")
    await demo.sees("Unbanked: 12 prompts, 4 files")
    await demo.press("escape")
    await demo.sees("Sessions  Brief")
    await demo.pilot.click("#tabs", offset=(demo.text.index("Brief"), 0))
    await demo.sees("Who needs me")


async def test_a_long_bank_log_can_be_read_to_its_end(project):
    project.session(banks=[(ago(9000 - n), f"Entry {n}. " + "word " * 100) for n in range(400)])
    async with driving(project.workspace) as driver:
        await driver.press("v", "h", "h", "G")
        await driver.sees("Entry 0.")


async def test_the_dock_suggests_completes_and_shows_a_large_forks_tokens(demo):
    await demo.press("ctrl+j")
    await demo.sees("go 38 Storefront")
    await demo.type("ban")
    await demo.press("tab")
    await demo.type("store")
    await demo.press("enter")
    await demo.sees("252k tokens")
    await demo.press("c")
    await demo.hears("cockpit bank 38")
    assert "cockpit bank 38" in demo.app.clipboard
    await demo.press("1", "8", "b")
    await demo.sees("Nothing is unbanked")
    await demo.press("y")
    await demo.sees("--fork-session")


async def test_an_unavailable_action_says_why_and_a_live_session_is_gone_to(demo):
    await demo.press("3", "8", "b", "b")
    await demo.hears("has expired")
    await demo.press("4", "7", "enter")
    await demo.hears("would take you to 47 Finance")
    await demo.until(lambda: not demo.app.host.board.row("47").unread)


async def test_the_palette_help_and_remapped_keys(project):
    project.session()
    project.configure('[keys]\nrename = "x"\nnonsense = "Z"')
    async with driving(project.workspace) as driver:
        assert "keys.nonsense" in driver.told
        await driver.press("x")
        await driver.type("Ads")
        await driver.press("enter")
        await driver.sees("32 Ads")
        await driver.press("ctrl+p")
        await driver.type("help")
        await driver.press("enter")
        await driver.sees("x   rename")


async def test_each_brief_line_opens_its_source(demo):
    await demo.press("d")
    await demo.sees("Who needs me")
    await demo.press("j", "enter")
    await demo.until(lambda: demo.app.page is demo.app.home and selected(demo) == "38")
    await demo.press("d", "/", *"courier", "enter", "enter")
    await demo.sees("pending-tasks-registry.md:5")


async def test_the_screen_follows_the_files_and_keeps_the_selection(project):
    thread = project.thread(40_000)
    project.session(threads=[thread])
    async with driving(project.workspace) as driver:
        project.session("7", "Newcomer")
        await driver.sees("7 Newcomer")
        assert selected(driver) == "32"
        thread.reply(time.time(), "More", 200_000)
        await driver.sees("50%")
        thread.register(time.time(), "waiting")
        await driver.sees("▲ needs you")
        await driver.until(lambda: any("waits for permission" in n.message for n in toasts(driver.app)))
        project.run("bank", "7", "--note", "Banked from a shell")
        await driver.sees("Banked from a shell")


async def test_a_newcomer_files_a_thread_under_a_new_session_and_another_beside_it(project):
    async with driving(project.workspace) as driver:
        await driver.sees("No sessions or threads here yet")
        first, second = project.thread(9000, at=ago(9)), project.thread(9000, at=ago(5))
        await driver.until(lambda: len(driver.app.host.board.unfiled) == 2)
        await driver.press("g", "f", "enter")
        await driver.hears("Filed under session 1")
        await driver.until(lambda: selected(driver) == "1" and len(driver.app.host.board.unfiled) == 1)
        await driver.press("j", "f", "1", "enter")
        await driver.until(lambda: not driver.app.host.board.unfiled)
    assert project.status("1")["threads"] == [first.id, second.id]


async def test_the_lifecycle_keys(project):
    project.session()
    async with driving(project.workspace) as driver:
        await driver.press("N", "enter", *"Legal", "enter")
        await driver.until(lambda: selected(driver) == "33")
        await driver.press("E")
        await driver.agree()
        await driver.sees("shows 1 ended")
        await driver.press("3", "3")
        await driver.choose("reopen")
        await driver.until(lambda: not driver.app.host.board.row("33").ended)
        await driver.press("z")
        await driver.sees("33 z Legal")
        await driver.choose("archive")
        await driver.agree()
        await driver.until(lambda: not driver.app.host.board.row("33"))
    assert (project.root / "memory/working-context/archive/session-33-legal.md").exists()


@pytest.mark.parametrize("size", [(160, 45), (40, 20), (12, 6)])
async def test_users_text_stays_text_on_every_page(project, size):
    thread = project.thread(330_000)
    thread.prompt(ago(2), HOSTILE)
    thread.call(time.time(), "Agent", {"description": HOSTILE})
    thread.register(ago(1), "waiting", name=HOSTILE)
    project.session(name=HOSTILE, threads=[thread], banks=[(ago(60), HOSTILE)], pending=f"- {HOSTILE}")
    project.write("memory/working-context/session-40-[red].md", b"\0\1\0\0")
    project.write("memory/vault/Page.md", f"⚠ {HOSTILE}")
    project.write("CLAUDE.md", f"⚠ {HOSTILE}")
    project.run("calibration", "add", "--content", HOSTILE)
    async with driving(project.workspace, size, demo=True) as driver:
        dialogs = ["i", "D", "b", "E", "m", "W", "?", "ctrl+j", "ctrl+p", "z", "left"]
        for key in dialogs:
            await driver.press(key)
            assert "\x1b" not in driver.text
            await driver.press("escape")
        for page in PAGES:
            await driver.choose(page)
            await driver.until(lambda page=page: page == driver.app.page.NAME)
            if size[0] == 160 and page not in ("jobs", "retro", "audit", "evals"):
                await driver.sees("a[/bold]b" + " [@click=app.quit]x[/]" * (page != "fanout"))
            await driver.press("j")
            assert "\x1b" not in driver.text
        assert driver.app.is_running


async def test_the_fan_out_and_usage_pages(demo, shop):
    await demo.press("3", "2", "U")
    for shown in ("5-hour limit 71%", "Context of 32", "─▼─", "─◆─"):
        await demo.sees(shown)
    used = read_usage(Survey(shop.workspace), everywhere=False)
    assert re.search(f"32 Targeting.* {tokens(used.by_session()['32'].uncached)}", demo.app.page.list.text)
    await demo.press("F")
    await demo.sees("site/checkout/form.js")
    # Soon after midnight, part of the demo's work was yesterday's, and two sessions may be as busy.
    page = demo.app.page
    assert page.row.fanout == max(row.fanout for row in demo.app.host.board.sessions)
    assert re.search(f"▸{page.row.label}.* {page.row.fanout}/20", page.list.text)


def test_the_demos_story_keeps_changing_its_files(shop):
    from cockpit.core.board.builder import BoardBuilder

    builder, states = BoardBuilder(shop.workspace), set()
    for beat in range(24):
        play(shop, shop.workspace, beat, time.time())
        board = builder.build()
        states.add(board.row("25").state.live)
    assert (states, len(board.row("25").session.banks), board.problems) == ({"idle", "working"}, 3, ())
