"""A task goes from the web page to the real `claude`, and is interrupted, reviewed and merged there."""

import asyncio

from support.mock_api import say, use
from support.private import privately
from support.repository import committed
from support.web import Served, browsing, sees, tap, visit

WRITE = (
    "echo guests > guest.txt && git add guest.txt && git -c user.name=T -c user.email=t@t commit -qm Guests"
)


async def _day(project, lab, served):
    async with browsing(served) as page:
        await visit(page, "/sessions")
        await page.get_by_text("Start a task", exact=True).click()
        await page.get_by_label("The task").fill("Let guests pay @@write")
        await page.get_by_label("In a new worktree").check()
        await tap(page, "Start")
        await page.locator("a.tile", has_text="Let guests pay").click()
        await tap(page, "Allow")
        await page.wait_for_selector(".call:has-text('sleep 600')")
        await tap(page, "Interrupt")
        await sees(page, "Interrupted Session 33")
        await visit(page, "/changes?n=33")
        await page.get_by_text("+guests").tap()
        await page.get_by_label("Your comment").fill("Is that all? @@comment")
        await tap(page, "Keep it")
        await tap(page, "Send the comments")
        await page.locator("#question .primary").click()
        await sees(page, "Nothing is new since your last review")
        await visit(page, "/session?n=33")
        await sees(page, "That is all.")
        await asyncio.to_thread(lab.until, lambda: project.status("33")["live"] == "idle", "its rest")
        await visit(page, "/changes?n=33")
        await tap(page, "Merge and end")
        await page.locator("#question .primary").click()
        await sees(page, "Ended session 33")


@privately
def test_a_task_is_started_interrupted_reviewed_and_merged(project, lab):
    project.write(".claude/settings.json", '{"permissions": {"allow": ["Bash(sleep *)"]}}')
    committed(project)
    lab.api.scenes["@@write"] = lambda _: [use("Bash", command=WRITE), use("Bash", command="sleep 600")]
    lab.api.scenes["@@comment"] = lambda _: [say("That is **all**.")]
    with Served("web", env=lab.env) as served:
        asyncio.run(_day(project, lab, served))
    assert project.read("guest.txt") == "guests\n"
    assert not project.survey().threads.live
