"""How much of what a successor must know reaches a fresh thread, and how fast.

The facts in `remembering/` are model-labelled, and its entries were written by a model that saw only the
bank skill and the thread. The held-out half is scored only with `--held-out`, and only as totals.
"""

import json
import random
import re
import statistics
import tempfile
import time
import tomllib
import uuid
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.corpus import as_copy
from benchmarks.figures import Figure, Invalid
from benchmarks.rig import scratch_environment, timed
from cockpit.base.files.text import read_document
from cockpit.core.sessions.bank_log import add_entry
from cockpit.core.sessions.entry import Draft
from cockpit.core.sessions.entry_parts import INSTRUCTION, LOOP, read_entry
from cockpit.core.sessions.reader import parse_session

_FOLDER = Path(__file__).with_name("remembering")
_BUDGET = 16_000
_STRETCH = 400
_LASTING = ("instruction", "decision")
_NEW_PARTS = re.compile(r"(?s)\*\*(?:Goal|User said|Tried and failed)\b.*?\n\n")
_OPENING = 50
"""A line counts as given if this many of its first characters are."""

Fact = dict[str, Any]


def _normal(text: str) -> str:
    return " ".join(text.lower().split())


def is_passed_on(fact: Fact, text: str) -> bool:
    """Whether one stretch of the text holds one alternative from each of the fact's groups of words."""
    text, groups = _normal(text), [[_normal(word) for word in group] for group in fact["words"]]
    starts = (m.start() for group in groups for word in group for m in re.finditer(re.escape(word), text))
    stretches = (text[start : start + _STRETCH] for start in starts)
    return any(all(any(word in stretch for word in group) for group in groups) for stretch in stretches)


class _Stage:
    """One session and its threads, in a scratch workspace."""

    def __init__(self, folder: Path, thread: str, transcript: bytes) -> None:
        self.root, self._threads = folder / "work", list[str]()
        self.env = scratch_environment(folder / "home", folder / "claude")
        self._transcripts = folder / "claude/projects" / re.sub(r"\W|_", "-", str(self.root))
        self._session = self.root / "memory/working-context/session-1-work.md"
        self._session.parent.mkdir(parents=True)
        self._transcripts.mkdir(parents=True)
        self.add_thread(thread, transcript)
        self.bank([])

    def add_thread(self, thread: str, transcript: bytes) -> None:
        here = b'"cwd":' + json.dumps(str(self.root)).encode()
        path = self._transcripts / f"{thread}.jsonl"
        path.write_bytes(re.sub(rb'"cwd":"[^"]*"', lambda _: here, transcript))
        self._threads.append(thread)

    def drop_thread(self, thread: str) -> None:
        self._threads.remove(thread)

    def bank(self, entries: list[str]) -> None:
        """Start the session's file again, with these entries a minute apart."""
        listed = "".join(f"  - {thread}\n" for thread in self._threads)
        self._session.write_text(f"---\nsession: 1\ncontinuationSessionIds:\n{listed}---\n", "utf-8")
        document = read_document(self._session)
        session = parse_session(document)
        for place, entry in enumerate(entries):
            add_entry(
                document, session, Draft.from_text(entry), None, time.time() - 60 * (len(entries) - place)
            )
        self._session.write_text(document.text, "utf-8")

    def run(self, *command: str, data: bytes = b"", **variables: str) -> tuple[float, str]:
        seconds, output = timed(command, self.env | variables, self.root, data)
        return seconds, output.decode()

    def given(self) -> str:
        """What a fresh thread gets from the real hook and the real catch-up."""
        fresh = str(uuid.uuid4())
        event = {"hook_event_name": "SessionStart", "source": "startup", "session_id": fresh}
        data = json.dumps(event | {"cwd": str(self.root)}).encode()
        hook = json.loads(self.run("cockpit-hook", "event", data=data, COCKPIT_SESSION="1")[1])
        text = hook["hookSpecificOutput"]["additionalContext"]
        return f"{text}\n{self.run('cockpit', 'catch-up', '1', CLAUDE_CODE_SESSION_ID=fresh)[1]}"


def _baselines(transcript: bytes) -> tuple[str, str]:
    """The end of the dialogue, and the last compaction summary if any. Cockpit's readers are not used."""
    dialogue, summary = [], ""
    for row in map(json.loads, transcript.splitlines()):
        if row.get("type") not in ("user", "assistant") or row.get("isSidechain") or row.get("isMeta"):
            continue
        content = row["message"]["content"]
        text = content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)
        if row.get("isCompactSummary"):
            summary = text
        elif text.strip():
            dialogue.append(text)
    return "\n".join(dialogue)[-_BUDGET:], summary


class _Scores:
    def __init__(self) -> None:
        self.passed, self.asked, self.longest = Counter[str](), Counter[str](), 0

    def count(self, name: str, hits: list[bool]) -> None:
        self.passed[name] += sum(hits)
        self.asked[name] += len(hits)

    def facts(self, name: str, facts: list[Fact], text: str) -> None:
        self.count(name, [is_passed_on(fact, text) for fact in facts])

    def stage(self, name: str, facts: list[Fact], stage: _Stage) -> str:
        text = stage.given()
        self.longest = max(self.longest, len(text))
        self.facts(name, facts, text)
        return text

    def figure(self, name: str, what: str, at_least: float | None = None) -> Figure:
        passed, asked = self.passed[name], self.asked[name]
        return Figure(f"{what}: {passed} of {asked}", 100 * passed / asked, "%", at_least=at_least)


def _transcript(real: Path, thread: str) -> bytes:
    path = next(real.glob(f"projects/*/{thread}.jsonl"), None)
    if path is None:
        raise Invalid(f"{real} lacks the thread {thread}")
    return path.read_bytes()


def _score_thread(scores: _Scores, labelled: dict[str, Any], real: Path, folder: Path) -> None:
    thread, facts = labelled["id"], labelled["facts"]
    transcript = _transcript(real, thread)
    lasting = [fact for fact in facts if fact["kind"] in _LASTING]
    entries = {path.stem: path.read_text("utf-8") for path in sorted(_FOLDER.glob("entries/*.md"))}
    own, names = entries.pop(thread), list(entries)
    random.Random(thread).shuffle(names)
    others = [entries[name] for name in names]
    stage = _Stage(folder, thread, transcript)

    ending, summary = _baselines(transcript)
    scores.facts("ending", facts, ending)
    died = scores.stage("died", facts, stage)
    if summary:
        scores.facts("summary", facts, summary)
        scores.facts("died, compacted", facts, died)
    stage.bank(["Stopping for today."])
    scores.stage("note", facts, stage)
    stage.bank([own])
    scores.stage("one", facts, stage)
    scores.facts("entry", lasting, own)
    for name in names[:5]:
        stage.add_thread(name, _transcript(real, name))
    stage.bank([own, *others[:5]])
    scores.stage("five", lasting, stage)
    stage.bank([own, *sorted(others, key=len)[-5:]])
    scores.stage("five long", lasting, stage)
    stage.bank([_NEW_PARTS.sub("", entry) for entry in (own, *others[:5])])
    scores.stage("old log", lasting, stage)
    for name in names[5:20]:
        stage.add_thread(name, _transcript(real, name))
    stage.bank([own, *others[:20]])
    scores.stage("twenty", lasting, stage)
    for name in names[20:60]:
        stage.add_thread(name, _transcript(real, name))
    stage.bank([own, *others[:60]])
    text = _normal(scores.stage("sixty", lasting, stage))
    items = [item for entry in (own, *others[:60]) for item in read_entry(entry).items]
    for wanted in (LOOP, INSTRUCTION):
        scores.count(wanted, [_normal(said[:_OPENING]) in text for kind, _, said in items if kind == wanted])
    stage.run("cockpit", "standing", "add", "1", "--kind", "task", "--", read_entry(own).next_action)
    scores.stage("task", lasting, stage)
    stage.drop_thread(thread)
    stage.bank(others[:60])
    scores.stage("chance", lasting, stage)


def quality(options: Namespace) -> Iterator[Figure]:
    if not options.real:
        return
    scores, half = _Scores(), "held_out" if options.held_out else "tuning"
    for labelled in tomllib.loads((_FOLDER / f"{half}.toml").read_text("utf-8"))["threads"]:
        with tempfile.TemporaryDirectory() as folder:
            _score_thread(scores, labelled, options.real, Path(folder).resolve())
    yield scores.figure("died", "The thread died with no bank", 85)
    yield scores.figure("ending", "Baseline: the last 5,000 tokens of its dialogue")
    yield scores.figure("summary", "Baseline: Claude Code's last compaction summary, where there is one")
    yield scores.figure("died, compacted", "No bank, on those same threads")
    yield scores.figure("note", "After a one-line note", 85)
    yield scores.figure("one", "After one bank")
    yield scores.figure("entry", "Instructions and decisions that are in the entry at all")
    yield scores.figure("five", "Instructions and decisions, five banks later", 85)
    yield scores.figure("five long", "The same, if those are the five longest entries")
    yield scores.figure("old log", "The same, if no entry has Goal, User said or Tried and failed")
    yield scores.figure("twenty", "The same, 20 banks later")
    yield scores.figure("sixty", "The same, 60 banks later", 75)
    yield scores.figure("task", "60 banks later, with a task that returns to that work")
    yield scores.figure("chance", "Control: the 60 other banks alone")
    yield scores.figure(LOOP, "The open loops of all 61 banks", 100)
    yield scores.figure(INSTRUCTION, "The instructions of all 61 banks")
    yield Figure("The longest hook text and catch-up together", scores.longest / 3.2, "tokens", at_most=5000)


def speed(options: Namespace) -> Iterator[Figure]:
    """A thread of 100 MB is made of the real ones, so that its words do not repeat."""
    if not options.real:
        return
    thread, parts, size = str(uuid.uuid4()), [], 0
    for mark, path in enumerate(sorted(options.real.glob("projects/*/*.jsonl"))):
        if size < 100_000_000:
            rows = as_copy(path.read_bytes(), mark, path.stem, thread)
            parts.append(re.sub(rb'"parentUuid":(?:null|"[^"]*"),', b"", rows).rstrip() + b"\n")
            size += len(parts[-1])
    with tempfile.TemporaryDirectory() as folder:
        stage = _Stage(Path(folder).resolve(), thread, b"".join(parts))
        runs = [stage.run("cockpit", "catch-up", "1") for _ in range(options.runs + 1)][1:]
    if len(runs[-1][1]) < _BUDGET * 0.8:
        raise Invalid("the catch-up holds too little of the thread")
    what = f"Catch-up on an indexed thread of {size / 1e6:.0f} MB, none of it banked"
    yield Figure(what, statistics.median(seconds for seconds, _ in runs), at_most=1)
