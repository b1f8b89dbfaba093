"""Cockpit writes nowhere but in its own folders, and a wild number ends no command."""

import json
import subprocess
import sys

import pytest

from support.memory import MODEL, fact, needs_model
from support.project import ago


@needs_model
def test_a_search_by_meaning_leaves_nothing_outside_cockpits_folders(project):
    project.configure(f"[recall]\nmodel = {json.dumps(str(MODEL))}")
    project.write("memory/project_a.md", fact("The kiln is hot"))

    def outside():
        return {
            path for path in project.home.parent.rglob("*") if project.home / "cockpit" not in path.parents
        }

    before = outside()
    for words in (["memory", "index", "--semantic", "--yes"], ["recall", "oven temperature"], ["status"]):
        subprocess.run([sys.executable, "-m", "cockpit", *words], cwd=project.root, check=True)
    assert outside() == before


@pytest.mark.parametrize("count", [10**30, -5, 1e300, "many"])
def test_a_damaged_token_count_is_left_out(project, count):
    thread = project.thread()
    project.session(threads=[thread])
    usage = {"input_tokens": count, "output_tokens": 5}
    thread.row("assistant", ago(1), message={"id": "a", "model": "claude-opus-5-6", "usage": usage})
    totals = project.json("usage")["totals"]
    assert (totals["input"], totals["output"]) == (0, 5)
    assert project.json("retro")
