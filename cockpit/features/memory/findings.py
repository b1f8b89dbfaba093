"""Something wrong with the memory, at a line of a file. The kinds are public."""

from pathlib import Path

from msgspec import Struct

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


class LintFinding(Struct, frozen=True):
    kind: str
    path: Path
    line: int
    message: str

    @property
    def level(self) -> str:
        return "error" if self.kind in ERRORS else "warning"
