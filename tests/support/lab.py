"""The real `claude` in a private tmux, against the mock API, with nothing of the machine's own."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from support.mock_api import MockApi, say, use
from support.private import IS_PRIVATE
from support.processes import is_running

PATIENCE = 3 * float(os.environ.get("COCKPIT_TEST_PATIENCE", 30))
KEY = "sk-ant-made-up-for-tests-0123456789abcdefghij"
ENTRY = """Bids capped at 40p, it's "done".

**Open loops**
- Check {"bids": 1}

**Next action:** Watch the clicks."""


def skill_scene(command, shell="Bash"):
    """What a model that follows the bank or wrap-up skill does."""

    def scene(text):
        draft = re.findall(r"Draft file: (.+)", text)[-1]
        program = re.findall(rf"`(\S*cockpit) {command} N", text)[-1]
        asked = re.findall(r'asked for session: "(\w*)"', text)[-1]
        run = f'{program} {command} {asked} --entry "{draft}"'
        return [use("Write", file_path=draft, content=ENTRY), use(shell, command=run), say("Stored.")]

    return scene


class Lab:
    def __init__(self, project):
        claude = os.environ.get("COCKPIT_TEST_CLAUDE")
        if not (claude and shutil.which("tmux")):
            reason = "needs tmux, and COCKPIT_TEST_CLAUDE naming a `claude` installed from npm for tests"
            pytest.fail(reason) if os.environ.get("COCKPIT_TEST_REQUIRE") else pytest.skip(reason)
        self.project = project
        self.api = MockApi()
        self.api.scenes["Do not clear, compact, commit"] = skill_scene("bank")
        self.api.scenes["Never push"] = skill_scene("wrap-up")
        self.short = tempfile.mkdtemp(prefix="lab")  # a socket's path must be short
        programs = project.home / "bin"
        programs.mkdir()
        (programs / "claude").symlink_to(os.path.abspath(claude))
        (programs / "tmux").symlink_to(shutil.which("tmux"))
        self.env = {
            name: os.environ[name] for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COCKPIT_HOME")
        } | {
            "PATH": os.pathsep.join([str(programs), os.path.dirname(sys.executable), "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.api.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": self.short,
            "DISABLE_AUTOUPDATER": "1",
        }
        if not IS_PRIVATE:
            # A background job leaves a supervisor behind, with sockets in the machine's temporary folder.
            self.env["CLAUDE_CODE_DISABLE_AGENT_VIEW"] = "1"
        first_run = {
            "hasCompletedOnboarding": True,
            "projects": {str(project.root): {"hasTrustDialogAccepted": True}},
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
        }
        (project.claude / ".claude.json").write_text(json.dumps(first_run))
        project.configure('[launch]\nargs = ["--permission-mode", "manual"]')

    def __enter__(self):
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", "140", "-y", "40", "sleep 3600")
        return self

    def __exit__(self, *_):
        server = psutil.Process(int(self.tmux("display-message", "-p", "#{pid}")))
        for process in [*server.children(recursive=True), server]:
            with contextlib.suppress(psutil.Error):
                process.kill()
        self.api.close()
        shutil.rmtree(self.short, ignore_errors=True)
        survived = Path(self.env["COCKPIT_HOME"], "state", "app-failures.log")
        assert not survived.exists(), survived.read_text()

    def tmux(self, *arguments):
        command = ["tmux", "-S", os.path.join(self.short, "tmux"), *arguments]
        done = subprocess.run(
            command, env=self.env, cwd=self.project.root, capture_output=True, text=True, check=True
        )
        return done.stdout.strip()

    def open(self, *command):
        """Run a command in a new window. Returns its pane."""
        return self.tmux(
            "new-window", "-P", "-F", "#{pane_id}", "-c", str(self.project.root), "env", *command
        )

    def panes(self):
        return self.tmux("list-panes", "-a", "-F", "#{pane_id}").split()

    def screen(self, pane):
        return self.tmux("capture-pane", "-p", "-J", "-t", pane)

    def press(self, pane, *keys):
        self.tmux("send-keys", "-t", pane, *keys)

    def until(self, holds, what, seconds=PATIENCE):
        deadline = time.monotonic() + seconds
        while not (result := holds()):
            if time.monotonic() > deadline:
                screens = "\n".join(f"--- {pane}\n{self.screen(pane)}" for pane in self.panes())
                pytest.fail(f"never happened: {what}\n{screens}", pytrace=False)
            time.sleep(0.15)
        return result

    def sees(self, pane, pattern):
        return self.until(lambda: re.search(pattern, self.screen(pane)), f"{pattern} in {pane}")

    def _registry(self):
        for path in Path(self.project.claude, "sessions").glob("*.json"):
            with contextlib.suppress(OSError):
                try:
                    entry = json.loads(path.read_text())
                except ValueError:
                    entry = {"pid": int(path.stem)}
                if is_running(entry["pid"]):
                    yield entry

    def threads(self):
        """The registry entries of the threads that run, oldest first, each with its `pane`."""
        entries = []

        def are_whole():
            # Until an entry has a status, its name may be a placeholder.
            entries[:] = self._registry()
            return all("status" in entry for entry in entries)

        self.until(are_whole, "whole registry entries")
        found = [entry | {"pane": entry.get("tmux", "").rpartition(".")[2]} for entry in entries]
        return sorted(found, key=lambda entry: entry["startedAt"])

    def thread(self, pane, status="idle"):
        def found():
            return next((t for t in self.threads() if t["pane"] == pane and t.get("status") == status), None)

        return self.until(found, f"a thread that is {status} in {pane}")

    def by_hand(self, *arguments):
        """Start `claude` as a user would, without Cockpit. Returns its pane."""
        pane = self.open("claude", "--permission-mode", "manual", *arguments)
        self.thread(pane)
        return pane

    def type(self, pane, text):
        self.thread(pane)
        self.sees(pane, "❯")
        self.press(pane, "-l", text)
        self.sees(pane, "❯." + re.escape(text[:40]))
        time.sleep(0.5)
        self.press(pane, "Enter")

    def exchange(self, pane, text):
        """Send a prompt and wait for the turn to end. Returns the conversation that the model last saw."""
        before = len(self.api.conversations())
        self.type(pane, text)
        self.until(lambda: len(self.api.conversations()) > before, f"a request for {text}")
        time.sleep(0.5)
        self.thread(pane)
        return self.api.conversations()[-1]
