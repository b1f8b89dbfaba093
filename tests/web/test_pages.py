"""The user's jobs, in a real browser."""

import asyncio
import os
import time
from pathlib import Path

import pytest

from cockpit.core.requests import queue
from cockpit.core.sessions import outbox
from support.hooks import asking, held
from support.project import HOSTILE, Project, ago
from support.repository import committed, working, worktree
from support.web import DESKTOP, PATIENCE, PHONE, Served, agree, browsing, hears, needed, sees, tap, visit

CARD = "- [ ] Approve the copy (waiting on you)\n- [ ] Sign the lease (waiting on you)\n- [ ] Rotate the key"
QUESTION = {"question": "Which box?", "options": [{"label": "Red"}, {"label": "Blue"}]}
SMALL = """[...document.querySelectorAll("a,button,summary,textarea,label,[type=search]")].filter((one) => {
    const { width, height } = one.getBoundingClientRect();
    return one.checkVisibility() && (width < 44 || height < 44);
}).map((one) => one.outerHTML)"""


async def until(holds):
    async with asyncio.timeout(PATIENCE):
        while not holds():
            await asyncio.sleep(0.05)


@pytest.fixture
def thread(project):
    made = project.thread(1000)
    project.session(threads=[made], pending=CARD)
    return made


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
async def test_each_kind_of_request_comes_by_itself_and_is_answered(project, thread, size):
    with Served("web") as served:
        async with browsing(served, size) as page:
            await sees(page, "Nothing needs you")
            with asking(project, thread, "Bash", {"command": "make\nrm -r old"}) as decision:
                await sees(page, "rm -r old")
                await tap(page, "Allow")
                assert (await asyncio.to_thread(decision))["behavior"] == "allow"
                await hears(page, "Allowed")
            with asking(project, thread, "ExitPlanMode", {"plan": "# Round once"}) as decision:
                await page.get_by_text("Send it back with changes").click()
                await page.get_by_label("What to do instead").fill("Round twice")
                # What was typed outlives an update of the page.
                project.session("33", "Another", [waiting := project.thread(1000)])
                waiting.register(time.time(), "waiting")
                await sees(page, "33 Another")
                await tap(page, "Send back")
                assert "Round twice" in (await asyncio.to_thread(decision))["message"]
            with asking(project, thread, "AskUserQuestion", {"questions": [QUESTION]}) as decision:
                await page.get_by_label("Your own answer").fill("but small")
                await page.get_by_label("Blue").check()
                await tap(page, "Answer")
                assert (await asyncio.to_thread(decision))["updatedInput"]["answers"] == {
                    "Which box?": "Blue"
                }


async def test_with_no_connection_decisions_wait_and_arrive_once_but_an_answer_does_not(project, thread):
    state = project.workspace.state
    with asking(project, thread, "Bash", {"command": "make"}), Served("web") as served:
        async with browsing(served) as page:
            other = await page.context.new_page()
            await visit(other, f"{served.address}/triage")
            await sees(page, "make")
            served.process.terminate()
            for one in (page, other):
                await sees(one, "connection is lost")
            await tap(page, "Allow")
            await hears(page, "nothing was sent")
            await tap(other, "Approved")
            await other.get_by_label("A note on Approve").fill("With the new price")
            await tap(other, "Send 1 decision")
            await tap(other, "Done")
            await sees(other, "Kept on this device")
            served.process.wait(30)
            with Served("web", "--port", str(served.port)):
                await until(lambda: outbox.waiting(state, "32") and len(project.json("triage")["items"]) == 2)
                (told,) = outbox.take(state, "32", 9999)
                assert "Approved" in told and "With the new price" in told
                await visit(other, "/triage")
                await sees(other, "has been told")
                assert (
                    not outbox.waiting(state, "32") and project.json("requests")["requests"][0]["answerable"]
                )


async def test_cards_are_chosen_sent_cleared_and_undone(project, thread):
    def states():
        return sorted((card["state"], card["note"]) for card in project.json("triage", "packet")["items"])

    with Served("web") as served:
        async with browsing(served, DESKTOP) as page:
            await visit(page, "/triage")
            for title in ("Approve the copy", "Sign the lease"):
                await (
                    page.locator("form", has_text=title).get_by_role("button", name="Rejected").press("Enter")
                )
            await page.get_by_label("A note on Sign").press_sequentially("Too dear")
            assert states() == [("cleared", "")] * 2
            await tap(page, "Send 2 decisions")
            await until(lambda: len(outbox.waiting(project.workspace.state, "32")) == 2)
            await until(lambda: states() == [("confirmed", ""), ("confirmed", "Too dear")])
            await tap(page, "Undo: Answer “Rejected” to “Sign the lease”")
            await until(lambda: len(outbox.waiting(project.workspace.state, "32")) == 1)
            await page.get_by_role("button", name="Clear", exact=True).nth(1).wait_for(state="detached")
            await tap(page, "Clear")
            await until(lambda: not outbox.waiting(project.workspace.state, "32"))
            await tap(page, "Close the item")
            await until(lambda: len(states()) == 1)
            await tap(page, "Undo: Close “Approve the copy”")
            await sees(page, "Undone: Close")
    assert len(project.json("triage")["items"]) == 3


async def test_a_page_that_was_on_its_way_takes_back_no_choice(project, thread):
    held = asyncio.Queue()

    async def hold(route):
        await held.put((route, await route.fetch()))

    def answers():
        return [(card["choice"], card["note"]) for card in project.json("triage", "packet")["items"]]

    with Served("web") as served:
        async with browsing(served, DESKTOP) as page:
            await visit(page, "/triage")
            await page.route("**/triage", hold)
            project.session("33", "Another")
            route, older = await asyncio.wait_for(held.get(), PATIENCE)
            card = page.locator("form", has_text="Sign the lease")
            await tap(card, "Rejected")
            await tap(card, "Confirm")
            await sees(page, "All sent")
            await route.fulfill(response=older)
            # The next page is asked for only once the older one is shown.
            await asyncio.wait_for(held.get(), PATIENCE)
            await card.get_by_label("A note on Sign").fill("Too dear")
            await tap(card, "Confirm")
            await until(lambda: any(note for _, note in answers()))
            assert ("Rejected", "Too dear") in answers()


async def test_a_card_keeps_its_place_when_confirmed_and_takes_no_tap_when_pushed_aside(project, thread):
    with Served("web") as served:
        async with browsing(served, DESKTOP) as page:
            await visit(page, "/triage")
            await tap(page, "Approved")
            await tap(page, "Confirm")
            await until(lambda: outbox.waiting(project.workspace.state, "32"))
            project.session("33", "Another", pending="- [ ] Water the plants")
            await sees(page, "Water the plants")
            assert await page.locator("form h2").first.inner_text() == "Approve the copy"
            await page.evaluate(
                """new MutationObserver((_, watcher) => {
                    watcher.disconnect();
                    document.querySelector("[value=Rejected]").click();
                }).observe(document.querySelector("form.card").parentNode, { childList: true })"""
            )
            project.session("34", "Older", pending="- [ ] Sign the form (added 2020-01-01, waiting on you)")
            await hears(page, "has just moved")
    assert {card["choice"] for card in project.json("triage", "packet")["items"]} == {"Approved", None}


async def test_a_second_tap_closes_nothing_else_and_undo_takes_back_only_ones_own(project):
    project.session(pending="- [ ] Alpha\n- [ ] Beta\n- [ ] Gamma")

    def titles():
        return sorted(item["title"] for item in project.json("triage")["items"])

    with Served("web") as served:
        async with browsing(served, PHONE) as page:
            await visit(page, "/triage")
            await page.evaluate(
                """new MutationObserver((_, watcher) => {
                    watcher.disconnect();
                    document.querySelector("form.item [value=close]").click();
                }).observe(document.querySelector("form.item").parentNode, { childList: true })"""
            )
            await tap(page, "Done")
            await hears(page, "has just moved")
            await until(lambda: len(titles()) == 2)
            other, _ = project.json("triage")["items"]
            project.run("triage", "close", other["id"])
            await page.locator("#undo").click()
            await sees(page, "Undone")
    assert titles() == sorted({"Alpha", "Beta", "Gamma"} - {other["title"]})


async def test_a_question_shows_its_options_and_a_failed_reply_can_be_cancelled(project, thread):
    thread.reply(time.time(), "Which do you prefer?\n\n1. Drop the table\n2. Keep it")
    thread.register(time.time(), "idle")
    queue.keep(project.workspace, "32", thread.id, "Keep it", time.time(), "there is a draft")
    with Served("web") as served:
        async with browsing(served, PHONE) as page:
            await sees(page, "Drop the table")
            await tap(page, "Cancel it")
            await hears(page, "is cancelled")
    assert project.json("reply")["replies"] == []


async def test_text_stays_text_on_every_page_of_every_workspace(project):
    text = f"<img src=x onerror=alert(1)> [a](javascript:alert(1)) {{{{7*7}}}} postage {HOSTILE}"
    committed(project)
    tree, ads = worktree(project), Project(project.root.parent / "ads", project.home)
    thread = working(project, "32", tree)
    thread.reply(time.time(), f"{text} Shall I go on?")
    thread.register(time.time(), "idle")
    project.session(
        name=text, threads=[thread], banks=[(ago(9), text)], pending=f"- [ ] {text} (waiting on you)"
    )
    (tree / "app.py").write_text(text, "utf-8")
    ads.session(name="Of ads")
    project.run("calibration", "add", "--content", text)
    for one in (project, ads):
        one.run("workspaces", "add", one.root)
    with Served("web", "-A") as served:
        async with browsing(served) as page:
            for path in (
                "/",
                *(f"/{tab}?n=32&in=shop" for tab in ("session", "changes", "banks")),
                "/triage",
                "/brief",
                "/search?q=postage",
                "/preferences",
            ):
                await visit(page, path)
                await sees(page, "<img src=x onerror=alert(1)>")
                assert await page.locator("main img, a[href^=javascript]").count() == 0
            await visit(page, "/sessions")
            await sees(page, "ads/32 Of ads")


async def test_findings_are_followed_and_dismissed(project):
    project.session(header="absorbed_sessions: [25]\ndomain: ads\n")
    project.session("25", header="domain: mail\n")
    project.write("CLAUDE.md", "See [the plan](plan.md).")
    with Served("web") as served:
        async with browsing(served) as page:
            await visit(page, "/findings")
            await sees(page, "plan.md does not exist")
            await tap(page, "Absorb it")
            await agree(page, "Absorb it?")
            await hears(page, "is absorbed into")
            await visit(page, "/findings")
            await tap(page, "Dismiss")
            await sees(page, "Nothing to report")
    assert project.json("memory", "lint")["findings"] == project.json("supervise")["findings"] == []


async def test_preferences_are_pinned_changed_and_deleted(project):
    project.run("calibration", "add", "--content", "Be brief.")
    with Served("web") as served:
        async with browsing(served) as page:
            await visit(page, "/preferences")
            await tap(page, "Pin")
            await sees(page, "Unpin")
            await page.get_by_text("Change it").click()
            await page.get_by_label("Its wording").fill("Be very brief.")
            await tap(page, "Save")
            await hears(page, "Saved.")
            (row,) = project.json("calibration", "--show-profile")["rows"]
            assert (row["content"], row["pinned"]) == ("Be very brief.", True)
            await tap(page, "Delete")
            await sees(page, "No preferences yet")
            project.run("calibration", "add", "--content", "Use metres.")
            await sees(page, "Use metres.")


@pytest.mark.parametrize(("size", "scheme"), [(PHONE, "light"), (DESKTOP, "dark")], ids=["phone", "desktop"])
async def test_every_page_of_the_demo_is_accessible_and_fits(size, scheme):
    axe = Path(
        needed(os.environ.get("COCKPIT_TEST_AXE"), "COCKPIT_TEST_AXE naming axe-core's script")
    ).read_text()
    with Served("demo", "--web", env=os.environ | {"CLAUDECODE": "1"}) as served:
        async with browsing(served, size, color_scheme=scheme) as page:
            await sees(page, "npm run migrate")
            for path in (
                "/",
                "/sessions",
                *(f"/{tab}?n=38" for tab in ("session", "changes", "standing", "banks")),
                "/triage",
                "/brief",
                "/search?q=bids",
                "/preferences",
            ):
                await visit(page, path)
                await page.evaluate(axe)
                found = (await page.evaluate("axe.run()"))["violations"]
                assert [(one["id"], one["nodes"][0]["html"]) for one in found] == [], path
                assert await page.evaluate(SMALL) == [], path
                assert await page.evaluate("document.documentElement.scrollWidth") == size["width"], path


async def test_an_alerts_link_leads_to_its_request_and_a_device_without_its_key_is_locked(project, thread):
    with Served("web") as served, asking(project, thread, "Bash", {"command": "make"}):
        request = held(project)["id"]
        async with browsing(served) as page:
            await sees(page, "make")
            await visit(page, "/sessions")
            await visit(page, f"/#request-{request}")
            await page.wait_for_selector(".card:target")
            await page.evaluate("localStorage.clear()")
            await page.reload()
            await sees(page, "Cockpit is locked")
