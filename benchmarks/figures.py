"""A measured figure, and the tables that show it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


class Invalid(Exception):
    """The program gave a wrong result, so its time means nothing."""


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str = "s"
    """Seconds are shown as milliseconds while they are few."""
    baseline: float | None = None
    against: str = ""
    """What the baseline is."""
    within: float | None = None
    """The target, as the largest ratio to the baseline."""
    at_most: float | None = None
    at_least: float | None = None

    def _amount(self, value: float) -> str:
        if self.unit == "s":
            return f"{value * 1000:,.0f} ms" if value < 3 else f"{value:.1f} s"
        number = f"{value:,.0f}" if value >= 10 or value == int(value) else f"{value:.{1 + (value < 1)}f}"
        return f"{number}{'' if self.unit.startswith('%') else ' '}{self.unit}".strip()

    @property
    def target(self) -> tuple[str, bool]:
        """In words, and whether it was met."""
        if self.within is not None and self.baseline:
            return f"≤ {self.within:.3g}x", self.value <= self.within * self.baseline
        if self.at_most is not None:
            return f"≤ {self._amount(self.at_most)}", self.value <= self.at_most
        if self.at_least is not None:
            return f"≥ {self._amount(self.at_least)}", self.value >= self.at_least
        return "", True

    @property
    def row(self) -> str:
        target, met = self.target
        baseline = "" if self.baseline is None else f"{self.against}, {self._amount(self.baseline)}"
        baseline = baseline.removeprefix(", ")
        ratio = f"{self.value / self.baseline:.2f}" if self.baseline else ""
        cells = self.what, self._amount(self.value), baseline, ratio, target + ("" if met else ", **missed**")
        return "|" + "|".join(f" {cell} " if cell else " " for cell in cells) + "|"


HEAD = "| What | Measured | Baseline | Ratio | Target |\n| --- | --- | --- | --- | --- |"


def _subject(row: str) -> str:
    """Return a row's first cell, without the count that some have."""
    return re.sub(r"(?:: \d+ of \d+)? \|.*", "", row)


def refreshed(page: str, figures: Sequence[Figure]) -> str:
    """Return the page with these figures in place of the rows that measure the same. It gains no row."""
    rows = {_subject(figure.row): figure.row for figure in figures}
    return "\n".join(rows.get(_subject(line), line) for line in page.split("\n"))
