"""An agent that Cockpit has never heard of works once it is in the registry."""

import json
import os
import subprocess
import sys

from support.shared import REPOSITORY

REGISTRATION = """
from cockpit.agents.registry import AGENTS
from support.toy_agent import Toy

AGENTS["toy"] = Toy()
"""


def test_a_third_agent_resumes_shows_on_the_board_and_banks(project, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(REGISTRATION)
    folders = [str(tmp_path), str(REPOSITORY / "tests"), os.environ.get("PYTHONPATH", "")]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, folders)))
    terminal = [sys.executable, str(REPOSITORY / "tests/release/stand_ins/terminal.py"), "{command}"]
    project.configure(f"[launch]\nterminal_command = {json.dumps(terminal)}")
    path = project.session()

    def cockpit(*arguments):
        done = subprocess.run([sys.executable, "-m", "cockpit", *arguments, "--json"], capture_output=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    thread = cockpit("launch", "resume", "32", "--agent", "toy", "--wait")["thread"]
    (row,) = cockpit("status")["sessions"]
    assert (row["agent"], row["thread"], row["line"]) == ("toy", thread, "Ready to play.")
    assert [said["text"] for said in cockpit("thread", thread, "--conversation")["said"]] == [
        "Ready to play."
    ]
    cockpit("launch", "bank", "32", "--wait", "--yes")
    assert "The toy is wound up." in path.read_text("utf-8")
