"""A hook's side of a request: wait for the user's answer, and leave as soon as none is wanted any more."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cockpit.agents.claude.calls import alike, recent_calls
from cockpit.base.files.paths import stamp
from cockpit.base.system.doorbell import Doorbell
from cockpit.core.requests.held import Held, HeldFile, call_of, open_app_lock, prepare_folder, receipts

SUBAGENT_PATIENCE = 29
_LOOK_EVERY, _DIALOG_OPENS = 1.0, 3.0


class _Waiting:
    def __init__(self, state: Path, held: Held, shows_dialog: Callable[[], bool | None]) -> None:
        self._state, self._held, self._shows_dialog = state, held, shows_dialog
        self._saw_dialog = False
        self._transcript: object = None

    def is_wanted(self) -> bool:
        """Whether the hook should wait on. With no dialog beside it, it holds the thread up, and must not
        stay long.
        """
        held, waited = self._held, time.time() - self._held["since"]
        dialog = None if held["subagent"] else self._shows_dialog()
        self._saw_dialog |= bool(dialog)
        if dialog is False and (self._saw_dialog or waited > _DIALOG_OPENS):
            return False
        is_alone = dialog is None and not self._saw_dialog
        if is_alone and (waited > SUBAGENT_PATIENCE or not open_app_lock(self._state).is_held()):
            return False
        before, self._transcript = self._transcript, stamp(held["transcript"])
        return before == self._transcript or not self._was_settled()

    def _was_settled(self) -> bool:
        """A yes in the terminal does not end the hook. Cockpit itself may have settled a twin call."""
        held = self._held
        calls = alike(recent_calls(held["transcript"]), held["tool"], held["given"])
        settled = sum(call.settled >= held["since"] for call in calls)
        if not settled:
            return False
        call, since = call_of(held), held["since"]
        return settled > sum(one["call"] == call and one["taken"] >= since for one in receipts(self._state))


def hold(
    state: Path, held: Held, shows_dialog: Callable[[], bool | None], is_orphan: Callable[[], bool]
) -> dict[str, Any] | None:
    """Wait for the user's decision, or return None when the request is settled in some other way."""
    waiting, file = _Waiting(state, held, shows_dialog), HeldFile(state, os.urandom(4).hex())
    if not waiting.is_wanted():
        return None
    prepare_folder(state, held["since"])
    try:
        with file.hook:
            return _wait(file, held, waiting, is_orphan)
    finally:
        if not file.receipt():
            file.discard()


def _wait(
    file: HeldFile, held: Held, waiting: _Waiting, is_orphan: Callable[[], bool]
) -> dict[str, Any] | None:
    bell = Doorbell(file.bell)
    try:
        file.create(held)
        written, looked = stamp(file.path), time.monotonic()
        # The answer may have come before that stamp was taken.
        decision = (file.read() or held).get("decision")
        while not decision:
            bell.wait(_LOOK_EVERY)
            if stamp(file.path) != written:
                decision = (file.read() or held).get("decision")
                break
            if time.monotonic() - looked >= _LOOK_EVERY:
                looked = time.monotonic()
                if is_orphan() or not waiting.is_wanted():
                    break
    finally:
        bell.close()
    return decision if decision and waiting.is_wanted() and file.take() else None
