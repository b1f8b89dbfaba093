"""Bugs that the app survives: each gets a notice, and its traceback goes to a log."""

import traceback
from datetime import datetime
from pathlib import Path

from cockpit.base.files import phrases
from cockpit.base.files.failures import log_entry
from cockpit.base.files.folders import app_log

_PACKAGE = str(Path(__file__).parents[1])


def origin(error: BaseException) -> str:
    """The same for every occurrence of one bug."""
    stack = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in stack if frame.filename.startswith(_PACKAGE)][-1:] + stack[-1:]
    return " ".join([type(error).__name__, *(f"{frame.filename}:{frame.lineno}" for frame in frames)])


def record(error: BaseException) -> str:
    """Log the traceback, without local variables, which hold the user's text. Returns the notice."""
    log = app_log()
    notice = f"Cockpit hit a bug and carried on: {phrases.shorten(f'{type(error).__name__}: {error}', 120)}."
    entry = f"{datetime.now():%Y-%m-%d %H:%M:%S}\n" + "".join(traceback.format_exception(error))
    try:
        log_entry(log, entry)
    except OSError as failure:
        return f"{notice} Its traceback could not be saved: {failure}"
    return f"{notice} Its traceback is in {log}"
