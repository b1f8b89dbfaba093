"""The real `codex` beside a `Lab`, against the mock of its API."""

import contextlib
import json
import os
import shutil
import time

import psutil
import pytest

from support.mock_responses import MockResponses


@contextlib.contextmanager
def real_codex(project, lab):
    program = os.environ.get("COCKPIT_TEST_CODEX")
    if not program:
        reason = "needs COCKPIT_TEST_CODEX naming a `codex` installed from npm for tests"
        pytest.fail(reason) if os.environ.get("COCKPIT_TEST_REQUIRE") else pytest.skip(reason)
    api, home = MockResponses(), project.home / ".codex"
    (project.home / "bin/codex").symlink_to(os.path.abspath(program))
    (project.home / "bin/node").symlink_to(shutil.which("node"))
    home.mkdir()
    (home / "config.toml").write_text(f"""
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
[model_providers.mock]
name = "mock"
base_url = "{api.url}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
[analytics]
enabled = false
[features]
plugins = false
# The sandbox briefly puts a .git in each folder that it may write. One in /tmp would look like the root
# of every other test's workspace.
[sandbox_workspace_write]
exclude_slash_tmp = true
[projects."{project.root}"]
trust_level = "trusted"
""")
    project.git("init", "-q")
    yield api
    stop_server(project)
    api.close()


def stop_server(project):
    """`codex app-server daemon stop` would wait a minute for any turn, and leave its updater running."""
    for record in (project.home / ".codex").glob("app-server-daemon/*.pid"):
        with contextlib.suppress(psutil.Error, ValueError, KeyError):
            psutil.Process(json.loads(record.read_text())["pid"]).kill()


def cockpit(lab, *arguments):
    """In a pane, where it can open others."""
    out = lab.project.home / "out.json"
    out.unlink(missing_ok=True)
    lab.open("sh", "-c", f'cockpit "$@" --json > {out}.part 2>&1; mv {out}.part {out}', "-", *arguments)
    lab.until(out.exists, f"the end of {arguments}")
    assert out.read_text().startswith("{"), out.read_text()
    return json.loads(out.read_text())


def unfiled(project, lab, live):
    def row():
        return next((row for row in project.json("status")["unfiled"] if row["live"] == live), None)

    return lab.until(row, f"a Codex thread that is {live}")


def leave(lab, pane):
    lab.press(pane, "-l", "/quit")
    time.sleep(1)
    lab.press(pane, "Enter")
    lab.until(lambda: pane not in lab.panes(), "the end of Codex")
