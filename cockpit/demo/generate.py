"""A believable workspace, the same every time for a given moment."""

import random
import tomllib
import uuid
from importlib.resources import files
from pathlib import Path
from typing import Any

from cockpit.agents.claude.sample import Transcript
from cockpit.base.files.dates import DAY, local_day, minute
from cockpit.base.files.markdown import words
from cockpit.base.workspace.workspace import Workspace, open_workspace
from cockpit.core.board.marks import mark_read
from cockpit.core.sessions.status_file import (
    update_status,
)
from cockpit.demo import history
from cockpit.demo.calibration import write_profile
from cockpit.demo.memory import write_memory
from cockpit.demo.story import Newsletter, edit_of, lead_up_to_the_migration
from cockpit.features.usage.limit_samples import record_limits

HOUR = 3600
PROMPTS = (
    "Carry on from where we stopped.",
    "Check that against last month's figures.",
    "Good. Do the same for the rest.",
    "What would you do next?",
    "Make it shorter, and keep the numbers.",
)
SUBJECTS = ("Review", "Check the figures in", "Find what depends on", "Summarise", "Test", "Proofread")
MIGRATION = "Bash", {"command": "npm run migrate -- --env staging"}
_WITH_A_PAST = ("18", "25", "38", "41", "45", "47")
"""The sessions whose first thread has not expired."""
_REGISTRY = """\
# Pending tasks

## Decisions

### Choose a courier for Ireland
**Status:** BLOCKED
**Waiting on:** you
**Added:** {3}
**Session:** 41
**Options:** Post office at £4.10; Next-day courier at £6.80
**Blocks:** Switch on the Irish delivery page; Import the rate card
**Done when:** A contract is signed.

## Queue

| Task | Status | Session | Added |
|---|---|---|---|
| Translate the product pages into German | NOT STARTED | 38 | {41} |
| Set up a loyalty scheme | DEFERRED | 25 | {33} |
| Alert when the site is down | READY | 18 | {22} |
| Gift wrapping at checkout | TO BUILD | 38 | {18} |
| Year-end stock valuation | IN PROGRESS | 47 | {7} |
| Renew the shop's domain | DONE | 18 | {30} |

## Someday

- [ ] Try a stall at the farmers' market (added {60})
- [ ] Record a brewing video (added {15})
- [x] Order new business cards (added {45})
"""


class Shop:
    def __init__(self, folder: Path, now: float) -> None:
        self.root, self.claude, self.now = folder / "tea-shop", folder / "claude", now
        self.random = random.Random(5)
        self.threads: dict[str, Transcript] = {}
        self.specs: list[dict[str, Any]] = tomllib.loads(
            files("cockpit.demo").joinpath("sessions.toml").read_text(encoding="utf-8")
        )["session"]

    def _thread(self) -> Transcript:
        return Transcript(self.claude, self.root, str(uuid.UUID(int=self.random.getrandbits(128), version=4)))

    def _write(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def _day(self, days: float) -> str:
        return str(local_day(self.now - days * DAY))

    def generate(self) -> Workspace:
        """CLAUDE_CONFIG_DIR must name `self.claude`."""
        self._write("pending-tasks-registry.md", _REGISTRY.format(*map(self._day, range(61))))
        self._write(".claude/cockpit.toml", '[alerts]\nchannels = ["toast", "title"]\n' + history.SETTINGS)
        workspace = open_workspace(self.root)
        for spec in self.specs:
            earlier, thread = self._thread(), self._thread()
            self.threads[spec["id"]] = thread
            self._session_file(spec, earlier.id, thread.id)
            if spec["tokens"]:
                self._conversation(spec, thread)
                self._report_cost(workspace, thread, spec["tokens"] * len(spec["banks"]) / 41_000)
            if spec["id"] in _WITH_A_PAST:
                self._earlier_days(spec, earlier)
                self._report_cost(workspace, earlier, earlier.tokens / 23_000)
            if spec.get("status") == "waiting":
                lead_up_to_the_migration(thread, self.now - spec["active"] * HOUR - 5)
                self.first_call = thread.ask(self.now - spec["active"] * HOUR, *MIGRATION)
            if "status" in spec:
                thread.register(
                    self.now - spec["active"] * HOUR, spec["status"], tmux=f"shop:@{spec['id']}.%{spec['id']}"
                )
            if spec.get("seen"):
                mark_read(workspace, spec["id"], self.now)
        self.newsletter = Newsletter(self.threads["25"])
        stray = self.threads[""] = self._thread()
        stray.prompt(self.now - 300, "Fix the CSV import")
        stray.reply(
            self.now - 20, "The supplier's file uses semicolons. I am adding that to the parser.", 36_000
        )
        stray.register(self.now - 300, "busy", tmux="shop:@2.%2")
        for name, resets, before, percent in (
            ("five_hour", 2.5 * HOUR, HOUR, 38),
            ("five_hour", 2.5 * HOUR, 0, 71),
            ("seven_day", 3 * DAY, 0, 44),
        ):
            limit = {"resets_at": self.now + resets, "used_percentage": percent}
            record_limits(str(self.claude), {name: limit}, self.now - before)
        write_memory(workspace, self.now)
        history.write_history(workspace, self.now)
        write_profile(workspace, self.now)
        return workspace

    def _session_file(self, spec: dict[str, Any], origin: str, thread: str) -> None:
        banks = [(self.now - hours * HOUR, summary) for hours, summary in spec["banks"]]
        lines = [
            "---",
            f"session: {spec['id']}",
            f"name: {spec['name']}",
            f"status: {'ENDED' if spec.get('ended') else 'ACTIVE'}",
            f"started: {local_day(banks[0][0] - 9 * DAY)}",
            f"last_updated: {minute(banks[-1][0])}",
            f"last_touch: {banks[-1][1]}",
            f"domain: {spec['domain']}",
            *([f"absorbed_sessions: [{spec['absorbed']}]"] if "absorbed" in spec else []),
            f"originSessionId: {origin}",
            "continuationSessionIds:",
            f"  - {thread}  # {local_day(banks[0][0])} resume",
            "---",
            f"\n## NEXT-SESSION RESUME\n\n{spec['next']}",
            f"\n## Objective\n\n{spec['objective']}\n\n## Pending\n",
            *(f"- [ ] {text} (added {self._day(days)})" for days, text in spec.get("pending", [])),
            "\n## Bank log",
        ]
        for index, (ts, summary) in enumerate(banks, 1):
            lines.append(f"\n### Bank entry — {minute(ts)}\n{summary}")
            lines += [f"\n**Decisions**\n- {spec['decided']}"] if index == len(banks) else []
            lines += (
                ["\n**Files touched**", *(f"- `{name}`" for name in spec["files"][:2])]
                if "files" in spec
                else []
            )
            lines += [f"\n**Next action:** {spec['next']}"] if index == len(banks) else []
        slug = words(spec["name"]).replace(" ", "-")
        self._write(f"memory/working-context/session-{spec['id']}-{slug}.md", "\n".join(lines) + "\n")

    def _report_cost(self, workspace: Workspace, thread: Transcript, dollars: float) -> None:
        update_status(workspace.state, thread.id, {"cost": round(dollars, 2)})

    def _earlier_days(self, spec: dict[str, Any], thread: Transcript) -> None:
        chance, first_bank = random.Random(spec["id"]), self.now - spec["banks"][0][0] * HOUR
        for day in sorted(chance.sample(range(1, 10), 5), reverse=True):
            for step in range(chance.randint(4, 9)):
                ts, name = first_bank - day * DAY + 300 * step, chance.choice(spec["files"])
                thread.prompt(ts, chance.choice(PROMPTS))
                if chance.random() < 0.3:
                    thread.call(ts + 10, "Agent", {"description": f"{chance.choice(SUBJECTS)} {name}"})
                thread.reply(ts + 20, f"Done: `{name}` is updated.", thread.tokens + 7000)

    def _conversation(self, spec: dict[str, Any], thread: Transcript) -> None:
        last, banked = (
            self.now - spec["active"] * HOUR,
            [self.now - hours * HOUR for hours, _ in spec["banks"]],
        )
        times = [bank - 600 - 240 * step for bank in banked for step in range(8, 0, -1)]
        unbanked = [last - 240 * step - 30 for step in range(spec.get("prompts", 0) - 1, -1, -1)]
        times += unbanked
        agents = spec.get("agents", 0)
        for index, ts in enumerate(times):
            if spec["id"] == "32" and index == 8:
                thread.compact(ts - 60)
            first = 8 if spec["id"] == "32" and index >= 8 else 0
            thread.prompt(ts, PROMPTS[index % len(PROMPTS)])
            thread.tokens = 30_000 + (spec["tokens"] - 30_000) * (index + 1 - first) // (len(times) - first)
            name = spec["files"][index % len(spec["files"])]
            thread.call(ts + 5, "Edit", edit_of(self.root / name, f"draft {index}", f"draft {index + 1}"))
            if spec.get("agents") and index == len(times) - 2:
                thread.call(ts + 8, "TaskCreate", {"subject": spec["next"]})
            recent = len(times) - index <= 12
            share = -(-agents // (len(times) - index)) if recent else int(self.random.random() < 0.3)
            for _ in range(share):
                thread.call(ts + 10, "Agent", {"description": f"{self.random.choice(SUBJECTS)} {name}"})
            agents -= share * recent
            thread.reply(ts + 20, f"Done: `{name}` is updated. Next I would: {spec['next']}")
        if spec.get("compacted"):
            thread.compact(times[-1] + 25)
