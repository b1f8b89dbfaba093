"""Driving the app without a terminal."""

import contextlib
import os
import time

from textual import events

from cockpit.core.board.builder import BoardBuilder
from cockpit.tui.start import make_app
from cockpit.widgets.dialogs import Notice


def holds_yet(holds):
    """Windows refuses to open a file while it is being replaced, so that only means "not yet"."""
    with contextlib.suppress(PermissionError):
        return holds()


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def told(self):
        return "\n".join(message for _, message in self.app.reports)

    async def until(self, holds, what=""):
        deadline = time.monotonic() + float(os.environ.get("COCKPIT_TEST_PATIENCE", 30))
        while not holds_yet(holds):
            assert time.monotonic() < deadline, f"never happened: {what}\n{self.text}\n{self.told}"
            await self.pilot.pause(0.02)

    async def sees(self, text):
        await self.until(lambda: text in self.text, text)

    async def hears(self, text):
        await self.until(lambda: text in self.told, text)

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()

    async def choose(self, action):
        """Do what the palette does for an action that has no key here."""
        self.app.page.act(action)
        await self.pilot.pause()
        await self.pilot.pause()

    async def agree(self):
        """An action may work for a while before it asks."""
        await self.until(lambda: isinstance(self.app.screen, Notice), "a question")
        await self.press("y")

    def burst(self, text):
        """Keys that all arrive before the first is handled, as over a slow connection."""
        names = {"\r": "enter", " ": "space", ":": "colon"}
        for character in text:
            self.app.post_message(events.Key(names.get(character, character), character))

    async def type(self, text):
        await self.press(*("space" if key == " " else key for key in text))


@contextlib.asynccontextmanager
async def driving(workspace, size=(120, 36), *, clock=time.time, demo=False):
    """With no workspace, it shows those that are listed."""
    app = make_app(workspace and BoardBuilder(workspace, clock), demo=demo)
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot)
        await driver.until(
            lambda: all(host.board.complete or host.failure for host in app.hosts), "a complete board"
        )
        yield driver
