"""A workspace to test on, and the ways a user reaches it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time

import pytest
from click.testing import CliRunner

from cockpit.agents.claude.sample import Transcript
from cockpit.base.files.atomic import read_bytes
from cockpit.base.files.dates import minute
from cockpit.base.workspace.workspace import open_workspace
from cockpit.cli.main import cockpit
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.sessions.survey import Survey

HOSTILE = (
    "a[/bold]b [@click=app.quit]x[/] [x] list[int] [WIP] [Foo=1 see [/ \x1b]2;t\x07\x1b[2J 日本 🙂 end\\"
)


def ago(minutes):
    return time.time() - 60 * minutes


def session_text(
    number="32", name="Targeting", threads=(), banks=(), pending="- [ ] Rotate the key", header=""
):
    listed = "".join(f"  - {thread}  # 2026-04-17 resume\n" for thread in threads)
    entries = "".join(f"\n### Bank entry — {minute(ts)}\n{text}\n" for ts, text in banks)
    return f"""\
---
session: {number}
name: {name}
status: ACTIVE  # or ENDED
started: 2026-04-12
last_updated: 2026-04-24 22:50  # bumped by each bank
last_touch: Audiences rebuilt
{header}continuationSessionIds:
{listed}---

## NEXT-SESSION RESUME

Switch on the UK ad group.

## Objective

Launch paid search.

## Pending

{pending}

## Bank log
{entries}"""


class Project:
    def __init__(self, root, home):
        self.root, self.home, self.claude = root, home, home / ".claude"
        root.mkdir()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        """Waits, on Windows, for a program that is still putting the file in place."""
        data = read_bytes(self.root / name)
        assert data is not None, f"there is no {name}"
        return data.decode()

    def session(self, number="32", name="Targeting", threads=(), **more):
        ids = [getattr(thread, "id", thread) for thread in threads]
        path = f"memory/working-context/session-{number}-work.md"
        return self.write(path, session_text(number, name, ids, **more))

    def thread(self, tokens=None, at=None, cwd=None):
        """With `tokens`, it has had one exchange."""
        thread = Transcript(self.claude, cwd or self.root)
        if tokens:
            thread.prompt(at or ago(10), "Please start")
            thread.reply((at or ago(10)) + 1, "Started.", tokens)
        return thread

    def configure(self, text):
        """Add to the user's own config."""
        with (self.home / "cockpit/config.toml").open("a", encoding="utf-8") as file:
            file.write(text + "\n")

    @property
    def workspace(self):
        return open_workspace(self.root)

    def survey(self):
        return Survey(self.workspace)

    def board(self):
        return BoardBuilder(self.workspace).build()

    def run(self, *arguments, thread=None, input=None, env=None, code=0):
        env = {**({"CLAUDE_CODE_SESSION_ID": getattr(thread, "id", thread)} if thread else {}), **(env or {})}
        result = CliRunner().invoke(cockpit, list(map(str, arguments)), input, env, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def status(self, number="32"):
        return next(row for row in self.json("status")["sessions"] if row["id"] == number)

    def hook_output(self, data, *arguments, env=None):
        command = [sys.executable, "-m", "cockpit.hooks", *arguments]
        # Under Wine, onnxruntime looks for a graphics card. That prints a complaint, and starts a desktop
        # process which would hold a pipe open for good.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            env = os.environ | (env or {})
            done = subprocess.run(command, input=data, stdout=output, stderr=errors, env=env, timeout=60)
            output.seek(0)
            errors.seek(0)
            complaints = [line for line in errors if line.strip() and b"DXGI" not in line]
            assert (done.returncode, complaints) == (0, [])
            return output.read().decode().strip()

    def hook(self, event, thread, *arguments, env=None, **fields):
        """Run a hook as Claude Code does. Returns its JSON, or the status line's text."""
        payload = {"hook_event_name": event, "session_id": thread.id, "cwd": str(self.root), **fields}
        output = self.hook_output(json.dumps(payload).encode(), *arguments, env=env)
        failures = self.home / "cockpit/state/hook-failures.jsonl"
        assert not failures.exists(), failures.read_text()
        return output if "statusline" in arguments else json.loads(output or "{}")

    def git(self, *arguments, date=None):
        if not shutil.which("git"):
            pytest.skip("needs git")
        env = {"GIT_CONFIG_NOSYSTEM": "1", **({"GIT_AUTHOR_DATE": f"@{int(date)} +0000"} if date else {})}
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
        done = subprocess.run(
            ["git", *arguments], cwd=self.root, env=os.environ | env, capture_output=True, check=True
        )
        return done.stdout.decode()
