"""Second opinions: several models at once, and votes weighted by whose advice was taken before."""

import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import QUOTATION, ModelError, Request
from cockpit.agents.llm.routes import Route
from cockpit.base.files import phrases, state_file
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.paths import listing
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.memory.notes import read_note

KINDS = {
    "plan": "a plan. Look for missing steps, wrong order, and assumptions that nobody checked",
    "decision": "a decision. Make the best case against it, and name what would be hard to undo",
    "prompt": "a prompt for an agent. Look for what it could misread, and for missing limits or context",
    "diff": "a diff. Look for bugs, lost data, security holes and cases that it does not handle",
}
VERDICTS = ("reject", "revise", "approve")
"""The most careful first, which is how a tie is settled."""
LONGEST = 200_000
_UNDECIDED_KEPT = 200


@dataclass(frozen=True, slots=True)
class Opinion:
    reviewer: str
    model: str | None
    text: str | None
    verdict: str | None
    weight: float
    error: str | None = None


@dataclass(frozen=True, slots=True)
class JuryReview:
    id: str
    kind: str
    opinions: list[Opinion]

    @property
    def votes(self) -> dict[str, float]:
        return {v: round(sum(o.weight for o in self.opinions if o.verdict == v), 3) for v in VERDICTS}

    @property
    def verdict(self) -> str | None:
        votes = self.votes
        return max(VERDICTS, key=lambda verdict: votes[verdict]) if any(votes.values()) else None

    @property
    def answered(self) -> list[str]:
        return [opinion.reviewer for opinion in self.opinions if opinion.text]

    def as_json(self) -> dict[str, Any]:
        reviews = [asdict(opinion) for opinion in self.opinions]
        return {
            "id": self.id,
            "kind": self.kind,
            "verdict": self.verdict,
            "votes": self.votes,
            "reviews": reviews,
        }

    def summary(self) -> str:
        votes = ", ".join(f"{name} {weight:.2f}" for name, weight in self.votes.items() if weight)
        return f"Weighted vote: {self.verdict} ({votes})." if self.verdict else "No reviewer gave a verdict."

    def markdown(self) -> str:
        parts = [f"## {heading(one)}\n\n{one.text or one.error}" for one in self.opinions]
        return "\n\n".join([*parts, self.summary()])


def heading(opinion: Opinion) -> str:
    if opinion.error:
        return f"{opinion.reviewer}: no review"
    return f"{opinion.reviewer}: {opinion.verdict or 'no verdict'}, weight {opinion.weight:.2f}"


class _Review(TypedDict):
    ts: NotRequired[Any]
    kind: str
    reviewers: list[str]
    took: NotRequired[list[str]]
    """Whose advice the user took, once they have said."""


def _path(workspace: Workspace) -> Path:
    return workspace.state / "reviews.json"


def track_record(workspace: Workspace) -> dict[tuple[str, str], tuple[int, int]]:
    """For each kind and reviewer: how often its advice was taken, out of the reviews that were decided."""
    record: dict[tuple[str, str], tuple[int, int]] = {}
    for entry in state_file.load(_path(workspace), dict[str, _Review]).values():
        for name in entry["reviewers"] if "took" in entry else ():
            taken, decided = record.get((entry["kind"], name), (0, 0))
            record[entry["kind"], name] = taken + (name in entry["took"]), decided + 1
    return record


def weight(taken: int, decided: int) -> float:
    """Starts at a half, and never reaches 0 or 1, so that one decision silences nobody."""
    return round((taken + 1) / (decided + 2), 3)


def opinion_of(caller: Caller, name: str, kind: str, text: str, routes: Sequence[Route] = ()) -> Opinion:
    system = (
        f"You are an independent reviewer. The quotation is {KINDS[kind]}. Be specific and brief. "
        f"End with one line: `VERDICT: approve`, `VERDICT: revise` or `VERDICT: reject`. {QUOTATION}"
    )
    share = weight(*track_record(caller.workspace).get((kind, name), (0, 0)))
    try:
        reply = caller.call(routes or name, Request(system, (phrases.quotation(text, LONGEST),)))
    except ModelError as error:
        if error.kind == "cancelled":
            raise
        return Opinion(name, None, None, None, share, str(error))
    said = re.findall(rf"^[#*_` ]*verdict[*_`: ]+({'|'.join(VERDICTS)})\b", reply.text.lower(), re.MULTILINE)
    return Opinion(name, reply.model, reply.text, said[-1] if said else None, share)


def _opinions(caller: Caller, kind: str, text: str, reviewers: Sequence[str]) -> list[Opinion]:
    names = list(dict.fromkeys(reviewers or caller.workspace.config.reviewers))
    if not names:
        raise CockpitError("There are no reviewers. List some in review.reviewers.")
    if not text.strip() or len(text) > LONGEST:
        raise CockpitError(f"What is reviewed must have from 1 to {LONGEST:,} characters.")
    with ThreadPoolExecutor(len(names)) as pool:
        try:
            return list(pool.map(lambda name: opinion_of(caller, name, kind, text), names))
        except KeyboardInterrupt:
            caller.cancel.set()
            raise


def review(caller: Caller, kind: str, text: str, reviewers: Sequence[str] = ()) -> JuryReview:
    done = JuryReview(os.urandom(3).hex(), kind, _opinions(caller, kind, text, reviewers))
    if not done.answered:
        return done
    with state_file.edit(_path(caller.workspace), dict[str, _Review]) as reviews:
        reviews[done.id] = {"ts": time.time(), "kind": kind, "reviewers": done.answered}
        for old in [key for key, entry in reviews.items() if "took" not in entry][:-_UNDECIDED_KEPT]:
            del reviews[old]
    return done


def took(workspace: Workspace, review_id: str, names: Sequence[str]) -> None:
    """Saying it again for the same review replaces what was said."""
    with state_file.edit(_path(workspace), dict[str, _Review]) as reviews:
        if review_id not in reviews:
            raise CockpitError(f"There is no review {review_id}.")
        known = reviews[review_id]["reviewers"]
        if strangers := [name for name in names if name not in known]:
            raise CockpitError(f"{strangers[0]} gave no advice in that review; {', '.join(known)} did.")
        reviews[review_id]["took"] = list(names)


def read_cases(folder: Path) -> list[tuple[str, str, str, str]]:
    """Each case's file name, kind, known verdict and text. All are checked before any is paid for."""
    cases = []
    for path in (folder / name for name in listing(folder) if name.lower().endswith(".md")):
        note = read_note(path)
        kind, verdict = note.field("kind").lower() or "plan", note.field("verdict").lower()
        if kind not in KINDS or verdict not in VERDICTS or not 0 < len(note.body.strip()) <= LONGEST:
            wanted = f"`verdict:` ({', '.join(VERDICTS)}) and may have `kind:` ({', '.join(KINDS)})"
            raise FileError(path, f"a case is some text under a header that has {wanted}")
        cases.append((path.name, kind, verdict, note.body.strip()))
    if not cases:
        raise FileError(folder, "it holds no .md cases")
    return cases


def score(
    caller: Caller, cases: list[tuple[str, str, str, str]], reviewers: Sequence[str]
) -> list[dict[str, Any]]:
    """Leaves the track record alone, which is about the user's own choices."""
    scores: dict[str, dict[str, Any]] = {}
    for name, kind, verdict, text in cases:
        for opinion in _opinions(caller, kind, text, reviewers):
            empty = {"reviewer": opinion.reviewer, "right": 0, "cases": len(cases), "wrong": [], "failed": []}
            row = scores.setdefault(opinion.reviewer, empty)
            if opinion.verdict == verdict:
                row["right"] += 1
            else:
                row["failed" if opinion.error else "wrong"].append(name)
    return list(scores.values())
