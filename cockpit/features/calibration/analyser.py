"""The analyser has a model read a thread for preferences, memories and verdicts.

`cron` does all that are due.
"""

import contextlib
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cockpit.agents.llm.answers import JsonAnswer
from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import ModelError, Request
from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.lock import Lock
from cockpit.base.files.phrases import count
from cockpit.features.calibration import deliveries, embedder, gates, overview, rows, selfmod
from cockpit.features.calibration.analyser_prompt import ENVELOPE, MOST_LISTED, SYSTEM, fitting, question
from cockpit.features.calibration.observations import (
    MEMORY_DIMENSIONS,
    ROW_DIMENSIONS,
    VERDICTS,
    Observation,
    ObservationFilter,
    ThreadAnalysis,
    Verdict,
)
from cockpit.features.calibration.records import ENVELOPE_EVENT, Delivery, Preference, ProfileChange, Progress
from cockpit.features.calibration.store import Store, reading, writing
from cockpit.features.calibration.turns import Turn, read_turns, summary_of
from cockpit.features.memory.insights import add_insights
from cockpit.features.record import JobRun

LIMIT = 5
_OVERLAP = 4
"""This many turns that were analysed before are sent again, so that the new ones make sense."""
_FAILS_FOR_ALL = ("no-backend", "cap", "auth", "cancelled")
_MAY_PASS = ("rate-limit", "overloaded", "timeout", "failed")
"""An outage sends a thread to the back, but is never a reason to give up on it."""


class NotDue(CockpitError):
    """This is raised when a thread is not due to be analysed."""


@dataclass
class Pass:
    analyses: list[ThreadAnalysis] = field(default_factory=list)
    failed: list[tuple[str, str]] = field(default_factory=list)
    changes: list[ProfileChange] = field(default_factory=list)
    """These are the changes that the rules then made."""

    def text(self) -> str:
        lines = []
        for one in self.analyses:
            counts = f"{phrases.count(len(one.rows), 'row')}, {len(one.memories)} for recall"
            lines.append(f"Thread {one.thread}: {counts}, {phrases.count(len(one.verdicts), 'verdict')}.")
            lines += [f"- Preference {row.id} ({row.source}, {row.state}): {row.content}" for row in one.rows]
            lines += [f"- {memory.kind.capitalize()}: {memory.text}" for memory in one.memories]
            lines += [f"- Preference {delivery.row} was {outcome}." for delivery, outcome in one.verdicts]
            lines += [f"- Dropped, as {why}: {phrases.shorten(text, 100)}" for text, why in one.dropped]
            if one.left_out:
                lines.append(f"- The oldest {one.left_out} turns did not fit, and were left out.")
        lines += [f"Thread {thread} failed: {error}" for thread, error in self.failed]
        lines += [f"Preference {c.row}: {c.action} ({overview.change_words(c)})." for c in self.changes]
        return "\n".join(lines) or "No thread is due."

    def as_json(self) -> dict[str, Any]:
        threads = [
            {
                "thread": one.thread,
                "rows": [overview.row_json(row) for row in one.rows],
                "memories": [memory._asdict() for memory in one.memories],
                "verdicts": [{"row": delivery.row, "outcome": outcome} for delivery, outcome in one.verdicts],
                "dropped": [{"content": text, "reason": why} for text, why in one.dropped],
                "left_out": one.left_out,
            }
            for one in self.analyses
        ]
        failed = [{"thread": thread, "error": error} for thread, error in self.failed]
        return {
            "threads": threads,
            "failed": failed,
            "changes": list(map(overview.change_json, self.changes)),
        }


def _progress(store: Store, thread: str) -> Progress:
    return next(iter(store.all(Progress, "thread = ?", thread)), Progress(thread))


def _earlier(store: Store, thread: str, sent: list[Turn]) -> tuple[list[Preference], list[Delivery]]:
    """Return the rows to tell the model of, and the deliveries that it can judge from its turns."""
    # A hook runs a moment before its prompt is stamped.
    since = sent[0].ts - 60 if sent[0].number > 1 else 0
    sql = "thread = ? AND outcome IS NULL AND at >= ? ORDER BY at DESC, id LIMIT ?"
    delivered = store.all(Delivery, sql, thread, since, MOST_LISTED)[::-1]
    own = store.all(Preference, "origin = ? AND state = 'live' ORDER BY id DESC LIMIT ?", thread, MOST_LISTED)
    return list(dict.fromkeys([*(rows.get(store, one.row) for one in delivered), *own])), delivered


def _analyse(
    caller: Caller, path: Path, model: str, *, force: bool, keep: bool
) -> tuple[ThreadAnalysis, list[ProfileChange]]:
    thread, turns, root = path.stem.lower(), read_turns(path), gates.root_of(path)
    with deliveries.current() as store:
        progress = _progress(store, thread)
        if not turns:
            raise NotDue(f"{path.name} is not due: nothing was said in it.")
        if not force and (reason := gates.why_not(thread, summary_of(path), progress)):
            raise NotDue(f"{path.name} is not due: {reason}. --force overrides that.")
        new = turns if force else [turn for turn in turns if turn.number > progress.turns - _OVERLAP] or turns
        sent, was_cut = fitting(new, len(question([], *_earlier(store, thread, new))))
        known, delivered = _earlier(store, thread, sent)
    request = Request(SYSTEM, (question(sent, known, delivered),))
    reply = caller.call(model or caller.workspace.config.calibration_model, request)
    answer = JsonAnswer(reply, *ROW_DIMENSIONS, *MEMORY_DIMENSIONS, VERDICTS)

    embedding, analysis = (
        embedder.load(caller.workspace),
        ThreadAnalysis(thread, left_out=len(new) - len(sent)),
    )
    embedder.backfill(caller.workspace, loaded=embedding)
    checker = ObservationFilter(analysis, root, turns, embedding)
    with writing(keep=keep) as store:
        for verdict in answer.items(VERDICTS, Verdict):
            checker.verdict(store, verdict, delivered)
        for dimension in ROW_DIMENSIONS:
            for finding in answer.items(dimension, Observation, text_is="content"):
                checker.row(store, dimension, finding, [row.id for row in known])
        for dimension in MEMORY_DIMENSIONS:
            for finding in answer.items(dimension, Observation, text_is="content"):
                checker.memory(store, dimension, finding)
        analysis.dropped += answer.slips
        if was_cut or len(reply.text) > ENVELOPE:
            store.count(ENVELOPE_EVENT, thread, "the thread" if was_cut else "the reply")
        store.count("analyser_session_processed", thread, len(analysis.rows))
        store.insert(Progress(thread, turns[-1].number, store.now))
        changes, _ = selfmod.apply_rules(store)
        if keep:
            # Before the commit: if that fails the thread is analysed again, and these count as duplicates.
            add_insights(root, analysis.memories, thread, store.now)
    embedder.backfill(caller.workspace, loaded=embedding)
    return analysis, changes


def _note_failure(path: Path, error: CockpitError) -> None:
    kind = error.kind if isinstance(error, ModelError) else ""
    if kind not in _FAILS_FOR_ALL:
        with writing() as store:
            before, turns = (
                _progress(store, path.stem.lower()),
                0 if kind in _MAY_PASS else summary_of(path).turns,
            )
            store.insert(replace(before, failures=before.failures + 1, failed_turns=turns))
            store.count("analyser_session_failed", before.thread, phrases.shorten(str(error), 200))


def analyse(caller: Caller, path: Path, *, model: str = "", force: bool = False, keep: bool = True) -> Pass:
    """Without `keep`, the model is called but nothing is stored."""
    with contextlib.ExitStack() as stack:
        try:
            # Two schedulers must not both pay for the same thread.
            stack.enter_context(Lock(f"{path}.analysis", 0))
        except FileError as error:
            raise NotDue(f"{path.name} cannot be analysed now: {error.cause}.") from None
        try:
            analysis, changes = _analyse(caller, path, model, force=force, keep=keep)
        except CockpitError as error:
            if keep and not isinstance(error, NotDue):
                _note_failure(path, error)
            raise
    return Pass([analysis], [], changes)


def cron(
    caller: Caller,
    *,
    model: str = "",
    minutes: int = gates.IDLE_MINUTES,
    limit: int = LIMIT,
    here: bool = False,
) -> Pass:
    """One failing thread stops no other. What would fail for all of them ends the pass."""
    done = Pass()
    for due in gates.idle_threads(caller.workspace, time.time(), minutes, here=here)[:limit]:
        try:
            one = analyse(caller, due.path, model=model)
        except NotDue:
            continue
        except CockpitError as error:
            done.failed.append((due.path.stem, str(error)))
            if isinstance(error, ModelError) and error.kind in _FAILS_FOR_ALL:
                break
        else:
            done.analyses += one.analyses
            done.changes += one.changes
    with reading() as store:
        has_rows = store.run("SELECT 1 FROM rows LIMIT 1").fetchone()
    if has_rows:
        deliveries.drain()
        with writing() as store:
            done.changes += selfmod.apply_rules(store)[0]
    return done


def as_job(run: JobRun) -> None:
    done = cron(run.caller, model=run.settings.model, here=True)
    run.save(done.text())
    if done.failed:
        raise CockpitError(f"{count(len(done.failed), 'thread')} failed; the draft says why")
