"""Running the demo: a temporary workspace whose files keep changing."""

import contextlib
import itertools
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from cockpit.agents.claude.markers import agent_variable
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.bank import bank
from cockpit.core.sessions.survey import Survey
from cockpit.demo.asking import keep_asking
from cockpit.demo.generate import PROMPTS, SUBJECTS, Shop
from cockpit.demo.habits import add_habits
from cockpit.demo.jobs import with_jobs
from cockpit.demo.story import Newsletter
from cockpit.demo.worktree import with_worktree

_BEAT = 2.5
_NEWS = (
    "Subject lines written; the split test starts tonight.",
    "The brewing guide's photos are cropped and captioned.",
    "Launch posts scheduled for the first week of spring.",
)


def play(shop: Shop, workspace: Workspace, beat: int, now: float) -> None:
    """One step of a story that repeats every 24 beats."""
    marketing, stray = shop.threads["25"], shop.threads[""]
    step = beat % 24
    if step < Newsletter.STEPS:
        shop.newsletter.play(step, now)
    if step == 3:
        marketing.call(now, "Agent", {"description": f"{shop.random.choice(SUBJECTS)} the newsletter"})
    elif step == 6:
        stray.reply(
            now,
            "The import reads semicolons now, and its tests pass. Should it take tabs too?",
            stray.tokens + 3000,
        )
        stray.register(now, "idle", tmux="shop:@2.%2")
    elif step == 10:
        survey = Survey(workspace)
        bank(
            survey,
            survey.session("25"),
            _NEWS[beat // 24 % len(_NEWS)],
            "Read the results of the split test.",
        )
    elif step == 16:
        marketing.reply(now, "The newsletter is ready for you to read.")
        marketing.register(now, "idle", tmux="shop:@25.%25")
    elif step == 23:
        if marketing.tokens > 330_000:
            marketing.compact(now)
        marketing.prompt(now, shop.random.choice(PROMPTS))
        marketing.register(now, "busy", tmux="shop:@25.%25")


@contextlib.contextmanager
def staged() -> Iterator[Workspace]:
    """Everything, Cockpit's own state included, lives in one temporary folder."""
    stop, before = threading.Event(), dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="cockpit-demo-", ignore_cleanup_errors=True) as name:
        shop = Shop(Path(name).resolve(), time.time())
        os.environ.update(COCKPIT_HOME=os.path.join(name, "cockpit"), CLAUDE_CONFIG_DIR=str(shop.claude))
        os.environ["CODEX_HOME"] = os.path.join(name, "codex")
        # Nothing real can be answered here, so an agent may try the demo too.
        while variable := agent_variable():
            del os.environ[variable]
        workspace = with_worktree(with_jobs(shop.generate(), shop.now), shop.now)
        add_habits(shop, workspace)

        def run() -> None:
            for beat in itertools.takewhile(lambda _: not stop.wait(_BEAT), itertools.count()):
                # The visitor may have archived or broken the session that the story is about.
                with contextlib.suppress(CockpitError):
                    play(shop, workspace, beat, time.time())

        def ask() -> None:
            with contextlib.suppress(CockpitError):
                keep_asking(shop, workspace, stop)

        actors = [threading.Thread(target=part, daemon=True) for part in (run, ask)]
        for actor in actors:
            actor.start()
        try:
            yield workspace
        finally:
            stop.set()
            for actor in actors:
                actor.join()
            os.environ.clear()
            os.environ.update(before)
