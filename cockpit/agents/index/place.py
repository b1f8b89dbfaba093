"""Where the index and the kept files lie. Asking this loads none of the index."""

import os

from cockpit.agents.transcript import TranscriptFile
from cockpit.base.files.folders import cache_folder, state_folder
from cockpit.base.files.paths import FolderListings

ENDING = ".jsonl.zst"
KEPT = "kept"
"""This stands in place of a kept file's agent, which only its content names."""
_FORMAT = 6
"""Raise this when a table or a reader changes, so that the index is built again."""


def index_path() -> str:
    return os.path.join(cache_folder(), f"transcripts-{_FORMAT}.sqlite")


def kept_folder() -> str:
    return os.path.join(state_folder(), "kept")


class KeptFiles:
    """Every kept file, by thread. They lie in folders that are named like those of the transcripts."""

    def __init__(self) -> None:
        self._listings = FolderListings()
        self.by_thread: dict[str, list[TranscriptFile]] = {}
        self.by_folder: dict[str, list[TranscriptFile]] = {}

    def refresh(self) -> None:
        if self._listings.refresh([kept_folder()]):
            self.by_thread, self.by_folder = {}, {}
            for folder, names in self._listings.names.items():
                place = os.path.basename(folder)
                for name in (name for name in names if name.endswith(ENDING)):
                    file = TranscriptFile(
                        f"{folder}{os.sep}{name}", name.partition(".")[0], place, agent=KEPT
                    )
                    self.by_thread.setdefault(file.thread, []).append(file)
                    self.by_folder.setdefault(folder, []).append(file)
