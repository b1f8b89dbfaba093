"""The tour's loop, key by key, with the real `claude`. The README's recording is made from this test."""

import os
import time
from pathlib import Path

import pytest

from support.mock_api import say, use
from support.private import privately
from support.project import Project

ENTRY = """Prices have VAT, in whole pence.

**The user said**
- Keep every amount in whole pence.

**Decisions**
- VAT is rounded for each item, because the receipt must add up.

**Open loops**
- Show the VAT on the receipt.

**Next action:** Show the VAT on the receipt."""
PRICES = 'PRICES = {"sencha": 649, "assam": 425}\n'
VAT = "\n\ndef with_vat(tea):\n    return PRICES[tea] * 1.2\n"


@pytest.fixture
def project(isolated):
    """The project lies in the home folder, so that the recording shows a short path."""
    return Project(isolated / "shop", isolated)


class Reader:
    """This is the tour's reader. With COCKPIT_TEST_FRAMES, it saves what it is shown in that folder."""

    def __init__(self, lab):
        self.lab, self.frames = lab, 0
        # The app does not know that it is in tmux, which is only the test's terminal.
        self.app = lab.open("-u", "TMUX", "-u", "TMUX_PANE", "cockpit")
        lab.tmux("resize-window", "-t", self.app, "-x", "110", "-y", "28")

    def press(self, keys, shown, caption=""):
        self.lab.press(self.app, *keys.split())
        self.lab.sees(self.app, f"(?s){shown}")
        if caption and (folder := os.environ.get("COCKPIT_TEST_FRAMES")):
            time.sleep(1)
            self.lab.until(lambda: "▌" not in self.lab.screen(self.app), "the messages to go")
            self.frames += 1
            screen = self.lab.tmux("capture-pane", "-p", "-e", "-N", "-t", self.app)
            Path(folder, f"{self.frames:02}.txt").write_text(f"{caption}\n{screen}", "utf-8")

    def write(self, words):
        self.lab.press(self.app, "-l", words)

    def allow(self, shown):
        self.press("", f"{shown}.*a allow")
        # A request takes no key during its first second.
        time.sleep(1.1)
        self.lab.press(self.app, "a")


def script_the_model(project, lab):
    file = str(project.root / ".claude/worktrees/add-vat-to-the-prices/prices.py")
    old, new = "PRICES[tea] * 1.2", "round(PRICES[tea] * 1.2)"
    scenes = lab.api.scenes
    scenes["Add VAT"] = lambda _: [
        [say("I will see how prices are stored."), use("Read", file_path=file)],
        use("Edit", file_path=file, old_string=PRICES, new_string=PRICES + VAT),
        [say("That is written. Now I will try it."), use("Bash", command="python3 -B prices.py")],
        say("`with_vat` adds 20% to a tea's price."),
    ]
    scenes["whole pence, and commit"] = lambda _: [
        use("Edit", file_path=file, old_string=old, new_string=new),
        use("Bash", command="git commit -qam 'Add VAT to the prices'"),
        say("It rounds to whole pence now, and is committed."),
    ]


@privately
def test_the_tour_leads_from_a_task_to_a_fresh_thread_that_remembers(project, lab, monkeypatch):
    monkeypatch.setattr("support.lab.ENTRY", ENTRY)
    lab.tmux("set-environment", "-g", "COLORTERM", "truecolor")
    project.write("prices.py", PRICES)
    project.write(".claude/settings.json", '{"permissions": {"allow": ["Edit", "Bash(git commit *)"]}}')
    for step in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "List the prices"]):
        project.git(*step)
    script_the_model(project, lab)
    reader = Reader(lab)

    reader.press("", "No sessions or threads here yet")
    reader.press("N", "What is the task")
    reader.write("Add VAT to the prices")
    reader.press("Tab Space", "● a new one", "1. Start: N takes a task")
    reader.press("Enter", "Where should your notes live")
    reader.press("Enter", "python3 -B.*a allow", "2. Steer: watch it work, and allow a command with a")
    reader.allow("python3 -B")
    reader.press("", "TO REVIEW.*adds 20%", "It has finished, and waits for your review")

    reader.press("C-d", "def with_vat.*m comment")
    reader.press("Down " * 6 + "m", "Comment on this line")
    reader.write("Keep every amount in whole pence, and commit")
    reader.press("Enter", "· 1 comment", "3. Review: ctrl+d shows the changes, and m comments on a line")
    reader.press("s", "1 comment on your changes")
    reader.press("Enter", "TO REVIEW.*is committed", "s sends your comments, and the thread acts on them")

    reader.press("C-d", "since your last review")
    reader.press("M", "only merge", "4. Merge: M says what it will do, and asks")
    reader.press("m", "(?i)merged")
    assert "round(" in project.read("prices.py") and not project.git("status", "--porcelain").strip()

    # The catch-up quotes the prompts, which must not play their scenes again.
    del lab.api.scenes["Add VAT"], lab.api.scenes["whole pence, and commit"]
    lab.api.scenes["Show the VAT on the receipt"] = lambda _: [
        say("VAT is merged. Next I will show it on the receipt, in whole pence as you asked. Shall I start?")
    ]
    reader.press("c", "Banks 1.*Thread 2.*Shall I start", "5. Go on: c banks it and starts a fresh thread")
    assert "because the receipt must add up" in lab.api.conversations()[-1]
    reader.press("Right Right", "User said.*Decisions", "Standing shows what every later thread is told")

    reader.press("C-g", "already.*y ")
    reader.press("y", "Ended session 1")
    assert len(project.git("worktree", "list").splitlines()) == 1
