"""The Standing tab, and the preview of what a fresh thread is given."""

from support.pilot import driving
from support.project import ago

WISHES = "".join(f"- Wish number {n}.\n" for n in range(60))


def wishes(project):
    return [line["text"] for line in project.json("standing", "list", "32", "--kind", "instruction")["lines"]]


async def test_a_line_is_added_corrected_and_retired_with_one_key(project):
    project.session(banks=[(ago(60), f"Done.\n\n**User said**\n{WISHES}")])
    async with driving(project.workspace) as driver:
        await driver.press("right", "right")
        await driver.sees("· bank 1")
        await driver.press("-")
        await driver.hears("Select the line")
        await driver.press("G")
        await driver.sees("▸• Wish number 59.")
        await driver.press("-")
        await driver.sees("▸• Wish number 58.")
        assert wishes(project)[-1] == "Wish number 58."
        await driver.press("u")
        await driver.sees("▸• Wish number 59.")
        await driver.press("e")
        await driver.sees("Correct:")
        await driver.press("backspace", "!", "enter")
        await driver.sees("▸• Wish number 59!")
        await driver.press("+")
        await driver.sees("Add to what stands")
        await driver.press(*"Ask", "enter")
        await driver.sees("▸• Ask")
    assert wishes(project)[-3:] == ["Wish number 58.", "Wish number 59!", "Ask"]


async def test_the_preview_shows_the_text_and_its_size(project):
    project.session(banks=[(ago(60), "Done.\n\n**User said**\n- Keep prices in pence.")])
    async with driving(project.workspace) as driver:
        driver.app.perform("preview")
        await driver.sees("A fresh thread is given about")
        await driver.sees("- Keep prices in pence.")
