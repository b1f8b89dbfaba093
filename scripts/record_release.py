"""Record what a release stores and documents, for tests/release.

    python scripts/record_release.py NAME CHECKOUT

CHECKOUT holds the release, installed with all its extras in its own .venv. Run this on Linux or macOS. For a
new release, first give each new kind of stored file a step in `use_the_release`.
"""

import json
import os
import select
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from cockpit.agents.claude.sample import Transcript
from release.world import HERE, THREADS, World, documented, fields_of
from support.project import session_text

A, B, C, D, E = THREADS.values()
EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "@TOP@/shop/bids.py", "new_string": "cap = 40"}}
DISPATCH = {"tool_name": "Agent", "tool_input": {"description": "Check the bids"}}
REPORTS = f"""
    status; status -A; brief; requests; reply; workspaces; fanout; thread {A}; thread {A} --conversation
    usage; cap 32; bank-diff 32; catch-up 32; supervise --all; ledger; timeline; retro; tool-map; audit
    health --history; resume 36 --print; cycle 32 --print; restore --print; doctor; recall kiln; triage
    triage packet; memory budget; memory lint; memory facts kiln; checkpoint list; learnings; review record
    jobs list; jobs log; evals scores; web devices; calibration --show-profile; calibration --history
"""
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
# No command signs a device in without a browser, or scores a suite without a model.
WITHOUT_A_COMMAND = """
import time
from cockpit.base.files import state_file
from cockpit.base.workspace.workspace import open_workspace
from cockpit.features.evals import scores
from cockpit.web import devices

devices.sign_in(devices.new_link("http://127.0.0.1:1").rpartition("/")[2], "iPhone Safari")
with state_file.edit(scores._path(open_workspace()), scores._Kept) as kept:
    kept[scores.suites(open_workspace())[0]] = [dict(ts=time.time(), score=0.75, run_cost=1, instructions="")]
"""


def lay_out(world, now):
    """What the user and Claude Code wrote."""
    files = {
        "cockpit/config.toml": world.filled(CONFIG),
        "shop/CLAUDE.md": "# The pottery\n\nI prefer short commit messages.\n\n@missing.md\n",
        "shop/pending-tasks-registry.md": REGISTRY,
        "shop/CLAUDE.local.md": "The glaze room is locked at night. " * 20,
        "shop/cases/raise.md": "---\nverdict: approve\n---\nRaise the bids.\n",
        "shop/evals/totals/prompt.md": "Show the totals.\n",
        "client/README.md": "A client's repository.\n",
        "shop/inbox/board/first.json": json.dumps(ANSWER),
    }
    for number, name, thread in (("32", "Targeting", "A"), ("38", "Storefront", "B"), ("36", "Legal", "E")):
        text = session_text(number, name, [THREADS[thread]], [(now - 7200, "Audiences rebuilt.")])
        text = text if number == "32" else text.replace("Rotate the key", f"Tidy up {name}")
        files[f"shop/memory/working-context/session-{number}-work.md"] = text
    for name, text in files.items():
        (world.top / name).parent.mkdir(parents=True, exist_ok=True)
        (world.top / name).write_text(text)
    for number, (name, thread) in enumerate(THREADS.items()):
        transcript, ts = Transcript(world.top / "claude", world.root, thread), now - 3600 + 60 * number
        transcript.prompt(ts, "From now on show the totals in pounds.")
        if name in "AB":
            transcript.call(ts + 1, "Edit", {"file_path": str(world.root / "bids.py")})
            transcript.call(ts + 2, "Agent", {"description": "Check the bids"})
            transcript.register(ts + 9, "waiting" if name == "A" else "idle")
        transcript.reply(ts + 9, "The bids are capped.", 90_000 - 10_000 * number)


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


def run(world, argv, text=""):
    done = subprocess.run(
        argv, cwd=world.root, env=world.environment, input=text, capture_output=True, text=True, timeout=120
    )
    if done.returncode:
        print(f"Exit {done.returncode}: {shlex.join(map(str, argv))}\n    {done.stderr.strip()}")
    return done.stdout


def lines_of(text):
    return [line.strip() for line in text.strip().replace("\n", ";").split(";")]


def cockpit(world, lines):
    """Runs each line, and returns what the last one printed."""
    for line in lines_of(lines):
        output = run(world, [world.scripts / "cockpit", *shlex.split(world.filled(line))])
    return output


def hook(world, event, thread, **fields):
    """Makes the call that Claude Code makes for the installed settings."""
    settings = json.loads((world.root / ".claude/settings.local.json").read_bytes())
    given = {"hook_event_name": event, "session_id": thread, "cwd": "@TOP@/shop", **fields}
    if event == "Status":
        argv = shlex.split(settings["statusLine"]["command"])
    else:
        installed = settings["hooks"][event][0]["hooks"][0]
        argv = [installed["command"], *installed["args"]]
    run(world, argv, world.filled(json.dumps(given)))


def use_the_release(world, now):
    """A user's days with the release, which leave one of every kind of stored file."""
    cockpit(
        world,
        f"""
        install --yes; new Returns --objective 'Take back broken pots.'; adopt {C} 39; new Packaging; end 40
        calibration add --content 'Be brief.' --pin
        calibration add --content 'Ask before deleting.' --scope backups --when 'delete the backups' --here
        calibration add --content 'No emoji.'; calibration mute 3; review edits on
        """,
    )
    for thread in (A, B, C):
        hook(world, "SessionStart", thread, source="startup")
    hook(world, "UserPromptExpansion", A, command_name="review", prompt="/review")
    hook(world, "UserPromptSubmit", A, prompt="Carry on")
    for thread, call in ((A, EDIT), (B, EDIT), (A, DISPATCH), (A, DISPATCH), (A, DISPATCH)):
        hook(world, "PostToolUse", thread, **call)
    hook(world, "Stop", A)
    limits = {"five_hour": {"used_percentage": 40, "resets_at": now + 9000}}
    hook(world, "Status", A, cost={"total_cost_usd": 1.25}, rate_limits=limits)
    item = json.loads(cockpit(world, "triage --json"))["items"][2]["id"]
    domain = json.loads(cockpit(world, "supervise --json"))["domains"][0]["id"]
    cockpit(
        world,
        f"""
        calibration analyse {A} --force; allow 32; cycle 36 --yes; wrap-up 36 --note 'Trademark filed.'
        triage inbox --apply --yes; triage defer {item} --until 2099-01-01; supervise --dismiss {domain}
        memory add project 'Kiln heat' --text 'The kiln runs hot.'; memory budget --accept
        learnings add vat-rounding 'Round VAT once.' --type pitfall --file bids.py
        checkpoint save Checkout --summary 'The form works.' --remaining 'Move saved cards.' --session 38
        health; brief; review send cases/raise.md; bank-full 32 --note 'Glaze cracks in frost.'
        jobs run stock; route 'Check the postage' --to 39; calibration export @TOP@/export.json --yes
        reply 38 'Ship it on Friday.'; usage
        init --private --root @TOP@/client; new 'Secret glaze' --root @TOP@/client
        workspaces add @TOP@/shop; workspaces add @TOP@/client
        """,
    )
    hook(world, "UserPromptSubmit", B, prompt="delete the backups")
    run(world, [world.python, "-c", WITHOUT_A_COMMAND])
    use_the_app(world, ("38", "v", "\x1b", "z", "q"))
    # As Claude Code does after 30 days. The kept file is now the only copy.
    next(world.top.glob(f"claude/projects/*/{E}.jsonl")).unlink()


def record(name, checkout):
    folder, checkout = HERE / "recorded" / name, Path(checkout).absolute()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as top:
        world, now = World(Path(top), checkout / ".venv/bin"), int(time.time())
        lay_out(world, now)
        use_the_release(world, now)
        world.pack(folder)
        reports = {line: json.loads(cockpit(world, f"{line} --json")) for line in lines_of(REPORTS)}
    interface = documented((checkout / "docs/reference.md").read_text("utf-8"))
    interface["fields"] = {line: sorted(fields_of(report)) for line, report in reports.items()}
    # Only the last release's interface is checked.
    (HERE / "recorded/interface.json").write_text(json.dumps({"release": name, **interface}, indent=1) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    record(*sys.argv[1:])
