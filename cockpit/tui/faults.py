"""Bugs that the app survives: each gets a notice, and its traceback goes to a log."""

import contextlib
import traceback
from datetime import datetime
from pathlib import Path

from cockpit.files import plain
from cockpit.files.folders import state_folder

_LARGEST = 200_000


def fault_log() -> Path:
    return Path(state_folder(), "app-failures.log")


def origin(error: BaseException) -> str:
    """The same for every occurrence of one bug."""
    frames = traceback.extract_tb(error.__traceback__)[-1:]
    return " ".join([type(error).__name__, *(f"{frame.filename}:{frame.lineno}" for frame in frames)])


def record(error: BaseException) -> str:
    """Log the traceback, without local variables, which hold the user's text. Returns the notice."""
    log = fault_log()
    notice = f"Cockpit hit a bug and carried on: {plain.shorten(f'{type(error).__name__}: {error}', 120)}."
    entry = f"{datetime.now():%Y-%m-%d %H:%M:%S}\n" + "".join(traceback.format_exception(error))
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(OSError):
            if log.stat().st_size > _LARGEST:
                log.replace(log.with_suffix(".old"))
        with log.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{entry}\n")
    except OSError as failure:
        return f"{notice} Its traceback could not be saved: {failure}"
    return f"{notice} Its traceback is in {log}"
