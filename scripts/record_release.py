"""Record what a release promises, for tests/release: python scripts/record_release.py NAME PATH/TO/cockpit

Run it on Linux or macOS, with the release installed with all its extras in a virtual environment. For a new
release, first give its new commands and kinds of file a step in tests/release/scenes.py.
"""

import json
import os
import re
import select
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from cockpit.agents.claude.sample import Transcript
from release import scenes
from release.promises import type_of
from release.world import HERE, World
from support.project import session_text

CONFIG = """\
[alerts]
channels = ["toast"]
[paths]
timeline = ".claude/timeline"
[fanout]
budget = 2
[health]
test = "echo 3 passed"
[inbox]
dashboards = ["board"]
[launch]
claude = ["@PYTHON@", "@STAND_INS@/claude.py"]
terminal_command = ["@PYTHON@", "@STAND_INS@/terminal.py", "{command}"]
[llm]
judge = ["stub"]
orchestrator = ["stub"]
labour = ["stub"]
toolless = ["stub"]
commands = { stub = '"@PYTHON@" -S "@STAND_INS@/model.py"' }
[review]
reviewers = ["stub"]
[jobs.stock]
cron = "* * * * *"
command = ["@PYTHON@", "-S", "-c", "print('Six days of clay.')"]
[jobs.upstream]
enabled = false
remote = "."
branch = "theirs"
"""
REGISTRY = """\
# Pending tasks

### Choose a courier
**Status:** BLOCKED
**Waiting on:** you
**Added:** 2024-01-10
**Session:** 39
**Options:** Post office; Next-day courier
**Blocks:** Import the rate card

## Queue

- [ ] Translate the shop (added 2024-02-01)
- [ ] Try a market stall (added 2024-03-01)
- [x] Order business cards (added 2024-01-05)
"""
ANSWER = {"dashboard": "board", "decisions": [{"id": "Choose a courier", "action": "Post office"}]}
USERS_WORDS = (
    *("Targeting", "Storefront", "Switch on the UK ad group", "Launch paid search", "Rotate the key"),
    *("Audiences rebuilt", "Bids capped", "Trademark filed", "Banked from a fork", "The kiln runs hot"),
    *("Be brief", "Ask before deleting", "Check the postage", "Post office", "Move saved cards", "bids.py"),
)
# These are wording, or follow from it, even where they are a single word or a number.
PRIVATE = {
    "message",
    "advice",
    "fix",
    "evidence",
    "notes",
    "score",
    "seconds",
    "checks",
    "commit",
    "commands[]",
}


def lay_out(world, now):
    """What the user and Claude Code wrote."""
    files = {
        "cockpit/config.toml": world.filled(CONFIG),
        "shop/CLAUDE.md": "# The pottery\n\nI prefer short commit messages.\n\n@missing.md\n",
        "shop/pending-tasks-registry.md": REGISTRY,
        "shop/CLAUDE.local.md": "The glaze room is locked at night. " * 20,
        "shop/cases/raise.md": "---\nverdict: approve\n---\nRaise the bids.\n",
        "shop/inbox/board/first.json": json.dumps(ANSWER),
    }
    for number, name, thread in (("32", "Targeting", "A"), ("38", "Storefront", "B"), ("36", "Legal", "E")):
        text = session_text(number, name, [scenes.THREADS[thread]], [(now - 7200, "Audiences rebuilt.")])
        text = text if number == "32" else text.replace("Rotate the key", f"Tidy up {name}")
        files[f"shop/memory/working-context/session-{number}-work.md"] = text
    for name, text in files.items():
        (world.top / name).parent.mkdir(parents=True, exist_ok=True)
        (world.top / name).write_text(text)
    for number, (name, thread) in enumerate(scenes.THREADS.items()):
        transcript, ts = Transcript(world.top / "claude", world.root, thread), now - 3600 + 60 * number
        transcript.prompt(ts, "From now on show the totals in pounds.")
        if name in "AB":
            transcript.call(ts + 1, "Edit", {"file_path": str(world.root / "bids.py")})
            transcript.call(ts + 2, "Agent", {"description": "Check the bids"})
            transcript.register(ts + 9, "waiting" if name == "A" else "idle")
        transcript.reply(ts + 9, "The bids are capped.", 90_000 - 10_000 * number)
    with closing(sqlite3.connect(world.top / "cairn.sqlite")) as cairn:
        row = "1 AS id, 'Name the source.' AS content, 'explicit' AS source"
        cairn.execute(f"CREATE TABLE calibration_rows AS SELECT {row}")


def use_the_app(world, keys):
    ours, theirs = os.openpty()
    env = world.environment | {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "36"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([world.scripts / "cockpit"], cwd=world.root, env=env, **streams) as app:
        for key, pause in (("", 6), *((key, 2) for key in keys)):
            os.write(ours, key.encode())
            until = time.monotonic() + pause
            while time.monotonic() < until:
                if select.select([ours], [], [], 0.1)[0]:
                    os.read(ours, 65536)
        app.terminate()


def as_steps(lines):
    return [{"run": ["cockpit", *shlex.split(line)]} if isinstance(line, str) else line for line in lines]


def played(world, lines, now=None):
    steps = as_steps(lines)
    results = world.play(steps, now)
    for step, result in zip(steps, results, strict=True):
        if result.get("exit"):
            print(f"Exit {result['exit']}: {shlex.join(step['run'])}\n    {result['stderr'].strip()}")
    return results


def record_files(world, folder):
    """Returns the line for cron."""
    now = int(time.time())
    lay_out(world, now)
    played(world, ["install --yes"])
    settings = json.loads((world.root / ".claude/settings.local.json").read_bytes())
    played(world, [*scenes.history(settings, now), scenes.other("inbox-routes", input={})])
    use_the_app(world, ("38", "v", "\x1b", "z", "q"))
    (schedule,) = played(world, ["jobs schedule --system cron --json"])
    world.pack(folder)
    return schedule["output"]["entry"]


def promise(one, two, stored, name=""):
    """From two plays of a step. Text with a space in it is wording, unless a stored file has it."""
    loose = {"$type": type_of(one)}
    if isinstance(one, str):
        is_wording = re.search(r"\s", one) and json.dumps(one)[1:-1] not in stored
        is_private = one.startswith(("@TOP@/cockpit/state", "@TOP@/cockpit/cache")) or name in PRIVATE
        if is_wording or is_private or one != two:
            words = [words for words in USERS_WORDS if words in one and words in two]
            return loose | {"$has": words} if words else loose
    elif isinstance(one, dict):
        keys = [key for key in one if key in two and key != "stderr"]
        return {key: promise(one[key], two[key], stored, key) for key in keys}
    elif isinstance(one, list):
        if name in PRIVATE or f"{name}[]" in PRIVATE:
            return [shape(entry) for entry in one[:1]]
        return [promise(a, b, stored, name) for a, b in zip(one, two, strict=True)]
    return one if one == two and name not in PRIVATE else loose


def shape(value):
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    return {"$type": type_of(value)}


def record_scene(folder, scripts, lines, now):
    plays = []
    for depth in ("a", "another/folder"):
        with tempfile.TemporaryDirectory() as top:
            world = World(Path(top, depth), scripts)
            world.unpack(folder)
            plays.append(played(world, lines, now))
    files = json.loads((folder / "files.json").read_bytes())
    users = [
        file["text"]
        for name, file in files.items()
        if name.startswith(("shop/", "claude/", "export", "cockpit/config"))
    ]
    stored = json.dumps([text for text in users if "allowed-tools" not in text] + [lines])
    return [
        step | {"promise": promise(one, two, stored)}
        for step, one, two in zip(as_steps(lines), *plays, strict=True)
    ]


def record(name, program):
    folder, scripts = HERE / "recorded" / name, Path(program).absolute().parent
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "scenes").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as top:
        cron = record_files(World(Path(top), scripts), folder)
    files, now = json.loads((folder / "files.json").read_bytes()), int(time.time()) + 120
    recorded = {}
    for scene, lines in scenes.scenes(files, cron, now).items():
        # A launch is matched with its process by the time at which that started, so it needs the real clock.
        clock = None if scene == "launches" else now
        recorded[scene] = steps = record_scene(folder, scripts, lines, clock)
        text = ",\n".join(map(json.dumps, steps))
        (folder / f"scenes/{scene}.json").write_text(
            f'{{"now": {json.dumps(clock)}, "steps": [\n{text}\n]}}\n'
        )
    runs = [" ".join(step["run"]) for steps in recorded.values() for step in steps]
    for command, facts in recorded["reference"][0]["promise"]["output"]["commands"].items():
        if "--json" in facts["options"] and not any(re.match(f"{command} .*--json", run) for run in runs):
            sys.exit(f"No scene runs `{command} --json`.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    record(*sys.argv[1:])
