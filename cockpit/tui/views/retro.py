"""The two panes of the retro page."""

from collections.abc import Iterator, Sequence

from cockpit.base.files.dates import short
from cockpit.core.timeline.scores import Score, label
from cockpit.features.retro.week import Retro
from cockpit.features.retro.wording import TREND, RetroSection, fixes, week_sections
from cockpit.widgets.charts import columns, gauge
from cockpit.widgets.spans import Line, Span, cell, paragraphs, wrap

_ROLES = {"clean": "ok", "warning": "warn", "needs work": "warn", "critical": "alarm"}


def _section(section: RetroSection, width: int) -> Iterator[Line]:
    if not section.header:
        yield [Span(section.title, "key")]
        for name, text in section.rows:
            yield from wrap([Span(f"{name}  ", "info"), Span(text)], width, 2)
        return
    rows = [section.header, *section.rows]
    widths = [
        max(map(len, column)) + (3 if width >= 52 else 1) for column in list(zip(*rows, strict=True))[1:]
    ]
    widths[0] -= width < 40
    left = min(28, width - sum(widths))

    def figures(texts: Sequence[str], roles: Sequence[str]) -> Line:
        return [cell(*column, right=True) for column in zip(texts, widths, roles, strict=True)]

    yield [cell(section.title, left, "key"), *figures(section.header[1:], ["dim"] * 3)]
    roles = ("bold", "dim", "info") if section.header[-1] == "Change" else ("", "", "")
    for first, *texts in section.rows:
        yield [cell(first, left), *figures(texts, roles)]


def week_text(retro: Retro, width: int) -> Iterator[Line]:
    for index, section in enumerate(week_sections(retro)):
        yield from [[]] if index else []
        yield from _section(section, width)


def _trend(scores: Sequence[Score], width: int) -> Iterator[Line]:
    shown = scores[-min(TREND, max(1, width // 5)) :]
    for row in columns([value for s in shown for value in (s.score, s.score, s.score, 0, 0)], 10, 4):
        yield [Span(row[:-5], "dim"), Span(row[-5:], "accent")]
    yield [cell(f"{score.score:.1f}", 5, "dim") for score in shown]


def health_text(scores: Sequence[Score], key: str, width: int) -> Iterator[Line]:
    if not scores:
        yield from paragraphs(
            f"No score yet. Press {key} to run the project's tests and linters.", width, "dim"
        )
        return
    last = scores[-1]
    change = round(last.score - scores[-2].score, 1) if scores[1:] else 0
    moved = Span(f"  {change:+.1f}" if change else "", "ok" if change > 0 else "alarm")
    when = Span(f"  {short(last.ts)} {last.branch}", "dim")
    yield from wrap([Span(f"{last.score:.1f} of 10", "bold"), moved, when], width)
    if last.fixes:
        yield from _section(RetroSection("Fix first", fixes(last)), width)
    if scores[1:]:
        yield []
        yield from _trend(scores, width)
    yield []
    for name, score in last.categories.items():
        bar = gauge(score / 10, max(4, min(20, width - 25)), _ROLES[label(score)])
        yield [cell(name, 10), *bar, cell(f"{score:g}", 3, right=True), Span(f" {label(score)}", "dim")]
    for name, detail in last.details.items():
        if name not in last.categories:
            yield from wrap([cell(name, 10), Span(f"skipped: {detail}", "dim")], width, 10)
