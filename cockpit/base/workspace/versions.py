"""When files changed, and what they said before, as far as git knows."""

from functools import cached_property
from pathlib import Path

from cockpit.base.files.errors import FileError
from cockpit.base.files.paths import stamp
from cockpit.base.files.text import Document
from cockpit.base.workspace import git


class Versions:
    """The history of one checkout's markdown and JSON files.

    Git is asked once, and only when it has to be.
    """

    def __init__(self, folder: Path) -> None:
        self._top = git.top_folder(folder)

    @cached_property
    def _commits(self) -> dict[Path, list[tuple[float, str]]]:
        found: dict[Path, list[tuple[float, str]]] = {}
        options = ("--find-renames=100%", "--name-status", "-z", "--format=%x01%at %H", "--max-count=5000")
        log = self._top and git.ask(
            self._top, "--no-literal-pathspecs", "log", *options, "--", "*.md", "*.json"
        )
        now_called: dict[str, str] = {}
        for title, *fields in (entry.split("\0") for entry in (log or "").split("\1")[1:]):
            (when, commit), rest, moves = title.split(), filter(None, fields), dict[str, str]()
            for status in rest:
                name = next(rest, "")
                if status.lstrip().startswith("R"):
                    moves[name] = next(rest, "")
                else:
                    path = Path(self._top or "", now_called.get(name, name))
                    found.setdefault(path, []).append((float(when), f"{commit}:{name}"))
            # Before a move, the new name was another file's, if anyone's.
            earlier = {old: now_called.get(new, new) for old, new in moves.items()}
            now_called |= dict.fromkeys(moves.values(), "") | earlier
        return found

    @cached_property
    def _uncommitted(self) -> set[Path]:
        return {self._top / name for name in git.changed_files(self._top)} if self._top else set()

    def commits(self, path: Path) -> list[tuple[float, str]]:
        """When each changed it, and git's name for that version; the newest first. A move is no change."""
        return self._commits.get(path, []) if self._top and path.is_relative_to(self._top) else []

    def changed_at(self, path: Path) -> float:
        """A checkout gives every file the time of that checkout, so git's time comes first."""
        commits = self.commits(path)
        return commits[0][0] if commits and path not in self._uncommitted else (stamp(path) or (0,))[0] / 1e9

    def at(self, path: Path, version: str) -> Document:
        text = git.ask(self._top or path, "cat-file", "blob", version)
        try:
            return Document.from_bytes(path, text.encode("utf-8", "surrogateescape"))
        except FileError:
            return Document.from_bytes(path, b"")
