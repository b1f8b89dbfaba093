"""A session's conversation, review, merge and standing lines, in a real browser."""

import json
import time

from support.branches import commit, on_a_branch, shell_lines, with_a_forge
from support.project import ago
from support.repository import committed, ran, working
from support.web import DESKTOP, PHONE, Served, agree, browsing, hears, sees, tap, visit

SECRET = "ghp_" + "a1B2" * 9


async def test_a_conversation_is_whole_masked_and_live(project):
    thread, start = project.thread(), time.time() - 900
    for turn in range(25):
        thread.prompt(start + 2 * turn, f"Question {turn}.")
        thread.reply(start + 2 * turn + 1, f"Answer **{turn}**.")
    call = thread.ask(start + 60, "Bash", {"command": f"deploy --token {SECRET} \u200b"})
    thread.result(start + 61, call, f"Signed in with {SECRET}")
    thread.reply(start + 62, f"The key is `{SECRET}`.")
    project.session(threads=[thread])
    with Served("web") as served:
        async with browsing(served, PHONE) as page:
            await visit(page, "/session?n=32")
            await page.wait_for_function("() => scrollY > 0")
            assert await page.get_by_text("Question 0.").count() == 0
            await page.get_by_text("Show earlier").click()
            await sees(page, "Question 0.")
            thread.prompt(time.time(), "Question 25.")
            await sees(page, "Question 25.")
            asked = await page.locator(".typed .prose").all_inner_texts()
            assert asked == [f"Question {turn}." for turn in range(26)]
            html = await page.content()
            assert "Signed in with [masked]" in html and "⟨U+200B⟩" in html and SECRET not in html


async def test_a_merge_takes_only_what_was_read(project):
    tree, _ = on_a_branch(project)
    with Served("web") as served:
        async with browsing(served, DESKTOP) as page:
            await visit(page, "/changes?n=32")
            await sees(page, "+guests = True")
            commit(project, tree, "Slip it in", late_py="unread = True\n")
            await tap(page, "Merge and end")
            await agree(page, "Slip it in")
            await hears(page, "changed more while you were reading")
            assert not (project.root / "guest.py").exists()
            await sees(page, "+unread = True")
            await sees(page, "newer than those that you began to read")
            await tap(page, "Merge and end")
            await agree(page, "by a fast-forward")
            await hears(page, "Ended session")
            await sees(page, "was merged into main")
    assert (project.read("late.py"), tree.exists()) == ("unread = True\n", False)


async def test_comments_and_conflicts_go_to_the_thread_and_lines_are_changed(project):
    _, thread = on_a_branch(project)
    commit(project, project.root, guest_py="guests = False\n")
    thread.register(time.time(), "idle")

    def replies():
        return " ".join(one["text"] for one in project.json("reply")["replies"])

    with Served("web") as served:
        async with browsing(served, PHONE) as page:
            await visit(page, "/changes?n=32")
            await page.get_by_text("+guests = True").tap()
            await page.get_by_label("Your comment").fill("Ask the bank first")
            await tap(page, "Keep it")
            await visit(page, "/changes?n=32")
            await tap(page, "Send the comments")
            await agree(page, "guest.py:1")
            await sees(page, "Nothing is new since your last review")
            assert "guest.py:1\n> guests = True\nAsk the bank first" in replies()
            await tap(page, "Only merge")
            await sees(page, "is not merged")
            async with page.expect_response("**/do/merge"):
                await agree(page, "You can send its thread this")
            assert "main" in replies() and project.read("guest.py") == "guests = False\n"

            await visit(page, "/standing?n=32")
            await page.get_by_label("The new line").fill("Use pounds")
            await tap(page, "Add")
            line = page.locator(".turn", has_text="Use pounds")
            await line.locator("summary").click()
            await line.get_by_label("Its wording").fill("Use pence")
            await tap(line, "Correct")
            line = page.locator(".turn", has_text="Use pence")
            await line.locator("summary").click()
            assert "Use pence" in project.run("standing", "list", 32).stdout
            await tap(line, "Retire")
            await agree(page, "Use pence")
            await line.wait_for(state="detached")
    assert "Use p" not in project.run("standing", "list", 32).stdout


async def test_a_task_that_cannot_start_says_why_and_keeps_its_words(project):
    project.session()
    with Served("web") as served:
        async with browsing(served, PHONE) as page:
            await visit(page, "/sessions")
            await page.get_by_text("Start a task", exact=True).click()
            await page.get_by_label("The task").fill("Let guests pay")
            await page.get_by_label("Agent").select_option("codex")
            await tap(page, "Start")
            await hears(page, "codex was not found")
            assert await page.get_by_label("The task").input_value() == "Let guests pay"


@shell_lines
async def test_the_gate_shows_its_progress_and_runs_once_for_what_it_hands_over(project):
    _, thread = on_a_branch(project)
    thread.register(time.time(), "idle")
    runs, go_on = project.home / "runs", project.home / "go-on"
    check = f"echo ran >> {runs}; until test -f {go_on}; do sleep 0.05; done; false"
    project.configure(f'[health]\nminimum = 8\ntest = "{check}"')
    with Served("web") as served:
        async with browsing(served, PHONE) as page:
            await visit(page, "/changes?n=32")
            await tap(page, "Only merge")
            await agree(page, "First its checks run")
            await hears(page, "Running test")
            go_on.touch()
            await agree(page, "and a merge needs 8")
            await hears(page, "Not delivered")
    assert "Mend these, and commit" in project.json("reply")["replies"][0]["text"]
    assert (runs.read_text(), (project.root / "guest.py").exists()) == ("ran\n", False)


@shell_lines
def test_a_yes_holds_only_for_the_commits_that_were_listed(project, monkeypatch):
    tree, thread = on_a_branch(project)
    with_a_forge(project, monkeypatch)
    form = {"n": "32", "thread": thread.id, "do": "pull-request"}
    with Served("web") as served:
        asked = json.loads(served.sign_in().ask("/do/merge", form).text)
        commit(project, tree, "Slip it in", late_py="unread = True\n")
        again = json.loads(served.ask("/do/merge", form | asked["fields"]).text)
        assert "Slip it in" in again["question"]["text"] and "cart" not in project.git("ls-remote", "origin")
        assert "Its pull request is open" in served.ask("/do/merge", form | again["fields"]).text


def test_changes_outlive_a_bank_and_a_long_file_hides_no_other(project):
    committed(project)
    thread = working(project, "32")
    ran(thread, "sed -i s/1/2/ app.py", ago=30)
    project.write("app.py", "def total():\n    return 2\n")
    for name, text in {"a-lock.json": "dep\n" * 2500 + "LAST\n", "terms.md": "word " * 500}.items():
        thread.call(time.time() - 20, "Write", {"file_path": str(project.write(name, text)), "content": text})
    project.session(threads=[thread], banks=[(ago(-1), "Raised the total.")])
    with Served("web") as served:
        shown = served.sign_in().ask("/changes?n=32").text
        assert "return 2" in shown and "… and 500 more characters" in shown and "LAST" not in shown
        assert "file=a-lock.json&from=300" in shown
        assert "+LAST" in served.ask("/changes?n=32&file=a-lock.json&from=2300").text
        form = {"in": "", "n": "32", "thread": thread.id, "do": "comments", "comments": "[[1]]"}
        assert "cannot be read" in served.ask("/do/review", form).text
