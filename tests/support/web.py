"""`cockpit web` on loopback, and a browser that has signed in to it."""

import asyncio
import contextlib
import http.client
import os
import re
import shutil
import subprocess
import sys
from urllib.parse import urlencode, urlsplit

import pytest

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1440, "height": 900}
PATIENCE = 2 * float(os.environ.get("COCKPIT_TEST_PATIENCE", 30))
# Looking and pressing are one step, so that no live update can move the button in between.
_PRESS = """(one) => one.isConnected && !one.closest("[data-settling], [aria-busy=true]")
    && (one.click(), true)"""


def needed(found, what):
    if not found:
        give_up = pytest.fail if os.environ.get("COCKPIT_TEST_REQUIRE") else pytest.skip
        give_up(f"needs {what}")
    return found


def key_in(welcome):
    return re.search(r'id="key" value="(.+?)"', welcome)[1]


class Served:
    def __init__(self, *arguments, env=None):
        command = [sys.executable, "-m", "cockpit", *arguments]
        if "--port" not in arguments:
            command += ["--port", "0"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env)
        self.link = next(line for line in self.process.stdout if line.startswith("http")).strip()
        self.address, self.cookie, self.key = self.link.partition("/sign-in")[0], "", ""
        self.port = urlsplit(self.link).port

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)
        self.process.stdout.close()

    def ask(self, path, form=None, **headers):
        """The response, with its `text`. A form is posted."""
        own = {"Cookie": self.cookie, "Cockpit-Key": self.key} | (
            {} if form is None else {"Origin": self.address}
        )
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            given = {name: value for name, value in (own | headers).items() if value}
            address = f"{path}?key={self.key}" if path == "/events" else path
            connection.request("GET" if form is None else "POST", address, form and urlencode(form), given)
            response = connection.getresponse()
            response.text = (response.readline() if path == "/events" else response.read()).decode()
        return response

    def sign_in(self):
        welcome = self.ask(urlsplit(self.link).path)
        self.cookie = welcome.getheader("Set-Cookie").partition(";")[0]
        self.key = key_in(welcome.text)
        return self


@contextlib.asynccontextmanager
async def browsing(served, size=PHONE, **options):
    """The page fails the test if its script throws, or if it asks for anything from another host."""
    program = needed(shutil.which("chromium"), "Chromium")
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = await playwright.chromium.launch(executable_path=program, args=[only_here])
        context = await browser.new_context(viewport=size, has_touch=True, **options)
        context.set_default_timeout(1000 * PATIENCE)
        page, faults = await context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda told: "Content Security" in told.text and faults.append(told.text))
        page.on("request", lambda asked: asked.url.startswith(served.address) or faults.append(asked.url))
        await visit(page, served.link)
        await page.locator("#reading").wait_for(state="detached")
        yield page
        await browser.close()
    assert not faults


async def visit(page, address):
    await page.goto(address if "://" in address else re.match(r"\w+://[^/]+", page.url)[0] + address)
    await page.wait_for_selector("[data-connection=up]")


async def tap(place, name):
    """Press the first button of that name in a page or a part of one, once it would take a finger's tap."""
    button = place.get_by_role("button", name=name, exact=True).first
    async with asyncio.timeout(PATIENCE):
        await button.tap(trial=True)
        while not await button.evaluate(_PRESS):
            await asyncio.sleep(0.05)


async def agree(page, text):
    await page.locator("#question[open]", has_text=text).locator(".primary").tap()


async def sees(place, text):
    await place.get_by_text(text).filter(visible=True).first.wait_for()


async def hears(page, text):
    """Wait until the latest message has that text. It may have faded by the time that a slow test looks."""
    await page.locator("#toast", has_text=text).wait_for(state="attached")
