"""A day for three clients in one app, with the real `claude` in the background and no other window."""

import json
import re
import subprocess
import sys
import time

from cockpit.base.files.dates import local_day
from support.mock_api import say, use
from support.private import privately
from support.project import Project
from support.repository import committed


def three_clients(project):
    """The threads of two of them died with the machine."""
    clients = [project, *(Project(project.root.parent / name, project.home) for name in ("ads", "lab"))]
    settings = json.loads((project.claude / ".claude.json").read_text())
    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        gone.wait()
    for client in clients:
        committed(client)
        client.run("workspaces", "add", client.root)
        settings["projects"][str(client.root)] = {"hasTrustDialogAccepted": True}
    for client in clients[1:]:
        thread = client.thread(9000)
        thread.register(time.time() - 500, "idle", pid=gone.pid)
        client.session(name=f"Of {client.root.name}", threads=[thread])
    (project.claude / ".claude.json").write_text(json.dumps(settings))
    project.configure('[health]\nminimum = 8\ntest = "grep -q limit guest.py"\n[usage]\nrate = 90')
    return clients


class Day:
    def __init__(self, lab):
        self.lab = lab
        # The app does not know that it is in tmux, which is only the test's terminal.
        self.app = lab.open("-u", "TMUX", "-u", "TMUX_PANE", "cockpit", "-A")

    def press(self, keys, shown):
        self.lab.press(self.app, *keys.split())
        self.lab.sees(self.app, f"(?s){shown}")

    def write(self, words):
        self.lab.press(self.app, "-l", words)

    def select(self, address):
        """Typing a number again steps on to the next client that uses it."""

        def selected():
            return re.search(r"▸. (\w+/\d+) ", self.lab.screen(self.app))[1]

        while (before := selected()) != address:
            self.write(address.partition("/")[2])
            self.lab.until(lambda: selected() != before and selected().endswith("/32"), "the next row")

    def allow(self):
        self.lab.sees(self.app, "a allow")
        time.sleep(1.1)
        self.lab.press(self.app, "a")


def start_and_steer(day):
    scenes, commit = day.lab.api.scenes, "git add guest.py && git commit -qm"
    scenes["Let guests pay"] = lambda _: [use("Bash", command="cat app.py > /dev/null; sh -c 'sleep 600'")]
    scenes["Just the flag"] = lambda _: [use("Bash", command=f"echo guests > guest.py && {commit} Guests")]
    scenes["Add a limit"] = lambda _: [
        use("Bash", command=f"echo limit >> guest.py && {commit} Limit"),
        say("Added."),
    ]
    day.select("shop/32")
    day.press("N", "What is the task")
    day.write("Let guests pay")
    day.press("Tab Tab Space Enter", "shop/33")
    day.allow()
    day.press("", "running")
    day.press("C-x", "Interrupted")
    day.press("m", "Reply to")
    day.write("Just the flag")
    day.press("Enter", "echo guests")
    day.allow()
    day.press("", "TO REVIEW")


def review_and_merge(day):
    day.press("C-d", "1 commit ahead of main")
    day.press("G m", "Comment on this line")
    day.write("Add a limit")
    day.press("Enter", "· 1 comment")
    day.press("s", "1 comment on your changes")
    day.press("Enter", "echo limit")
    day.allow()
    day.press("", "TO REVIEW.*Added")
    day.press("C-d", "since your last review")
    day.press("M", "must score 8")
    day.press("b", "Ended session shop/33")


@privately
def test_a_day_for_three_clients_never_leaves_the_app(project, lab):
    shop, ads, other = three_clients(project)
    day = Day(lab)
    day.press("", "2 sessions cut off")
    day.press("R", r"fresh +ads/32.*fresh +lab/32")
    day.press("Enter", "IDLE 2")
    day.press("d", "Who needs me")
    day.press("s", "Conversation")

    start_and_steer(day)
    review_and_merge(day)
    assert shop.read("guest.py") == "guests\nlimit\n" and len(shop.git("worktree", "list").splitlines()) == 1
    assert [shop.status("33")[key] for key in ("status", "live", "banks")] == ["ENDED", "closed", 1]

    for address in ("lab/32", "ads/32"):
        day.select(address)
        day.press("m", "Reply to")
        day.write("Cap the bids")
        day.press("Enter", "You +Cap the bids.*Understood")
    day.press("c", "Thread 3.*Understood")
    assert "Watch the clicks" in lab.api.conversations()[-1]

    day.press("W", r"wrap up +lab/32")
    day.press("Enter", "3 of 3 sessions.*Today you spent")
    for client in (shop, ads, other):
        assert "Bids capped" in client.read(f"memory/daily/{local_day(time.time())}.md")
    day.press("Escape", r"\A(?!.*Today you spent)")
    day.press("C-p", "esc close")
    day.write("timesheet")
    day.press("Enter", "Timesheet ·.*ads/32.*lab/32.*shop/33")
    assert len(lab.panes()) == 2
