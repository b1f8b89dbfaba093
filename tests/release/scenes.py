"""What `scripts/record_release.py` has a release do. The tests read only the recordings, so this may change.

A step is a line of arguments for `cockpit`, or a dict for player.py.
"""

import json
import re
import shlex

THREADS = {
    name: f"{digit * 8}-0000-4000-8000-000000000000" for digit, name in zip("12345", "ABCDE", strict=True)
}
"""A is session 32's and waits on the user, B is 38's, C is 39's and was cut off, D is unfiled, E is 36's."""
A, B, C, D, _ = THREADS.values()
EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "@TOP@/shop/bids.py", "new_string": "cap = 40"}}
DISPATCH = {"tool_name": "Agent", "tool_input": {"description": "Check the bids"}}
EXPORTED = ("sessions.json", "pending-triage-report.json", "decision-packet.json", "fanout-summary.json")
CHECKPOINT = "## Working on: Bids\n\n### Summary\n\nBids capped."
ENTRY = "Bids capped.\n\n**Decisions**\n- Keep bids in pence.\n\n**Next action:** Read the results."


def other(line, **more):
    return {"run": shlex.split(line), **more}


def within(thread, line, **more):
    return other(f"cockpit {line}", env={"CLAUDE_CODE_SESSION_ID": thread}, **more)


def hook(settings, event, thread, **fields):
    """The call that Claude Code makes for the installed settings."""
    given = {"hook_event_name": event, "session_id": thread, "cwd": "@TOP@/shop", **fields}
    if event == "Status":
        return other(settings["statusLine"]["command"], input=given)
    (installed,) = settings["hooks"][event][0]["hooks"]
    return {"run": [installed["command"], *installed["args"]], "input": given}


def status_line(settings, now, percent):
    return hook(
        settings,
        "Status",
        A,
        cost={"total_cost_usd": 1.25},
        context_window={"context_window_size": 400_000, "total_input_tokens": 90_000, "used_percentage": 22},
        rate_limits={"five_hour": {"used_percentage": percent, "resets_at": now + 9000}},
    )


def history(settings, now):
    """A user's days with the release, which leave one of every kind of file."""
    return [
        "new Returns --objective 'Take back broken pots.'",
        f"adopt {C} 39",
        "new Packaging",
        "end 40",
        "calibration add --content 'Be brief.' --pin",
        "calibration add --content 'Ask before deleting.' --scope backups --when 'delete the backups' --here",
        "calibration add --content 'No emoji.'",
        "calibration mute 3",
        "calibration mode --level expert",
        "review edits on",
        *(hook(settings, "SessionStart", thread, source="startup") for thread in (A, B, C)),
        hook(settings, "UserPromptExpansion", A, command_name="review", prompt="/review"),
        hook(settings, "UserPromptSubmit", A, prompt="Carry on"),
        *(hook(settings, "PostToolUse", thread, **EDIT) for thread in (A, B)),
        *(hook(settings, "PostToolUse", A, **DISPATCH) for _ in range(3)),
        hook(settings, "PreToolUse", A, **DISPATCH),
        hook(settings, "PreToolUse", B, **EDIT),
        hook(settings, "Stop", A),
        status_line(settings, now, 40),
        f"calibration analyse {A} --force",
        "allow 32",
        "cycle 36 --yes",
        "wrap-up 36 --note 'Trademark filed.' --feedback 'It went well.'",
        "triage --json",
        "triage inbox --apply --yes",
        "triage defer $items.2.id --until 2099-01-01",
        "supervise --json",
        "supervise --dismiss $domains.0.id",
        "memory add project 'Kiln heat' --text 'The kiln runs hot.'",
        "memory budget --accept",
        other("rm CLAUDE.local.md"),
        "learnings add vat-rounding 'Round VAT once.' --type pitfall --file bids.py",
        "checkpoint save Checkout --summary 'The form works.' --remaining 'Move saved cards.' --session 38",
        "health",
        "brief",
        other("cockpit review send --json", input="Raise the bids."),
        "review took $id stub",
        "bank-full 32 --note 'Glaze cracks in frost.'",
        "jobs run-due",
        "jobs run stock",
        "jobs run reflection",
        hook(settings, "PostToolUse", B, **EDIT),
        "route 'Check the postage' --to 39",
        "calibration export @TOP@/export.json --yes",
        hook(settings, "UserPromptSubmit", B, prompt="delete the backups"),
    ]


def _skill_commands(files):
    """Each command line in the installed skills, with something in the place of each word in capitals."""
    texts = [file["text"] for name, file in files.items() if re.match(r"shop/\.claude/skills/", name)]
    words = {
        "N": "32",
        "M": "38",
        "WORDS": "kiln",
        "TASK": "bids",
        "KIND": "project",
        "FILE-NAME": "Checkout",
    }
    words |= {"DRAFT": "-", "ID": "$items.0.id"}
    lines = sorted({line for text in texts for line in re.findall(r"`(cockpit [^`]+)`", text)})
    for line in sorted(lines, key=lambda line: ("absorb" in line, "restore" in line, line.split())):
        if "commit" in line:
            continue  # It needs git, and is in that scene.
        if "--dismiss" in line:
            yield "supervise --all --json"
            line = line.replace("ID", "$findings.0.id")
        elif "ID" in line:
            yield "triage --json"
        filled = shlex.join(words.get(word, word) for word in shlex.split(line)[1:])
        yield within(A, filled, input=CHECKPOINT if "checkpoint" in line else ENTRY)


def _inbox(files):
    (token,) = (file["text"] for name, file in files.items() if name.endswith("inbox-token"))
    body = {"dashboard": "board", "decisions": [{"id": "Rotate the key", "action": "keep"}]}
    return {
        "health": ["GET", "/health", {}, None],
        "stored": ["POST", "/jobs", {"x-api-token": token}, body],
        "repeated": ["POST", "/jobs", {"x-api-token": token}, body],
        "no token": ["POST", "/jobs", {}, None],
        "malformed": ["POST", "/jobs", {"x-api-token": token}, {"dashboard": "board"}],
        "unlisted": ["POST", "/jobs", {"x-api-token": token}, body | {"dashboard": "other"}],
    }


def _json(lines):
    return [f"{line.strip()} --json" for line in lines.strip().replace("\n", ";").split(";")]


def scenes(files, cron, now):
    """By name. `files` is what the history left, and `cron` the line that `jobs schedule` printed."""
    settings = json.loads(files["shop/.claude/settings.local.json"]["text"])
    plan, review = (
        next(
            re.search(pattern, name + file.get("text", ""))[1] for name, file in files.items() if part in name
        )
        for part, pattern in (("bank-plans/", r"plans/(\w+)"), ("reviews.json", r'"(\w+)": \{'))
    )
    scheduled = shlex.split(cron)[6:-1]
    return {
        "reference": [other("reference"), other("cockpit config --json", env={"COCKPIT_HOME": "@TOP@/new"})],
        "reports": _json(f"""
            status; status --all; brief; board; fanout; heartbeat 32; thread {A}; thread {A} --conversation
            usage; usage --all; bank-diff 32; catch-up 32; catch-up 36; supervise; supervise --all
            route 'paid search bids'; ledger; timeline; retro; tool-map; health --history; health --print
            resume 36 --print; resume 39 --original --print; launch bank 32 --print; cycle 32 --print
            restore --print; config; doctor; recall kiln; recall bids --transcripts
            memory budget; memory lint; memory index; checkpoint; checkpoint list; checkpoint restore Checkout
            learnings; learnings list; learnings search VAT; review record; review edits
            jobs; jobs list; jobs log; jobs schedule --system cron
        """),
        "writes": [
            *_json(f"""
                triage; triage --all; triage packet; triage inbox; triage undo; triage
                triage keep $items.0.id; triage assign $items.0.id --to 38; triage escalate $items.0.id
                triage defer $items.0.id --until 2099-01-01; triage close $items.0.id
                bank 32 --note 'Bids capped.' --next 'Read the results.'; wrap-up 38 --note 'Checkout works.'
                new Glazes --objective 'Mix a blue.'; rename 41 Colours; adopt {D} 41; end 41; reopen 41
                absorb 41 --into 38; archive 40; allow 32; route 'Check the postage' --to 38
                restore --dismiss
                memory add project Clay --text 'Clay comes on Fridays.'; checkpoint save Bids --summary Capped
                learnings add postcodes 'Keep the space.'; health; export out; status --all; init
                uninstall --yes; install --yes; trust
            """),
            *(other(f"@PYTHON@ -c 'print(open(\"out/{name}\").read())'") for name in EXPORTED),
        ],
        "models": [
            *_json(f"""
                jobs run-due; jobs run reflection; jobs run stock; review took {review} stub
                bank-full --apply {plan} --tick all; bank-full 38 --note 'Glaze cracks in frost.'
                ask 'What is next?'; brief --ranked; review send cases/raise.md; review score cases --yes
                review edits off
            """)
        ],
        "calibration": [
            "calibration export",
            *_json(f"""
                calibration; calibration --show-profile --all; calibration --review; calibration --history
                calibration metrics; calibration match delete the backups; calibration extract {A}
                calibration list-idle; calibration resolve 1 dismiss
                calibration add --content 'Use metric units.'; calibration edit 5 --content 'Use grams.'
                calibration pin 5; calibration unpin 5; calibration mute 5; calibration unmute 5
                calibration delete 5 --yes; calibration undo; calibration mode --level novice
                calibration disable; calibration enable; calibration selfmod; calibration analyse {B} --force
                calibration cron; calibration import-claude-md; calibration backfill
                calibration import-cairn @TOP@/cairn.sqlite
            """),
            *(
                other(f"cockpit calibration {line}", env={"COCKPIT_HOME": "@TOP@/new"})
                for line in ("import @TOP@/export.json --json", "export")
            ),
        ],
        "hooks": [
            status_line(settings, now, 55),
            hook(settings, "UserPromptSubmit", C, prompt="Carry on"),
            hook(settings, "UserPromptSubmit", A, prompt="delete the backups"),
            hook(settings, "UserPromptSubmit", B, prompt="Carry on"),
            hook(settings, "PreToolUse", A, **EDIT),
            hook(settings, "PreToolUse", A, **DISPATCH),
            hook(settings, "PostToolUse", A, **DISPATCH),
            *(hook(settings, event, B) for event in settings["hooks"] if "Tool" not in event),
            other("@PYTHON@ -P -m cockpit.hooks guard", input={"session_id": A, "cwd": "@TOP@/shop", **EDIT}),
            {"run": [word for word in scheduled if not re.match(r"\w+=", word)]},
            other("@SCRIPTS@/claude-resume 36 --print --json"),
            other("@SCRIPTS@/cockpit fanout --json"),
            *_json("usage; jobs log; calibration metrics"),
        ],
        "skills": list(_skill_commands(files)),
        "git": [
            *(other(f"git {line}") for line in ("init -q -b main", "add CLAUDE.md", "commit -qm Start")),
            *(other(f"git {line}") for line in ("commit -qm 'Fix the kiln' --allow-empty", "branch theirs")),
            other("git reset -q HEAD^"),
            other('git log -1 \'--format={"commit": "%H"}\' theirs'),
            *_json("jobs run upstream; jobs decide $commit skip --why 'Not ours.'"),
            within(A, "commit 32 --json"),
        ],
        "launches": _json("launch resume 40 --wait; cycle 39 --yes"),
        "servers": [
            other("inbox-routes", input=_inbox(files)),
            other(
                "mcp-tools",
                input={
                    "sessions": {"include_ended": True},
                    "session": {"number": 32},
                    "pending": {"session": "32"},
                    "recall": {"query": "kiln", "budget": 500, "transcripts": True},
                    "brief": {},
                },
            ),
        ],
    }
