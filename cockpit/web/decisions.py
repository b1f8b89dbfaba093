"""Applying each triage decision of a device once, and undoing it by name.

A decision names its workspace, its item and the editions that the user saw. What came of it is kept as a
receipt, which is the answer to every later copy of the request.
"""

import re
import time
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from starlette.datastructures import QueryParams

from cockpit.base.files import state_file
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.text import read_document
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.board.records import Board
from cockpit.core.triage import decisions
from cockpit.core.triage.answers import CardAnswer, Replaced, save_answer, take_back_answer
from cockpit.core.triage.documents import item_reader
from cockpit.core.triage.packet import build_packet
from cockpit.core.triage.records import OPEN_LOOP, AgedItem
from cockpit.web.boards import Boards

_RECEIPTS = 1000


class Receipt(Struct, frozen=True, omit_defaults=True):
    state: Literal["waiting", "sent", "refused", "undone"]
    """A receipt that says "waiting" is not kept, and the device tries again."""
    message: str = ""
    before: str = ""
    """The item's edition before the decision."""
    edition: str = ""
    """The item's edition as the decision, or its undoing, left it."""
    given: CardAnswer | None = None
    replaced: Replaced | None = None
    is_final: bool = False
    """Whether there is nothing that an undo could still take back."""

    @property
    def answer_left(self) -> str:
        """The edition of the answer that the decision left, if it was one."""
        if not (self.given and self.replaced):
            return ""
        return self.replaced.answer.edition if self.state == "undone" else self.given.edition


def _path(workspace: Workspace) -> Path:
    return workspace.state / "web-decisions.json"


class _Decision:
    def __init__(self, workspace: Workspace, board: Board, form: QueryParams) -> None:
        self._workspace, self._board, self._form = workspace, board, form

    def _pending(self) -> AgedItem:
        """Read the item from its file, since the board may be a moment behind."""
        key = self._form.get("item")
        if listed := next((one for one in self._board.pending if one.item.id == key), None):
            items = item_reader(self._workspace, time.time())(read_document(listed.item.path))
            if item := next((one for one in items if one.id == key), None):
                return replace(listed, item=item)
            if listed.item.style == OPEN_LOOP:
                return listed
        raise CockpitError("Its item has been renamed or removed.")

    def apply(self, earlier: list[Receipt]) -> Receipt:
        """`earlier` are the device's own decisions on the item that its page did not show yet."""
        pending, verb, now = self._pending(), self._form.get("do", ""), time.time()
        item = pending.item
        if not item.open:
            if verb == "close":
                return Receipt("sent", is_final=True)
            raise CockpitError("Its item has been closed.")
        if item.edition not in (self._form.get("edition"), *(one.edition for one in earlier)):
            raise CockpitError("Its item has changed since you saw it.")
        if verb == "answer":
            receipt = self._answer(pending, earlier)
        elif verb in ("close", "keep", "defer"):
            until = decisions.future_day("2w", now) if verb == "defer" else ""
            decisions.decide(self._workspace, [decisions.Decision(item, verb, until)], now, self._form["id"])
            receipt = Receipt("sent")
        else:
            raise CockpitError("There is no such action.")
        return replace(receipt, before=item.edition, edition=self._edition_now())

    def _edition_now(self) -> str:
        """The work is done by now, so a file that cannot be read must not pass for a refusal."""
        try:
            return self._pending().item.edition
        except CockpitError:
            return ""

    def _answer(self, pending: AgedItem, earlier: list[Receipt]) -> Receipt:
        choice, note = self._form.get("choice", ""), self._form.get("note", "").replace("\r\n", "\n").strip()
        cards = build_packet(self._workspace, [replace(pending, asleep=False)])
        if not cards or choice not in ("", *cards[0].choices):
            raise CockpitError("Its item no longer offers that choice.")
        given = CardAnswer(choice, "confirmed" if choice else "cleared", note)
        seen = [self._form.get("answer", ""), *(one.answer_left for one in earlier)]
        replaced = save_answer(self._workspace, pending.item, given, over=seen)
        message = ""
        if cards[0].delivered and not choice:
            message = "Its session had already been told. Tell it that you changed your mind."
        return Receipt("sent", message, given=given, replaced=replaced)

    def undo(self, receipt: Receipt) -> Receipt:
        try:
            item = self._pending().item
            if receipt.given and receipt.replaced:
                take_back_answer(self._workspace, item, receipt.given, receipt.replaced)
            elif item.edition != receipt.before and receipt.edition != receipt.before:
                _, changed = decisions.undo(self._workspace, time.time(), self._form["id"])
                if changed:
                    raise CockpitError("Its item has been changed since.")
        except (CockpitError, OSError) as error:
            return replace(receipt, message=f"It could not be undone. {error}", is_final=True)
        return replace(receipt, state="undone", message="", edition=self._edition_now())


def _outcome(decision: _Decision, form: QueryParams, receipts: dict[str, Receipt]) -> Receipt:
    receipt = receipts.get(form["id"])
    if "undo" in form:
        # An undo may overtake its decision, which then finds this receipt and does nothing.
        if receipt is None or receipt.state == "refused":
            return Receipt("undone")
        return decision.undo(receipt) if receipt.state == "sent" and not receipt.is_final else receipt
    if receipt:
        return receipt
    try:
        return decision.apply([receipts[key] for key in form.getlist("after") if key in receipts])
    except (CockpitError, OSError) as error:
        return Receipt("refused", str(error))


def settle(boards: Boards, form: QueryParams) -> Receipt:
    """Apply or undo the decision in a form, unless that has been done, and return what came of it."""
    if not re.fullmatch(r"[0-9a-f]{32}", form.get("id", "")):
        return Receipt("refused", "That decision has no id.")
    workspace = next((one for one in boards.workspaces.values() if one.key == form.get("workspace")), None)
    if workspace is None:
        return Receipt("waiting", "Its workspace is not served here now.")
    board = boards.boards[workspace.name]
    if not board.complete:
        return Receipt("waiting", "Cockpit is still reading its workspace.")
    with state_file.edit(_path(workspace), dict[str, Receipt]) as stored:
        named = [key for key in (form["id"], *form.getlist("after")) if key in stored]
        receipts = {key: msgspec.convert(stored[key], Receipt) for key in named}
        receipt = _outcome(_Decision(workspace, board, form), form, receipts)
        stored[form["id"]] = msgspec.to_builtins(receipt)
        for key in list(stored)[:-_RECEIPTS]:
            del stored[key]
    return receipt
