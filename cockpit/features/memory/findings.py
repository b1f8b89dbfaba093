"""Something wrong with the memory, at a line of a file. The kinds are public."""

from dataclasses import dataclass
from pathlib import Path

ERRORS = (
    "broken-import",
    "import-cycle",
    "import-depth",
    "dead-pointer",
    "dead-wikilink",
    "bad-header",
    "index-overflow",
    "unreadable",
)


@dataclass(frozen=True, slots=True)
class LintFinding:
    kind: str
    path: Path
    line: int
    message: str

    @property
    def level(self) -> str:
        return "error" if self.kind in ERRORS else "warning"
