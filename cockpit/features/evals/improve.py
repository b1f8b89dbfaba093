"""The loop that betters one file: a model proposes, the seen cases select, and the held-out cases judge."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct

from cockpit.agents.claude.eval_cases import Case, digest_of
from cockpit.agents.llm.answers import one_object
from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import QUOTATION, ModelError, Request
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import quotation, shorten
from cockpit.base.system.process import Unfinished
from cockpit.features.evals.instructions import Instructions
from cockpit.features.evals.measure import Measure, Measurement, difference, percent

_SYSTEM = f"""\
You improve one file of instructions for a coding agent. You are given the file, runs in which it fell \
short, and the edits that were already tried. Propose one new, small and general edit; other cases that you \
cannot see will judge it. Reply with JSON alone: {{"why": "one sentence", "old": "text that stands once in \
the file, or empty to add at its end", "new": "the text in its place"}}. {QUOTATION}"""


class ProposedEdit(Struct):
    new: str
    old: str = ""
    why: str = ""


class Try(Struct):
    proposal: ProposedEdit
    outcome: str


class Experiment(Struct):
    """An experiment holds all that the loop knows. It is stored after every step."""

    file: str
    basis: str
    """A digest of the cases and the instructions with which it began."""
    original: str
    best: str
    seen: Measurement | None = None
    """The measurement of `best` on the cases that the model sees."""
    tries: list[Try] = []
    held_out: list[Measurement] = []
    """The measurements on the held-out cases: of `original`, and then of `best`."""
    cost: float = 0
    seconds: float = 0
    stopped: str = ""
    is_finished: bool = False
    earlier: list[Try] = []
    """What finished experiments with the same basis tried."""
    undo: tuple[str, str] | None = None
    """The file after and before the edit that was last applied."""
    earlier_win: tuple[str, str] | None = None
    """The file before and after an edit that won and has not been applied."""

    @property
    def has_won(self) -> bool:
        return len(self.held_out) == 2 and difference(*self.held_out).verdict == "better"

    @property
    def win(self) -> tuple[str, str] | None:
        return (self.original, self.best) if self.has_won else self.earlier_win


class Allowed(NamedTuple):
    dollars: float
    tries: int
    minutes: float
    size: int


def split(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """The seen cases and the held-out ones. Names alone decide, so every experiment has the same."""
    if len(cases) < 4:
        raise CockpitError("Improving takes at least four cases, since half of them are held out.")
    order = sorted(cases, key=lambda case: digest_of(case.name))
    return order[::2], order[1::2]


def model_proposer(caller: Caller) -> Callable[[str], ProposedEdit]:
    def propose(material: str) -> ProposedEdit:
        return one_object(
            caller.call("judge", Request(_SYSTEM, (material,), shape=ProposedEdit)), ProposedEdit
        )

    return propose


@dataclass
class Loop:
    state: Experiment
    cases: Sequence[Case]
    instructions: Instructions
    allowed: Allowed
    measure: Measure
    propose: Callable[[str], ProposedEdit]
    save: Callable[[Experiment], object]
    tell: Callable[[str], object]

    def _measured(self, cases: Sequence[Case], text: str) -> Measurement:
        """Measure a version. Its likely cost is charged first, so that a kill does not make it free."""
        state, began = self.state, time.monotonic()
        dollars, seconds = self.allowed.dollars - state.cost, 60 * self.allowed.minutes - state.seconds
        if dollars <= 0 or seconds <= 0:
            raise Unfinished("timeout", "the budget is used up")
        state.cost += (likely := state.seen.cost if state.seen else 0)
        self.save(state)
        try:
            done = self.measure(cases, self.instructions | {state.file: text}, dollars, seconds)
        finally:
            state.seconds += time.monotonic() - began
        state.cost += done.cost - likely
        if done.score is None:
            raise CockpitError(f"No run gave a score: {done.errors[0]}")
        return done

    def _material(self, seen: Sequence[Case], last: Measurement) -> str:
        short = {run.case: run for run in last.runs if run.score not in (1, None)}
        parts = [
            f"The file, which may have {self.allowed.size} bytes:\n{quotation(self.state.best, 200_000)}"
        ]
        for case in [case for case in seen if case.name in short][:10]:
            run = short[case.name]
            fields = {"prompt": case.prompt, "graders": case.graders, "reply": run.reply, "fault": run.why}
            parts.append(f"A run that fell short:\n{quotation(json.dumps(fields, ensure_ascii=False), 8000)}")
        for one in (*self.state.earlier, *self.state.tries):
            edit = json.dumps([one.proposal.old, one.proposal.new], ensure_ascii=False)
            parts.append(f"Already tried, and {one.outcome}:\n{quotation(edit, 1500)}")
        return "\n\n".join(parts)

    def _try(self, seen: Sequence[Case], last: Measurement) -> Try:
        state, began = self.state, time.monotonic()
        # No price list is at hand, so a proposal is charged as one run.
        state.cost += last.cost / len(last.runs)
        try:
            edit = self.propose(self._material(seen, last))
        except ModelError as error:
            if error.kind != "malformed":
                raise
            return Try(ProposedEdit(""), "refused, as the proposal could not be read")
        finally:
            state.seconds += time.monotonic() - began
        text = state.best.replace(edit.old, edit.new) if edit.old else f"{state.best}\n{edit.new.rstrip()}"
        text = text.removesuffix("\n")
        if (edit.old and state.best.count(edit.old) != 1) or text.strip() == state.best.strip():
            return Try(edit, "refused, as it does not fit the file")
        if len(text.encode()) > max(self.allowed.size, len(state.best.encode())):
            return Try(edit, "refused, as the file would be too large")
        if any(
            (one.proposal.old, one.proposal.new) == (edit.old, edit.new)
            for one in (*state.earlier, *state.tries)
        ):
            return Try(edit, "refused, as it was tried before")
        found = difference(last, done := self._measured(seen, text))
        if found.verdict != "better":
            return Try(edit, f"dropped ({found.words})")
        state.best, state.seen = text, done
        return Try(edit, f"kept ({found.words})")

    def _reason_to_stop(self, last: Measurement) -> str:
        """One more try must leave room for the two measurements at the end."""
        state, allowed = self.state, self.allowed
        each = state.seconds / (1 + len(state.tries))
        reasons = {
            "every seen case passes": last.score == 1,
            "the tries are used up": len(state.tries) >= allowed.tries,
            "the money is used up": state.cost + 3.5 * last.cost > allowed.dollars,
            "the time is used up": state.seconds + 3.5 * each > 60 * allowed.minutes,
        }
        return next((reason for reason, holds in reasons.items() if holds), "")

    def run(self) -> Experiment:
        state, (seen, held_out) = self.state, split(self.cases)
        try:
            state.seen = state.seen or self._measured(seen, state.best)
            self.tell(f"The seen cases score {percent(state.seen.score)}.")
            while not (stopped := state.stopped or self._reason_to_stop(state.seen)):
                self.save(state)
                state.tries.append(tried := self._try(seen, state.seen))
                self.tell(
                    f"Try {len(state.tries)}: {shorten(tried.proposal.why, 100)} It was {tried.outcome}."
                )
            state.stopped = stopped
            versions = [state.original, state.best] if state.best != state.original else []
            for text in versions[len(state.held_out) :]:
                self.tell("Measuring the held-out cases.")
                state.held_out.append(self._measured(held_out, text))
            state.is_finished = True
        except Unfinished as error:
            if error.kind != "timeout" or isinstance(error, ModelError):
                raise
            state.stopped, state.is_finished = "the money or the time is used up", True
        finally:
            self.save(state)
        return state
