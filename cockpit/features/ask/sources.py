"""The places that a model was shown, numbered, so that what it cites can be checked and opened."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cockpit.base.files import phrases
from cockpit.base.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Cited:
    id: str
    title: str
    path: Path
    line: int | None
    session: str | None

    def place(self, workspace: Workspace) -> str:
        return workspace.relative(self.path) + (f":{self.line}" if self.line else "")

    def as_json(self, workspace: Workspace) -> dict[str, Any]:
        place = {"path": workspace.relative(self.path), "line": self.line}
        return {"id": self.id, "title": self.title, **place, "session": self.session}


class Sources:
    def __init__(self) -> None:
        self._by_place: dict[tuple[Path, int | None], Cited] = {}

    def quote(
        self, title: str, text: str, path: Path | None, line: int | None = None, session: str | None = None
    ) -> str:
        """The text as a quotation, under the id by which to cite it. With no file there is no id."""
        words = phrases.quotation(f"{title}\n{text}".strip(), 3000)
        if path is None:
            return words
        new = Cited(f"S{len(self._by_place) + 1}", phrases.shorten(title, 120), path, line, session or None)
        return f"[{self._by_place.setdefault((path, line), new).id}]\n{words}"

    def get(self, name: str) -> Cited | None:
        return next((one for one in self._by_place.values() if one.id == name.strip("[] ").upper()), None)

    def cited_in(self, text: str) -> tuple[list[Cited], list[str]]:
        """The sources that the text cites, and the ids that it made up."""
        groups = re.findall(r"\[(S\d+(?:[,; ]+S\d+)*)\]", text)
        names = dict.fromkeys(re.findall(r"S\d+", " ".join(groups)))
        found = {name: self.get(name) for name in names}
        return [one for one in found.values() if one], [name for name, one in found.items() if not one]
