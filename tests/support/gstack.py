"""A gstack folder for the test's project, written as gstack writes it."""

import json
import shutil

import pytest

from cockpit.core.timeline.fields import utc


class Gstack:
    def __init__(self, project, slug="shop"):
        self.folder = project.home / ".gstack/projects" / slug
        (project.home / ".gstack/sessions").mkdir(parents=True, exist_ok=True)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def add(self, name, *rows):
        """A row is a dict, or text to write as it is."""
        path = self.folder / name
        lines = (row if isinstance(row, str) else json.dumps(row, separators=(",", ":")) for row in rows)
        before = path.read_bytes() if path.exists() else b""
        return self.write(name, before + "".join(line + "\n" for line in lines).encode())

    def rows(self, name="timeline.jsonl"):
        path = self.folder / name
        return list(map(json.loads, path.read_text("utf-8").splitlines())) if path.exists() else []

    def event(self, skill, event, ts, branch="main", session="1-1", **more):
        row = {"skill": skill, "event": event, "branch": branch, "session": session, "ts": utc(ts)}
        self.add("timeline.jsonl", row | more)

    def run(self, skill, ts, branch="main", outcome="success"):
        self.event(skill, "started", ts, branch, f"7-{ts:.0f}")
        self.event(skill, "completed", ts + 60, branch, f"7-{ts:.0f}", outcome=outcome, duration_s="60")

    def checkpoint(self, name, branch="main", body="## Working on: cart rounding\n", header=""):
        return self.write(
            f"checkpoints/{name}", f"---\nstatus: in-progress\nbranch: {branch}\n{header}---\n\n{body}"
        )


def on_branch(project, branch):
    if shutil.which("git"):
        project.git("init", "-q")
    project.write(".git/HEAD", f"ref: refs/heads/{branch}\n")


def need_git():
    if not shutil.which("git"):
        pytest.skip("needs git")
