"""What the web page shows can be read: markdown, questions, search hits and the brief."""

import time

import pytest

from cockpit.base.files.phrases import readable
from cockpit.base.system.waiting import soon
from cockpit.core.requests import queue
from cockpit.features.brief.daily import begin_sitting
from cockpit.web.prose import closing, prose
from support.hooks import asking
from support.project import ago
from support.web import PHONE, Served, browsing, sees, visit

WIDE = "|a|b|c|d|e|\n|:-|-:|-|-|-|\n|" + "|".join(["unbroken" * 9] * 5) + "|"
PLAN = f"# Move billing\n\n## ⚠\ufe0f Risks\n\nThe **old** table stays.\n\n{WIDE}\n\n" + "A step.\n\n" * 80


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<b>x</b> ![a](http://e.example/i.png)", "&lt;b&gt;x&lt;/b&gt; !a <small>(http://e.example/i.png)"),
        ("Run `rm\u200b x`", "<code>rm⟨U+200B⟩ x</code>"),
        ("```\n<i>\u2800\n```", "<pre><code>&lt;i&gt;⟨U+2800⟩\n</code></pre>"),
        ("We capped the *bids*.", "We <mark>capped</mark> the <em><mark>bids</mark></em>."),
    ],
)
def test_markdown_is_inert_and_hides_nothing(text, shown):
    assert shown in prose(text, "the cap of a bid")


def test_prose_keeps_emoji_whole_but_shows_what_could_carry_hidden_words():
    assert readable(kept := "⚠\ufe0f 👩\u200d💻 1\ufe0f\u20e3") == kept
    assert readable("a\u200db ⚠\ufe0f\ufe0f\U000e0041") == "a⟨U+200D⟩b ⚠\ufe0f⟨U+FE0F⟩⟨U+E0041⟩"


def test_a_long_answer_is_cut_between_blocks_and_keeps_its_warning_and_options():
    shown = closing(
        "Opening.\n\n```\n" + "code\n\n" * 900 + "```\n\nNo backup.\n\nDrop `it`?\n\n1. Yes\n2. No"
    )
    assert "Opening" not in shown and "<pre>" not in shown
    assert "No backup." in shown and "<code>it</code>" in shown and "<li>No</li>" in shown


async def test_plans_and_questions_are_readable_and_hits_and_the_brief_lead_somewhere(project):
    planner, asker, start = project.thread(1000), project.thread(), time.time() - 900
    for turn in range(60):
        asker.prompt(start + 2 * turn, f"Part {turn}?")
        asker.reply(start + 2 * turn + 1, "We limit **gondolas** to nine." if turn == 9 else "It is fine.")
    asker.reply(
        time.time(), "There is no backup.\n\nWhat shall I do with `orders`?\n\n1. Drop it\n2. Save it"
    )
    asker.register(time.time(), "idle")
    project.session(
        "33", "Asks", [asker], pending="- [ ] Choose the paper (added 2020-01-05, waiting on you)"
    )
    project.session(threads=[planner], banks=[(ago(3000), "Hired a ferryman.")])
    begin_sitting(project.workspace, ago(4000))
    secret = project.write("private.txt", "Not a note")
    with Served("web") as served:
        async with browsing(served, PHONE) as page:
            for words in ("There is no backup.", "with orders?", "Save it"):
                await sees(page, words)
            with asking(project, planner, "ExitPlanMode", {"plan": PLAN}):
                await sees(page, "The old table stays.")
                shown = await page.locator("[data-request]").inner_text()
                assert [mark for mark in ("#", "**", "|", "U+") if mark in shown] == []
                box = await page.get_by_role("button", name="Approve, in auto").bounding_box()
                assert 0 < box["y"] < PHONE["height"] - box["height"]
                assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
            for query, word in (("gondola", "gondolas"), ("ferryman", "ferryman")):
                await visit(page, f"/search?q=what is it that we were to do about the {query} at that time")
                assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
                assert await page.locator("article .prose mark").first.inner_text() == word
                await page.locator("article a").first.click()
                await page.locator("#found:target").wait_for(state="attached")
                assert 0 < (await page.locator("mark").last.bounding_box())["y"] < PHONE["height"]
            for line, words in (("overdue", "Choose the paper"), ("Hired a ferryman", "Hired a ferryman")):
                await visit(page, "/brief")
                await page.locator("a.entry", has_text=line).click()
                await page.locator(".card:target", has_text=words).wait_for()
            for path in (f"/note?path={secret}", "/conversation?thread=../x"):
                await visit(page, path)
                await sees(page, "no such")


def test_a_hit_that_begins_inside_a_key_shows_none_of_it(project):
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + ("Qk9EWQ" * 10 + "\n") * 30 + "-----END RSA PRIVATE KEY-----"
    thread = project.thread(1000)
    thread.reply(time.time(), f"{key}\nThat signs for the gondola.")
    project.session(threads=[thread])
    with Served("web") as served:
        shown = served.sign_in().ask("/search?q=gondola").text
    assert "<mark>gondola</mark>" in shown and "[masked]" in shown and "Qk9EWQ" not in shown


def test_a_secret_in_a_title_or_a_kept_reply_is_masked(project):
    secret, unfiled = "ghp_" + "a1B2" * 9, project.thread()
    unfiled.prompt(time.time() - 9, f"Use {secret}")
    unfiled.reply(time.time() - 8, "---\n\nIt is in use.")
    project.session(pending=f"- [ ] Rotate {secret} (waiting on you)\n- [ ] Revoke {secret}")
    queue.keep(project.workspace, "32", "", f"Try {secret}", time.time(), "there is a draft")
    with Served("web") as served:
        served.sign_in()
        assert soon(lambda: "Revoke [masked]" in served.ask("/triage").text, 30)
        shown = "".join(served.ask(path).text for path in ("/", "/triage", "/sessions"))
    assert "Try [masked]" in shown and "It is in use." in shown and "a1B2" not in shown
