"""The Preferences page, by its keys."""

from cockpit.features.calibration.records import Delivery
from support.calibration import add, judged, profile, stored, told
from support.pilot import driving
from support.project import HOSTILE


async def test_rows_are_added_muted_pinned_edited_and_deleted_on_a_key(project):
    project.session()
    async with driving(project.workspace) as app:
        await app.press("M", "P")
        await app.sees("Nothing is known yet")
        await app.press("N")
        await app.type("Be brief")
        await app.press("enter")
        await app.sees("Preferences · 1")
        for key, message, expected in (
            ("z", "Muted", ("muted", False)),
            ("z", "Unmuted", ("live", False)),
            ("^", "Pinned", ("live", True)),
            ("x", "Deleted", ("deleted", True)),
            ("u", "Undid: delete", ("live", True)),
        ):
            await app.press(key)
            await app.hears(message)
            assert [(row["state"], row["pinned"]) for row in profile(project, "--all")] == [expected]
        await app.press("e", "end", "!", "enter")
        await app.hears("reworded")
        assert profile(project)[0]["content"] == "Be brief!"


async def test_the_other_views_and_the_box(project):
    thread = project.thread(40_000)
    project.session("32", threads=[thread])
    project.session("7", "Legal")
    project.write("CLAUDE.md", f"\nNever {HOSTILE}")
    project.run("calibration", "import-claude-md")
    judged(add(project, "Skip the basics.", "--scope", "sql"), "fffffffiii")
    project.run("calibration", "selfmod")
    told(project, thread, "write the SQL report")
    async with driving(project.workspace, (140, 36)) as app:
        await app.press("M", "P")
        await app.sees("From CLAUDE.md:2")
        assert "a[/bold]b" in app.text and "70%" in app.text
        await app.press("right")
        await app.sees("7 followed, 3 ignored")
        await app.press("right")
        await app.sees("pin?")
        await app.press("3", "2")
        await app.sees("Delivered to 32 Targeting · 2")
        assert "write the SQL report" in app.text
        await app.press("escape", "7")
        await app.sees("Nothing was delivered to this session")
        await app.press("escape", "=")
        await app.type("some sql")
        await app.sees("0.50   Skip the basics.")
        await app.press("enter")
        await app.sees("Keywords: sql")
        await app.press("right", "right", "a")
        await app.hears("Accepted")
    assert [row["pinned"] for row in profile(project)] == [True, True]
    assert len(stored(Delivery)) == 12
