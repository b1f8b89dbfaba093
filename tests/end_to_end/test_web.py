"""From a tap on the web page through to the real `claude`."""

import asyncio

from support.mock_api import say, use
from support.web import Served, browsing, hears, sees, tap, visit

BANK = "Do not clear, compact, commit"


async def test_a_tap_runs_the_command_and_the_session_is_replied_to_banked_and_cycled(project, lab):
    project.session()
    lab.api.scenes["@@make"] = lambda _: [use("Bash", command="touch made.txt"), say("Shall I sell it?")]
    pane = lab.open("cockpit", "resume", "32")
    lab.until(lab.api.conversations, "the catch-up")
    inside = {"TMUX": lab.tmux("display-message", "-p", "#{socket_path},#{pid},0"), "TMUX_PANE": pane}
    with Served("web", env=lab.env | inside) as served:
        async with browsing(served) as page:
            await asyncio.to_thread(lab.type, pane, "@@make")
            await sees(page, "touch made.txt")
            assert not (project.root / "made.txt").exists()
            await tap(page, "Allow")
            await hears(page, "Allowed: touch made.txt")
            await sees(page, "Shall I sell it?")
            assert (project.root / "made.txt").exists()
            await page.get_by_label("Your reply").fill("Yes, sell it")
            await tap(page, "Send")
            await hears(page, "Sent.")
            await visit(page, "/session?n=32")
            banking = lab.api.scenes[BANK]
            lab.api.scenes[BANK] = lambda _: [say("I would rather not.")]
            await tap(page, "Bank")
            await sees(page, "The last bank stopped without storing an entry")
            lab.api.scenes[BANK] = banking
            await tap(page, "Bank")
            await hears(page, "Banked to session 32")
            await sees(page, "Bids capped at 40p")
            await tap(page, "Cycle")
            await tap(page, "Cycle it")
            await sees(page, "Nothing is unbanked")
            await tap(page, "Fork it")
            await hears(page, "Closed the old thread")
    assert project.status()["banks"] == 2
    lab.until(lambda: len(lab.threads()) == 1, "the old thread and the failed fork to close")
