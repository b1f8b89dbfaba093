"""Scoring the reviewers on cases whose verdicts are known."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cockpit.agents.llm.caller import Caller
from cockpit.agents.transcript import digest
from cockpit.base.files.errors import FileError
from cockpit.base.files.paths import listing
from cockpit.features.memory.notes import read_note
from cockpit.features.reviews.jury import DOMAINS, KINDS, LONGEST, VERDICTS, opinions
from cockpit.features.reviews.verdicts import keep_verdicts


class KnownCase(NamedTuple):
    name: str
    kind: str
    domain: str
    verdict: str
    text: str


def read_cases(folder: Path, domain: str = "") -> list[KnownCase]:
    """Read the known cases. All are checked before any is paid for."""
    cases = []
    for path in (folder / name for name in listing(folder) if name.lower().endswith(".md")):
        note = read_note(path)
        kind, own, verdict = (note.field(key).lower() for key in ("kind", "domain", "verdict"))
        case = KnownCase(
            path.name, kind or "plan", own if own in DOMAINS else domain, verdict, note.body.strip()
        )
        if case.kind not in KINDS or verdict not in VERDICTS or not 0 < len(case.text) <= LONGEST:
            wanted = f"`verdict:` ({', '.join(VERDICTS)}) and may have `kind:` ({', '.join(KINDS)})"
            raise FileError(path, f"a case is some text under a header that has {wanted}")
        cases.append(case)
    if not cases:
        raise FileError(folder, "it holds no .md cases")
    return cases


def score(caller: Caller, cases: list[KnownCase], reviewers: Sequence[str]) -> list[dict[str, Any]]:
    """A case counts once towards a weight, however often it is scored, and a failed call not at all."""
    scores: dict[str, dict[str, Any]] = {}
    for case in cases:
        given = opinions(caller, case.kind, case.text, reviewers, case.domain)
        right = {one.reviewer: one.verdict == case.verdict for one in given if not one.error}
        keep_verdicts(caller.workspace, case.kind, case.domain, f"{digest(case.text):x}", right)
        for opinion in given:
            empty = {"reviewer": opinion.reviewer, "right": 0, "cases": len(cases), "wrong": [], "failed": []}
            row = scores.setdefault(opinion.reviewer, empty)
            if opinion.verdict == case.verdict:
                row["right"] += 1
            else:
                row["failed" if opinion.error else "wrong"].append(case.name)
    return list(scores.values())
