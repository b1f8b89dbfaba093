"""An item is started on the web page with the real `claude`, and then interrupted, reviewed and merged."""

import asyncio

from support.mock_api import say, use
from support.private import privately
from support.repository import committed
from support.web import Served, agree, browsing, hears, sees, tap, visit

WRITE = (
    "echo guests > guest.txt && git add guest.txt && git -c user.name=T -c user.email=t@t commit -qm Guests"
)


async def _day(project, lab, served):
    async with browsing(served) as page:
        await visit(page, "/triage")
        await page.get_by_role("link", name="Start work").click()
        await page.get_by_label("Words to add").fill("Do it now @@write")
        await page.get_by_label("In a new worktree").check()
        await tap(page, "Start")
        await sees(page, "Start a task")
        await page.locator("a.tile", has_text="Let guests pay").click()
        await tap(page, "Allow")
        await page.wait_for_selector(".call:has-text('sleep 600')")
        await tap(page, "Interrupt")
        await hears(page, "Interrupted Session 33")
        await visit(page, "/changes?n=33")
        await page.get_by_text("+guests").tap()
        await page.get_by_label("Your comment").fill("Is that all? @@comment")
        await tap(page, "Keep it")
        await tap(page, "Send the comments")
        await agree(page, "Is that all?")
        await sees(page, "Nothing is new since your last review")
        await visit(page, "/session?n=33")
        await sees(page, "That is all.")
        await asyncio.to_thread(lab.until, lambda: project.status("33")["live"] == "idle", "its rest")
        await visit(page, "/changes?n=33")
        await tap(page, "Merge and end")
        await agree(page, "goes into main")
        await hears(page, "Ended session 33")


@privately
def test_a_task_is_started_interrupted_reviewed_and_merged(project, lab):
    project.write(".claude/settings.json", '{"permissions": {"allow": ["Bash(sleep *)"]}}')
    committed(project)
    project.session(pending="- [ ] Let guests pay")
    lab.api.scenes["@@write"] = lambda _: [use("Bash", command=WRITE), use("Bash", command="sleep 600")]
    lab.api.scenes["@@comment"] = lambda _: [say("That is **all**.")]
    with Served("web", env=lab.env) as served:
        asyncio.run(_day(project, lab, served))
    assert "Work on this pending item" in str(lab.api.conversations()[0])
    assert project.read("guest.txt") == "guests\n"
    assert not project.survey().threads.live
