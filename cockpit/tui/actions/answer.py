"""Answering a request, and replying to a thread."""

import asyncio
from collections.abc import Iterator
from functools import partial

from cockpit.agents.requests import Answer, Question
from cockpit.base.files.errors import CockpitError, Declined
from cockpit.base.files.phrases import shorten
from cockpit.core.actions import answer as answering
from cockpit.core.actions import reply as replying
from cockpit.core.actions.steering import why_no_reply
from cockpit.core.board.records import BoardRow
from cockpit.core.requests.listing import WaitingRequest
from cockpit.core.requests.queue import KeptReply
from cockpit.tui.actions.launch import launcher_for
from cockpit.tui.host import Host
from cockpit.tui.views.request import answers_to, request_lines
from cockpit.widgets.dialogs import Checklist, Notice, Option, Picker, Tick
from cockpit.widgets.editor import Editor, OwnWordsPicker
from cockpit.widgets.spans import Line, paragraphs

_HERE = "the app"


async def _own_words(app: Host, request: WaitingRequest, question: Question, begun: str = "") -> str:
    editor = Editor(question.text, draft=f"{request.id} {question.text}", verb="answer")
    editor.add(begun)
    if not (words := await app.push_screen_wait(editor)):
        raise Declined
    return words


async def _choose(app: Host, request: WaitingRequest, question: Question) -> tuple[str, ...]:
    options = [Option(c, c, note) for c, note in zip(question.choices, question.notes, strict=True)]
    other = Option("", "Something else…", "You type it next.")
    if question.several:
        ticks = [Tick(o.value, o.text, o.note, ("choose", ""), "") for o in (*options, other)]
        if not (chosen := await app.push_screen_wait(Checklist(question.text, ticks, "answer"))):
            raise Declined
        return tuple([tick.value or await _own_words(app, request, question) for tick in chosen])

    def find(typed: str) -> list[Option[str]]:
        words = typed.strip()
        last = Option(words, words, "in your own words") if words else other
        return [*(option for option in options if words.casefold() in option.text.casefold()), last]

    picker = OwnWordsPicker(question.text, "A choice, or your own words", find, classes="-wide")
    if (choice := await app.push_screen_wait(picker)) is None:
        raise Declined
    return (choice or await _own_words(app, request, question, picker.begun),)


async def _show_whole(app: Host, row: BoardRow, request: WaitingRequest, verb: str) -> None:
    def whole(width: int) -> Iterator[Line]:
        if verb == "always":
            rules = ", ".join(request.asked.rules)
            yield from paragraphs(
                f"For the rest of this thread, this would also allow: {rules}", width, "warn"
            )
        yield from request_lines(request, width)

    label = "allow such calls" if verb == "always" else answers_to(request)[0][1]
    if not await app.push_screen_wait(
        Notice(row.label, whole, [(app.keys[f"sessions-{verb}"] or "y", label)], wide=True)
    ):
        raise Declined


async def _approval(app: Host, row: BoardRow, request: WaitingRequest) -> str:
    """This shows a plan whole, and gives the verb of the way in which the user approves it."""
    asking, auto = app.keys["sessions-allow"] or "y", app.keys["sessions-always"] or "Y"
    keys = [(asking, "approve, and ask before edits"), (auto, "approve, and go on in auto mode")]
    key = await app.push_screen_wait(Notice(row.label, partial(request_lines, request), keys, wide=True))
    if key is None:
        raise Declined
    return "auto" if key == auto else "allow"


async def answer_request(
    app: Host, row: BoardRow, request: WaitingRequest, verb: str, *, is_read: bool
) -> bool:
    """`verb` is that of an `Answer`, or "explain". A yes to what is not all in sight first shows it.

    The result says whether an answer was given.
    """
    asked = request.asked
    if not request.answerable:
        if verb != "allow" or not await asyncio.to_thread(answering.install_offer, app.workspace):
            raise CockpitError("This request can only be answered in its terminal. Enter goes there.")
        app.perform("install", row)
        return False
    if verb == "always" and not (asked.rules or asked.kind == "plan"):
        raise CockpitError("There is no narrow rule for such calls. Allow this one alone.")
    if asked.kind == "plan" and verb in ("allow", "always"):
        verb = await _approval(app, row, request)
    elif verb == "always" or (verb == "allow" and not is_read):
        await _show_whole(app, row, request, verb)
    given = Answer(verb)
    if verb == "allow" and asked.questions:
        given = Answer(
            "choose", choices=tuple([await _choose(app, request, question) for question in asked.questions])
        )
    elif verb == "explain" or (verb == "deny" and asked.kind == "plan"):
        editor = Editor(f"Tell {row.label} what to do instead", draft=f"why not {row.key}")
        if not (words := await app.push_screen_wait(editor)):
            return False
        given = Answer("deny", words)
    told, _ = await app.in_own_thread(lambda: answering.answer(app.workspace, request.id, given, _HERE))
    if given.message:
        editor.discard_draft()
    app.report(f"{row.label}: {told}")
    return True


async def _tend(app: Host, kept: KeptReply) -> replying.Replied | None:
    keys = [("e", "change"), ("x", "cancel it"), ("s", "send again")]
    key = await app.push_screen_wait(
        Notice("Your reply", f"{kept.text}\n\nIt is {kept.standing}.", keys, wide=True)
    )
    if key == "x":
        await asyncio.to_thread(replying.cancel, app.workspace, kept.id)
        app.report("The reply is cancelled.")
    elif key == "e":
        editor = Editor("Change the reply", kept.text, draft=kept.id, verb="change it")
        if text := await app.push_screen_wait(editor):
            await asyncio.to_thread(replying.reword, app.workspace, kept.id, text)
            editor.discard_draft()
    return await replying.send_again(launcher_for(app), kept.id, _HERE) if key == "s" else None


def _reply_note(row: BoardRow) -> str:
    if not row.replies:
        when = "It goes now, or when the turn ends." if row.process else "It reopens the thread."
        if row.thread is None:
            when = "It starts the session's first thread."
        return "\n".join(filter(None, (shorten(row.question, 150), when)))
    waiting = [f"“{shorten(kept.text, 40)}” is {kept.standing}." for kept in row.replies[:2]]
    return "\n".join([*waiting, "Enter with no words lets you change, cancel or send what is waiting."])


async def _pick_reply(app: Host, row: BoardRow) -> KeptReply | None:
    if len(row.replies) == 1:
        return row.replies[0]
    options = [Option(kept, shorten(kept.text, 200), kept.standing) for kept in row.replies]

    def find(typed: str) -> list[Option[KeptReply]]:
        return [option for option in options if typed.casefold() in option.text.casefold()]

    return await app.push_screen_wait(
        Picker("Your replies", "Type to narrow the list", find, classes="-wide")
    )


async def _warn_if_out_of_reach(app: Host, row: BoardRow, editor: Editor) -> None:
    """Finding out may ask tmux, and the editor must not wait for that, or it would miss the first keys."""
    if (
        row.process
        and not (app.demo or row.replies)
        and (why := await asyncio.to_thread(why_no_reply, row.process))
    ):
        editor.warn(why)


async def reply_to(app: Host, row: BoardRow) -> bool:
    """The result says whether a reply went, or is queued."""
    editor = Editor(
        f"Reply to {row.label}", draft=f"reply {row.key}", note=_reply_note(row), classes="-dock -clear -wide"
    )
    app.run_worker(_warn_if_out_of_reach(app, row, editor))
    text = await app.push_screen_wait(editor)
    if text is None or not (text or row.replies):
        return False
    if app.demo:
        raise CockpitError("In the demo nothing runs. This would send your words to the thread as a prompt.")
    replied = None
    if text:
        replied = await replying.reply(launcher_for(app), row.owner, text, _HERE)
        editor.discard_draft()
    elif kept := await _pick_reply(app, row):
        replied = await _tend(app, kept)
    if replied:
        app.report(f"{row.label}: {replied.message}", ok=replied.state != "undelivered")
    return replied is not None and replied.state != "undelivered"
