"""A whole day in the app, with the real `claude` in tmux: on the demo's files, and as a newcomer."""

import json
import re
import subprocess
import sys
import time

from cockpit.base.files.dates import local_day
from cockpit.demo.generate import Shop
from support.mock_api import use


def after_a_restart(project):
    """The demo's files as a real workspace, whose threads all died with the machine."""
    shop = Shop(project.home, time.time())
    shop.root, shop.claude = project.root, project.claude
    shop.generate()
    (project.root / ".mcp.json").unlink()  # made-up servers, about which Claude Code would ask
    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        gone.wait()
    for path in (project.claude / "sessions").glob("*.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"pid": gone.pid}))


def open_app(lab, shown):
    app = lab.open("cockpit")
    resize(lab, app, 80, 24)
    lab.sees(app, shown)
    return app


def resize(lab, pane, width, height):
    lab.tmux("resize-window", "-t", pane, "-x", str(width), "-y", str(height))


def notes(project):
    return [line for path in sorted(project.root.rglob("*.md")) for line in path.read_text().split("\n")]


def answer_a_permission(project, lab, app, number, pane):
    """From a narrow pane: one alert, then the number and Enter, and no second terminal."""
    resize(lab, app, 40, 36)
    lab.api.scenes["Run it"] = lambda _: [use("Bash", command=f"touch {project.root / 'ran.txt'}")]
    lab.type(pane, "Run it")
    lab.tmux("select-window", "-t", app)
    lab.sees(app, rf"▲ {number} .*wants to run: touch")
    panes = lab.panes()
    lab.press(app, *number, "Enter")
    lab.until(lambda: lab.tmux("display-message", "-p", "#{pane_id}") == pane, "the jump")
    assert lab.panes() == panes
    lab.sees(pane, "Do you want to proceed")
    lab.api.tokens = 250_000

    def allowed():
        # Claude Code ignores keys for a moment after it opens the dialog.
        lab.press(pane, "Enter")
        return "Finished" in lab.screen(pane)

    lab.until(allowed, "the command to run")


def cycle(lab, app, number):
    lab.sees(app, rf"! {number} .*is at 63%")
    lab.api.tokens = 32_000
    known = {thread["sessionId"] for thread in lab.threads()}
    lab.press(app, *number, "c")
    lab.sees(app, "250k tokens")
    lab.press(app, "y")
    lab.sees(app, "Close the old thread")
    lab.press(app, "y")
    lab.sees(app, "Closed the old thread")
    (fresh,) = [t for t in lab.threads() if t["sessionId"] not in known and t["name"].startswith(number)]
    lab.sees(fresh["pane"], "Understood")
    assert "> Watch the clicks." in lab.api.conversations()[-1]
    return fresh


def wrap_up_twice(project, lab, app, number):
    """Only this session is left ticked. Returns the sessions in the digest."""
    digests = []
    for mode in ("wrap up", "digest"):
        lab.press(app, "W")
        lab.sees(app, rf"\[x\] {mode} +{number} ")
        place = re.findall(r"\[x\] (?:wrap up|digest) +(\w+)", lab.screen(app)).index(number)
        lab.press(app, "*", *["Down"] * place, "Space", "Enter")
        lab.sees(app, "Today you spent")
        lab.sees(app, "1 of 1 session")
        lab.press(app, "Escape")
        digests.append(project.read(f"memory/daily/{local_day(time.time())}.md"))
        lab.until(lambda: "1 of 1 session" not in lab.screen(app), "the notice to go")
    assert digests[0].count("Watch the clicks.") == digests[1].count("Watch the clicks.") > 0
    return re.findall(r"## Session (\w+)", digests[1])


def test_a_day_on_the_demos_files(project, lab):
    after_a_restart(project)
    app = open_app(lab, "5 sessions cut off")
    lab.press(app, "R")
    lab.sees(app, r"(?s)were open.*32 Targeting")
    lab.press(app, "*", "Down", "Space", "Enter")
    (thread,) = lab.until(lab.threads, "the restored thread")
    lab.sees(thread["pane"], "Understood")
    assert lab.tmux("display-message", "-p", "-t", thread["pane"], "#W") == "32 Targeting & Go-Live"

    before, asked = notes(project), len(lab.api.requests)
    lab.press(app, "d")
    lab.sees(app, r"(?s)Who needs me.*What went stale")
    lab.press(app, "t")
    lab.sees(app, "21 open")
    lab.press(app, "x", "x")
    lab.sees(app, "19 open")
    lab.press(app, "K", "K")
    time.sleep(1)
    lab.press(app, "z")
    lab.sees(app, "esc c")
    lab.press(app, "Enter")
    lab.sees(app, "Deferred")
    lab.press(app, "x")
    lab.sees(app, "18 open")
    lab.press(app, "u")
    lab.sees(app, "19 open")
    assert len([line for line in notes(project) if line not in before]) == 5
    assert len(lab.api.requests) == asked
    lab.press(app, "Escape")

    answer_a_permission(project, lab, app, "32", thread["pane"])
    stray = lab.by_hand()
    lab.exchange(stray, "Reconcile the payouts")
    lab.sees(app, "A test thread")
    lab.press(app, ":", *"file", "Space", *"test", "Enter")
    lab.sees(app, "New session")
    lab.press(app, *"fin", "Enter")
    lab.sees(app, "Filed under")
    assert project.status("47")["thread"] == lab.thread(stray)["sessionId"]

    resize(lab, app, 80, 24)
    fresh = cycle(lab, app, "32")
    lab.exchange(fresh["pane"], "More work")
    lab.sees(app, r"(?s)32 Targeting.* 8%.*› More work")
    assert wrap_up_twice(project, lab, app, "32") == ["32"]


def test_a_day_as_a_newcomer(project, lab):
    pane = lab.by_hand()
    lab.exchange(pane, "Fix the CSV import")
    app = open_app(lab, "A test thread.*unfiled")
    assert not list(project.root.iterdir())
    lab.press(app, "d")
    lab.sees(app, "Who needs me")
    lab.press(app, "t")
    lab.sees(app, "Nothing is pending")
    lab.press(app, "Escape")
    lab.sees(app, "f file")
    lab.press(app, "f")
    lab.sees(app, "New session: A test thread")
    lab.press(app, *"Imports", "Enter")
    lab.sees(app, "[○◆] +1 Imports")

    answer_a_permission(project, lab, app, "1", pane)
    resize(lab, app, 80, 24)
    fresh = cycle(lab, app, "1")
    lab.exchange(fresh["pane"], "More work")
    lab.sees(app, r"1 Imports.* 8% · 1 prompt")
    assert wrap_up_twice(project, lab, app, "1") == ["1"]
