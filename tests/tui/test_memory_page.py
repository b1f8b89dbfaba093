import pytest

from cockpit.tui.actions import inspect
from support.memory import fact, own
from support.pilot import driving
from support.project import HOSTILE, ago


@pytest.fixture
def shop(project):
    project.session(banks=[(ago(5), "Glaze ordered.")])
    project.write("CLAUDE.md", "Be brief.")
    project.write(".claude/rules/r.md", "---\npaths: src/*\n---\nMind the gap.")
    own(project, "MEMORY.md", "- [Kiln](project_kiln.md) ⚠ never open it hot\n- [Gone](gone.md) 🔓 find it\n")
    own(project, "project_kiln.md", fact("About the kiln", f"Fired weekly. See [[Pottery]].\n\n{HOSTILE}"))
    project.write("memory/vault/Pottery.md", "# Pottery\n\nStoneware only.\n")
    return project


async def test_the_tree_shows_tiers_marks_and_follows_the_files(shop):
    async with driving(shop.workspace, (160, 40)) as app:
        await app.press("M")
        await app.sees("load in every thread")
        rows = app.text.split("\n")
        for name, tier in (("CLAUDE.md", "always-on"), ("r.md", "path-scoped"), ("Pottery.md", "on-demand")):
            assert any(f" {name} " in row and tier in row for row in rows)
        assert "⚠ Kiln never open it hot" in app.text
        assert "🔓 Gone find it" in app.text
        shop.write("memory/vault/Newer.md", "Text.")
        await app.sees("Newer.md")
        await app.press("enter")
        assert "gone.md does not exist" not in app.text
        await app.press("a")
        await app.sees("Accept the baseline")
        await app.press("y")
        await app.sees("Within the baseline")


async def test_a_finding_opens_in_the_editor_at_its_line(shop, monkeypatch):
    opened = []
    monkeypatch.setattr(inspect, "run_in_place", lambda _, command: opened.append(command))
    shop.configure('[app]\neditor = ["vim"]')
    async with driving(shop.workspace) as app:
        await app.press("M")
        await app.sees("gone.md does not exist")
        await app.press("j", "enter")
        await app.until(lambda: opened)
    assert "+2" in opened[0]
    assert opened[0][-1].endswith("MEMORY.md")


@pytest.mark.parametrize("size", [(40, 30), (80, 24), (160, 40)])
async def test_search_as_you_type_then_follow_a_link_and_come_back(shop, size):
    async with driving(shop.workspace, size) as app:
        await app.press("M")
        await app.sees("Lint")
        await app.type("/abou")
        await app.sees("Fired weekly")
        page = app.app.page
        assert (page.reader.region.y == page.list.region.y) == (size[0] >= 80)
        await app.press("enter", "tab", "tab", "enter")
        await app.sees("Stoneware only")
        assert "← project_kiln.md" in app.text
        await app.press("backspace")
        await app.sees("Fired weekly")
        rows = app.text.split("\n")
        row = next(number for number, text in enumerate(rows) if "Pottery." in text and "→" not in text)
        await app.pilot.click(offset=(rows[row].index("Pottery."), row))
        await app.sees("Stoneware only")
        await app.press("escape")
        await app.sees("Notes ─")


async def test_recall_opens_from_any_screen(shop):
    shop.thread(30_000).reply(ago(1), f"The porcelain cracked. {HOSTILE}")
    async with driving(shop.workspace) as app:
        await app.press("t", "ctrl+f")
        await app.type("glaze")
        await app.press("enter")
        await app.sees("### Bank entry")
        await app.press("escape", "ctrl+f")
        await app.type("porcelain")
        await app.sees("The porcelain cracked. a[/bold]b")
        await app.press("ctrl+t")
        await app.sees("Nothing found")


async def test_a_search_finds_what_was_said_and_enter_opens_its_thread(project):
    threads = [project.thread(30_000) for _ in range(2)]
    for number, thread in zip(("32", "40"), threads, strict=True):
        thread.reply(ago(1), f"The porcelain of {number} cracked.")
        project.session(number, threads=[thread])
    project.run("status")
    threads[1].path.unlink()
    async with driving(project.workspace, demo=True) as app:
        await app.press("M", "/")
        await app.type("porcelain session:32")
        await app.sees(f"Session 32, thread {threads[0].id[:8]}")
        await app.until(lambda: "of 40" not in app.text and "Please start" in app.text)
        await app.press("enter", "enter")
        await app.sees("--resume")
        await app.press("escape", "escape", "ctrl+f")
        await app.type("porcelain session:40")
        await app.sees(f"Session 40, thread {threads[1].id[:8]}")
        await app.press("enter")
        await app.sees("This thread has expired")


async def test_an_empty_memory_says_where_to_start(project):
    async with driving(project.workspace) as app:
        await app.press("M", "enter", "j", "backspace")
        await app.sees("No memory yet")
