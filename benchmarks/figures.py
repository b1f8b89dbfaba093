"""A measured figure, and the tables that show it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace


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


def table(figures: Sequence[Figure]) -> str:
    """A baseline is named only where it changes."""
    rows, named = [HEAD], ""
    for figure in figures:
        rows.append(replace(figure, against="" if figure.against == named else figure.against).row)
        named = figure.against or named
    return "\n".join(rows)


def pasted(page: str, name: str, text: str) -> str:
    """The page with `text` between the comments that bear `name`, or in a new section if it has none."""
    block = f"<!-- {name} -->\n\n{text}\n\n<!-- /{name} -->"
    page, found = re.subn(f"<!-- {name} -->.*?<!-- /{name} -->", lambda _: block, page, flags=re.DOTALL)
    return page if found else f"{page}\n## {name.capitalize()}\n\n{block}\n"
