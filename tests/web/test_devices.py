"""Seeing the devices, signing out, and signing in again with no address bar."""

import time

from cockpit.web import devices
from support.web import Served, browsing, sees, tap, visit


def test_a_devices_last_use_is_noted_at_most_once_a_minute(project, monkeypatch):
    given, began = devices.sign_in(devices.new_link("http://127.0.0.1").rpartition("/")[2], ""), time.time()
    for seconds in (3600, 3630):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: began + seconds)
        devices.note_use(given)
    assert [one["used"] for one in devices.signed_in()] == [began + 3600]


async def test_devices_are_signed_out_and_the_locked_page_takes_a_pasted_link(project):
    with Served("web") as served:
        served.sign_in()
        served.link = project.run("web", "link").stdout.split()[-1]
        async with browsing(served) as page:
            await page.get_by_role("link", name="Devices").click()
            await sees(page, "this device")
            await sees(page, "last used")
            await tap(page, "Sign it out")
            await page.get_by_role("button", name="Sign it out").wait_for(state="detached")
            assert served.ask("/sessions").status == 401
            await tap(page, "Sign out")
            await sees(page, "Cockpit is locked")
            assert project.json("web", "devices")["devices"] == []
            await page.get_by_label("A sign-in link").fill("https://elsewhere.example/")
            await tap(page, "Sign in")
            await sees(page, "not a whole sign-in link")
            printed = project.run("web", "link").stdout.replace("127.0.0.1", "desk.example")
            await page.get_by_label("A sign-in link").fill(f"{printed[:-12]}\n{printed[-12:]}")
            await tap(page, "Sign in")
            await sees(page, "Nothing needs you")
            await visit(page, "/devices")
            await sees(page, "this device")
