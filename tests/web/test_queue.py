"""In a real browser, a decision is never lost, doubled or applied to the wrong thing."""

import asyncio
import contextlib
import json
import os
import random
import re
from urllib.parse import parse_qsl, urlencode

import pytest

from cockpit.core.sessions import outbox
from cockpit.core.triage.answers import CardAnswer, save_answer
from support.hooks import asking
from support.project import Project
from support.web import Served, browsing, hears, sees, tap, visit

PAPER = "- [ ] Choose the paper (waiting on you)"
ITEMS = f"{PAPER}\n- [ ] Order tape\n- [ ] Fix the footer"
QUEUE = """Object.keys(localStorage).filter((key) => key.startsWith("decision."))
    .map((key) => JSON.parse(localStorage[key]))"""

UNSETTLED = """new MutationObserver((all) => all.forEach((one) => delete one.target.dataset.settling))
    .observe(document, { subtree: true, attributeFilter: ["data-settling"] })"""


def card(page, title):
    return page.locator(f'form[data-title="{title}"]')


async def drained(page):
    await page.wait_for_function(f"() => {QUEUE}.every((one) => !/waiting|undoing/.test(one.state))")


@contextlib.asynccontextmanager
async def triage(served):
    async with browsing(served) as page:
        await visit(page, "/triage")
        await page.locator("form[data-kept]").first.wait_for()
        yield page


@contextlib.asynccontextmanager
async def offline(page):
    await page.context.set_offline(True)
    # On a machine with no network the browser was offline all along, and would announce no change.
    await page.evaluate("dispatchEvent(new Event('offline'))")
    await sees(page, "connection is lost")
    yield
    await page.context.set_offline(False)
    await drained(page)


def heard(project):
    return outbox.take(project.workspace.state, "32", 99_999)


def open_titles(project):
    return {one.item.title for one in project.board().open_items}


async def test_a_refused_answer_keeps_its_words_and_undo_names_what_it_undoes(project):
    project.session(pending=ITEMS)
    path = project.board().sessions[0].session.path
    with Served("web") as served:
        async with triage(served) as page:
            paper = card(page, "Choose the paper")
            async with offline(page):
                await tap(paper, "No")
                await paper.get_by_label("A note").fill("Matte please")
                await tap(paper, "Confirm")
                await tap(card(page, "Fix the footer"), "Done")
                await sees(page, "Waiting: Answer “No” to “Choose the paper”")
                path.write_text(path.read_text("utf-8").replace(PAPER, f"{PAPER}\n  - samples came"), "utf-8")
            await page.reload()
            await sees(paper, "samples came")
            await sees(paper, "32 Targeting")
            await sees(paper, "Refused: Answer “No”")
            assert (await paper.get_by_label("A note").input_value(), heard(project)) == ("Matte please", [])
            await tap(page, "Undo: Close “Fix the footer”")
            await tap(paper, "Send it anyway")
            await drained(page)
            assert ["Matte please" in told for told in heard(project)] == [True]
            assert "Fix the footer" in open_titles(project)

            await paper.get_by_label("A note").fill("Do")
            await sees(paper, "not sent until you confirm")
            item = next(one.item for one in project.board().pending if one.item.waits_on_user)
            assert heard(project) == []
            save_answer(project.workspace, item, CardAnswer("Yes, go ahead", "confirmed", "From the desk"))
            await tap(page, "Send 1 decision")
            await sees(paper, "It is now “Yes, go ahead”")
            assert ["From the desk" in told for told in heard(project)] == [True]


async def test_a_queue_waits_out_a_server_with_another_workspace(project):
    other = Project(project.root.parent / "ads", project.home)
    for one in (project, other):
        one.session(pending=ITEMS)
    with Served("web") as served:
        async with triage(served) as page:
            served.process.terminate()
            await sees(page, "connection is lost")
            await tap(card(page, "Order tape"), "Done")
            served.process.wait(30)
            with Served("--root", str(other.root), "web", "--port", str(served.port)):
                await tap(page, "1 waiting")
                await sees(page, "not served here")
            with Served("web", "--port", str(served.port)):
                await sees(page, "Sent: Close “Order tape”")
    assert ("Order tape" in open_titles(project), "Order tape" in open_titles(other)) == (False, True)


async def test_the_first_releases_queue_opens_and_is_sent_from_its_cards(project):
    project.session(pending=ITEMS)
    ids = {item["title"]: item["id"] for item in project.json("triage")["items"]}
    answer = {"in": "", "item": ids["Choose the paper"], "edition": "0", "note": "Matte", "choice": "No"}
    close = {"in": "", "item": ids["Order tape"], "edition": "0", "do": "close"}
    old = {
        f"card--{answer['item']}": {
            "address": "/do/card",
            "fields": urlencode(answer | {"state": "confirmed"}),
        },
        f"item--{close['item']}": {"address": "/do/item", "fields": urlencode(close)},
    }
    with Served("web") as served:
        async with triage(served) as page:
            await page.evaluate("(old) => (localStorage.decisions = old)", json.dumps(old))
            await page.reload()
            await sees(page, "2 to look at")
            for title in ("Choose the paper", "Order tape"):
                await tap(card(page, title), "Send it anyway")
            await drained(page)
            await sees(page, "All sent")
    assert ["Matte" in told for told in heard(project)] == [True] and "Order tape" not in open_titles(project)


async def test_own_words_replace_a_choice_and_a_lost_answer_is_asked_for_again(project):
    thread = project.thread(1000)
    project.session(threads=[thread])
    question = {"question": "Which box?", "options": [{"label": "Red"}, {"label": "Blue"}]}

    async def lose_the_answer(route):
        await route.fetch()
        await route.abort()

    with (
        Served("web") as served,
        asking(project, thread, "AskUserQuestion", {"questions": [question]}) as made,
    ):
        async with browsing(served) as page:
            await page.route("**/do/answer", lose_the_answer, times=1)
            await page.get_by_label("Blue").check()
            await page.get_by_label("Your own answer").fill("Neither")
            assert not await page.get_by_label("Blue").is_checked()
            await tap(page, "Answer")
            assert (await asyncio.to_thread(made))["updatedInput"]["answers"] == {"Which box?": "Neither"}
            await hears(page, "Which box? → Neither")


class Weather:
    """A network that drops, delays and repeats decisions. What it holds back arrives after later ones."""

    def __init__(self, served, seed):
        self._served, self._chance = served, random.Random(seed)
        self._fates = ["lost", "answer lost", "late", "repeated", "slow", "bad gateway"] + ["fine"] * 8
        self._turns = self._chance.sample(self._fates, len(self._fates))
        self.held, self.met = [], []

    async def deliver(self, body, headers):
        own = {"Cookie": headers["cookie"], "Cockpit-Key": headers["cockpit-key"]}
        return await asyncio.to_thread(self._served.ask, "/do/decision", parse_qsl(body), **own)

    async def __call__(self, route):
        fate = self._turns[len(self.met) % len(self._turns)]
        self.met.append(fate)
        request = route.request.post_data, await route.request.all_headers()
        if self.held and self._chance.random() < 0.3:
            await self.deliver(*self.held.pop(0))
        if fate in ("late", "repeated"):
            self.held.append(request)
        if fate == "slow":
            await asyncio.sleep(0.3)
        if fate in ("answer lost", "bad gateway"):
            await self.deliver(*request)
        if fate == "bad gateway":
            await route.fulfill(status=502, body="<h1>Bad Gateway</h1>")
        elif fate in ("lost", "answer lost", "late"):
            await route.abort()
        else:
            await route.continue_()


@pytest.mark.parametrize("seed", [int(one) for one in os.environ.get("COCKPIT_TEST_SEEDS", "1").split()])
async def test_seeded_taps_end_as_they_would_on_a_perfect_network(project, seed):
    asks, tasks = [f"Choose {name}" for name in "ABC"], [f"Task {name}" for name in "ABCDEFGH"]
    lines = [f"- [ ] {title} (waiting on you)" for title in asks] + [f"- [ ] {title}" for title in tasks]
    project.session(pending="\n".join(lines))
    chance, standing, is_touched = random.Random(seed), [], set()
    with Served("web") as served:
        async with triage(served) as page:
            await page.route("**/do/decision", weather := Weather(served, seed))
            # Cards that move take no tap for a second. That has its own test, and would only slow this one.
            await page.context.add_init_script(UNSETTLED)
            await page.evaluate(UNSETTLED)
            for step in range(28):
                kind = chance.choice(["answer", "answer", "task", "undo"])
                if kind == "undo" and standing:
                    await tap(page.locator("#bar"), re.compile(f"“{standing.pop()[0]}”"))
                elif kind == "task" and (left := [title for title in tasks if title not in is_touched]):
                    title, verb = chance.choice(left), chance.choice(["Done", "Keep"])
                    is_touched.add(title)
                    await tap(card(page, title), verb)
                    standing.append((title, verb))
                else:
                    title, note = chance.choice(asks), f"note {step}."
                    await card(page, title).get_by_label("A note").fill(note)
                    if await card(page, title).get_attribute("data-state") != "selected":
                        await tap(card(page, title), "No")
                    await tap(card(page, title), "Confirm")
                    standing.append((title, note))
                if step == 14:
                    await visit(page, "/triage")
                await asyncio.sleep(chance.choice([0, 0, 0.15]))
            await drained(page)
            for request in weather.held:
                await weather.deliver(*request)
            assert {one["state"] for one in await page.evaluate(QUEUE)} <= {"sent", "undone"}
    last, told = dict(standing), heard(project)
    assert len(set(weather.met)) == 7
    assert sorted(one.rpartition("Note: ")[2] for one in told) == sorted(last[t] for t in asks if t in last)
    assert open_titles(project) == {*asks, *(title for title in tasks if last.get(title) != "Done")}
    kept = {one.item.title for one in project.board().pending if one.item.kept}
    assert kept == {title for title in tasks if last.get(title) == "Keep"}
