"""The history of health scores, and what the latest one says to fix first."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cockpit.base.files import jsonl
from cockpit.base.files.problems import Problem
from cockpit.core.timeline.entry import TimelineEntry
from cockpit.core.timeline.fields import known_branch, number, text, time_of, utc
from cockpit.core.timeline.folders import TimelineFolders

NAME = "health-history.jsonl"
WEIGHTS = {"test": 28, "typecheck": 22, "lint": 18, "deadcode": 13, "shell": 9}
"""gstack's, in hundredths. Its remaining 10 are for gbrain, which Cockpit does not check."""
_NOT_CATEGORIES = ("ts", "timestamp", "score", "durations", "duration", "branch", "commit")


def composite(categories: dict[str, int]) -> float | None:
    """The weighted mean, in whole numbers until the end so that a half always rounds up."""
    total = sum(WEIGHTS[name] for name in categories)
    points = sum(WEIGHTS[name] * score for name, score in categories.items())
    return (20 * points + total) // (2 * total) / 10 if total else None


def label(score: float) -> str:
    if score >= 10:
        return "clean"
    if score >= 7:
        return "warning"
    if score >= 4:
        return "needs work"
    return "critical"


@dataclass(frozen=True, slots=True)
class Fix:
    category: str
    gain: float
    """What the score would rise by if the category were clean."""
    detail: str


@dataclass(frozen=True, slots=True)
class Score:
    ts: float
    branch: str
    score: float
    """The score as it was stored. In gstack's rows a model did the sum, which may differ from the
    categories'.
    """
    categories: dict[str, float]
    details: dict[str, str]
    path: Path | None = None
    line: int | None = None

    @property
    def fixes(self) -> list[Fix]:
        weighed = {name: score for name, score in self.categories.items() if name in WEIGHTS}
        total = sum(WEIGHTS[name] for name in weighed)
        lost = {name: WEIGHTS[name] * (10 - score) for name, score in weighed.items() if score < 10}
        ranked = sorted(lost, key=lambda name: -lost[name])
        return [Fix(name, round(lost[name] / total, 1), self.details.get(name, "")) for name in ranked]

    @property
    def entry(self) -> TimelineEntry:
        title = ", ".join(f"{name} {score:g}" for name, score in self.categories.items())
        return TimelineEntry(
            self.ts, "health", "", self.branch, "", f"{self.score:.1f}", title, path=self.path, line=self.line
        )


def _log(path: Path) -> jsonl.Log[Score]:
    def parse(record: dict[str, Any]) -> Score:
        score = number(record.get("score"))
        if score is None or not 0 <= score <= 10:
            raise ValueError(f"its score, {record.get('score')!r}, is not a number from 0 to 10")
        values = {
            name: number(record.get(name)) for name in (*WEIGHTS, *record) if name not in _NOT_CATEGORIES
        }
        details = record.get("details")
        return Score(
            time_of(record),
            known_branch(record.get("branch")),
            score,
            {name: value for name, value in values.items() if value is not None and 0 <= value <= 10},
            {name: text(detail) for name, detail in details.items()} if isinstance(details, dict) else {},
            path,
            log.line,
        )

    log = jsonl.Log(path, parse)
    return log


def read_scores(folders: TimelineFolders) -> tuple[list[Score], list[Problem]]:
    """The health scores, oldest first, and the problems met in reading them."""
    logs = [_log(path) for path in folders.files(NAME)]
    for log in logs:
        log.refresh()
    scores = sorted((score for log in logs for score in log.records), key=lambda score: score.ts)
    return scores, [problem for log in logs for problem in log.problems]


def add_score(folders: TimelineFolders, score: Score, seconds: float) -> None:
    row: dict[str, Any] = {"ts": utc(score.ts), "branch": score.branch or "unknown", "score": score.score}
    row |= {name: score.categories.get(name) for name in (*WEIGHTS, "gbrain")}
    jsonl.append(folders.home / NAME, row | {"duration_s": round(seconds), "details": score.details})
