"""This module keeps when threads vanished, in any workspace, since a crash takes them all at once.

A quick hook writes it, so it uses only the standard library.
"""

import contextlib
import os

from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import state_folder
from cockpit.base.files.state_records import Time

_KEPT = 200


def vanishings_path() -> str:
    return os.path.join(state_folder(), "vanished.json")


def read_vanishings() -> dict[str, float]:
    return state_file.load(vanishings_path(), dict[str, Time], lean=True)


def note_vanishing(thread: str, at: float) -> None:
    with (
        contextlib.suppress(FileError),
        state_file.edit(vanishings_path(), dict[str, Time], lean=True, hurried=True) as times,
    ):
        times[thread] = at
        for old in sorted(times, key=times.__getitem__)[:-_KEPT]:
            del times[old]
