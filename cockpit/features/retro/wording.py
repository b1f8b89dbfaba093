"""This module words the timeline and the retro, alike on the screen, in the terminal and in markdown."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cockpit.base.files import phrases
from cockpit.core.timeline.entry import TimelineEntry
from cockpit.core.timeline.scores import Score
from cockpit.features.retro.week import Retro

TREND = 10
"""This many scores make the trend."""
_LABELS = {"health": "Health score", "fanout": "Subagents"}


class RetroSection(NamedTuple):
    title: str
    rows: list[list[str]]
    header: Sequence[str] = ()
    """The header is empty for a list, whose rows are a name and its text."""


def what(entry: TimelineEntry) -> str:
    return f"/{entry.skill}" if entry.kind == "skill" else entry.kind


def about(entry: TimelineEntry) -> str:
    if entry.kind != "skill":
        return ": ".join(filter(None, (entry.skill, entry.title)))
    seconds = entry.duration
    if seconds is None:
        return ""
    return f"{seconds:.0f}s" if seconds < 60 else phrases.span(seconds)


def trend(scores: Sequence[Score]) -> str:
    return " → ".join(f"{score.score:.1f}" for score in scores[-TREND:])


def fixes(score: Score) -> list[list[str]]:
    return [
        [fix.category, f"+{fix.gain:.1f} if clean" + (f": {fix.detail}" if fix.detail else "")]
        for fix in score.fixes
    ]


def _figure(key: str, value: float | None) -> str:
    if value is None:
        return "–"
    if key == "tokens":
        return phrases.tokens(int(value))
    return f"{value:.1f}" if key == "health" else f"{value:.0f}"


def _change(key: str, now: float | None, before: float | None) -> str:
    if now is None or before is None or now == before:
        return ""
    return ("+" if now > before else "-") + _figure(key, abs(now - before))


def _runs(runs: Counter[str]) -> str:
    return ", ".join(f"/{skill}×{count}" for skill, count in runs.most_common())


def title(retro: Retro) -> str:
    week = retro.week
    return f"{week.name}, {week.monday:%b %d} to {week.sunday:%b %d}" + (", so far" if retro.running else "")


def week_sections(retro: Retro) -> list[RetroSection]:
    week, before = retro.week, retro.before.totals
    totals = [
        [
            _LABELS.get(key) or key.replace("_", " ").capitalize(),
            _figure(key, value),
            _figure(key, before[key]),
            _change(key, value, before[key]),
        ]
        for key, value in week.totals.items()
    ]
    sessions = [
        [retro.label(key), phrases.tokens(week.tokens[key]), str(week.banks[key]), str(week.fanout[key])]
        for key in week.sessions
    ]
    sections = [
        RetroSection("Totals", totals, ("", "Week", "Before", "Change")),
        RetroSection(
            "Skills by branch", [[name or "No branch", _runs(runs)] for name, runs in week.skills.items()]
        ),
        RetroSection("Learnings added", [[row.key, row.insight] for row in week.learned]),
        RetroSection(
            "Learnings applied", [[key, phrases.count(n, "time")] for key, n in week.applied.most_common()]
        ),
        RetroSection("Sessions", sessions, ("", "Tokens", "Banks", "Subagents")),
    ]
    return [section for section in sections if section.rows]


def all_sections(retro: Retro) -> list[RetroSection]:
    sections = week_sections(retro)
    if retro.scores:
        sections.append(RetroSection("Health", [["Trend", trend(retro.scores)], *fixes(retro.scores[-1])]))
    return sections


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", phrases.clean(" ".join(text.split())))


def markdown(retro: Retro) -> str:
    lines = [f"# Retro: {title(retro)}"]
    for section in all_sections(retro):
        lines += ["", f"## {section.title}", ""]
        if section.header:
            rule = ["---", *["---:"] * (len(section.header) - 1)]
            lines += [
                f"| {' | '.join(map(_escaped, row))} |" for row in (section.header, rule, *section.rows)
            ]
        else:
            lines += [f"- **{_escaped(name)}**: {_escaped(text)}" for name, text in section.rows]
    return "\n".join(lines)
