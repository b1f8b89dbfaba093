"""What the first screen and the hooks import, which decides how fast they start."""

import importlib.util
import json
import subprocess
import sys

import pytest

FEATURES = [
    "calibration.store",
    "health.stack",
    "memory.files",
    "retro.week",
    "jobs.runs",
    "ask.conversation",
]
LATER = [
    "anthropic",
    "cronsim",
    "numpy",
    "cockpit.agents.llm",
    "cockpit.base.search",
    *(f"cockpit.features.{name}" for name in FEATURES),
]


def loaded(code, among, stdin=""):
    """Which of the modules `among` are imported by `code`. A name that does not exist fails the test."""
    assert [name for name in among if not importlib.util.find_spec(name)] == []
    # A hook ends with os._exit, which would skip the listing.
    program = f"import os, sys; os._exit = lambda status: None; {code}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return sorted(set(among) & set(done.stdout.split()))


def test_the_check_sees_a_loaded_package_and_refuses_a_name_that_does_not_exist():
    assert loaded("import cockpit.features.retro.week", ["cockpit.features.retro"]) != []
    with pytest.raises(AssertionError):
        loaded("pass", ["cockpit.retro"])


def test_the_first_screen_imports_nothing_heavy():
    heavy = [
        "click",
        "yaml",
        "frontmatter",
        "sqlite3",
        "watchfiles",
        "markdown_it",
        "cockpit.core.triage.backlog",
    ]
    code = "import cockpit.cli.entry, cockpit.tui.start, cockpit.tui.app"
    assert loaded(code, [*heavy, *LATER, "cockpit.core.timeline"]) == []


def test_the_board_and_its_keys_work_without_the_other_features():
    assert loaded("import cockpit.cli.main, cockpit.tui.app, cockpit.tui.watch", LATER) == []
    models = ["anthropic", "cronsim", "cockpit.agents.llm"]
    assert loaded("from cockpit.tui.actions import inspect, launch, lifecycle, menus", models) == []


def test_the_turn_hooks_do_not_load_the_memory():
    among = ["cockpit.features.memory.files", "cockpit.features.memory.notes", "cockpit.base.search"]
    among += ["cockpit.core.sessions.entry_parts", "cockpit.core.triage.backlog"]
    assert loaded("import cockpit.hooks.turns", among) == []


def test_the_turn_hooks_do_not_load_launches_findings_or_temporary_files():
    among = ["cockpit.agents.claude.skills", "cockpit.core.actions.findings", "tempfile"]
    assert loaded("import cockpit.hooks.turns", among) == []


def test_noting_a_skills_start_loads_nothing_heavy(project):
    thread = project.thread()
    project.session(threads=[thread])
    event = {
        "hook_event_name": "UserPromptExpansion",
        "session_id": thread.id,
        "command_name": "qa",
    }
    among = ["cockpit.hooks.skill_runs", "cockpit.core.timeline", "msgspec", "subprocess", "frontmatter"]
    code = "import cockpit.hooks.main; cockpit.hooks.main.main()"
    assert loaded(code, among, json.dumps(event)) == ["cockpit.hooks.skill_runs"]
