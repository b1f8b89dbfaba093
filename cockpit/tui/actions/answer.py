"""Answering a request, and replying to a thread."""

import asyncio
from collections.abc import Iterator

from cockpit.agents.requests import Answer, Question
from cockpit.base.files.errors import CockpitError, Declined
from cockpit.core.actions import answer as answering
from cockpit.core.actions import reply as replying
from cockpit.core.board.records import BoardRow
from cockpit.core.requests.listing import WaitingRequest
from cockpit.core.requests.queue import KeptReply
from cockpit.tui.actions.launch import launcher_for
from cockpit.tui.host import Host
from cockpit.tui.views.request import request_lines
from cockpit.widgets.dialogs import Ask, Checklist, Notice, Option, Picker, Tick
from cockpit.widgets.spans import Line, paragraphs

_HERE = "the app"


async def _choose(app: Host, question: Question) -> tuple[str, ...]:
    options = [Option(c, c, note) for c, note in zip(question.choices, question.notes, strict=True)]
    if question.several:
        ticks = [Tick(o.value, o.text, o.note, ("choose", ""), "") for o in options]
        ticks.append(Tick("", "Something else…", "You type it next.", ("choose", ""), ""))
        chosen = [
            tick.value for tick in await app.push_screen_wait(Checklist(question.text, ticks, "answer")) or ()
        ]
        texts = [text or await app.push_screen_wait(Ask(question.text)) for text in chosen]
    else:

        def find(typed: str) -> list[Option[str]]:
            own = [Option(typed.strip(), typed.strip(), "in your own words")] * bool(typed.strip())
            return [option for option in options if typed.strip().casefold() in option.text.casefold()] + own

        texts = [
            await app.push_screen_wait(
                Picker(question.text, "A choice, or your own words", find, classes="-wide")
            )
        ]
    if not texts or None in texts:
        raise Declined
    return tuple(map(str, texts))


async def answer_request(
    app: Host, row: BoardRow, request: WaitingRequest, verb: str, *, is_read: bool
) -> None:
    """`verb` is that of an `Answer`, or "explain". A yes to what is not all in sight first shows it."""
    asked, given = request.asked, Answer(verb)
    if not request.answerable:
        raise CockpitError(answering.IN_ITS_TERMINAL)
    if verb == "always" and not asked.rules:
        raise CockpitError("There is no narrow rule for such calls. Allow this one alone.")
    if verb == "always" or (verb == "allow" and not is_read):
        rules = f"For the rest of this thread, this would also allow: {', '.join(asked.rules)}"

        def whole(width: int) -> Iterator[Line]:
            yield from paragraphs(rules, width, "warn") if verb == "always" else ()
            yield from request_lines(request, width)

        label = {"question": "answer", "plan": "approve"}.get(asked.kind, "allow")
        keys = [(app.keys[f"sessions-{verb}"] or "y", "allow such calls" if verb == "always" else label)]
        if not await app.push_screen_wait(Notice(row.label, whole, keys, wide=True)):
            return
    if verb == "allow" and asked.questions:
        given = Answer(
            "choose", choices=tuple([await _choose(app, question) for question in asked.questions])
        )
    elif verb == "explain" or (verb == "deny" and asked.kind == "plan"):
        if not (words := await app.push_screen_wait(Ask(f"Tell {row.label} what to do instead"))):
            return
        given = Answer("deny", words)
    told, _ = await app.in_own_thread(lambda: answering.answer(app.workspace, request.id, given, _HERE))
    app.report(f"{row.label}: {told}")


async def _tend(app: Host, kept: KeptReply) -> replying.Replied | None:
    keys = [("e", "change"), ("x", "cancel it"), ("s", "send again")]
    key = await app.push_screen_wait(
        Notice("Your reply", f"{kept.text}\n\nIt is {kept.standing}.", keys, wide=True)
    )
    if key == "x":
        await asyncio.to_thread(replying.cancel, app.workspace, kept.id)
        app.report("The reply is cancelled.")
    elif key == "e" and (text := await app.push_screen_wait(Ask("Change the reply", kept.text))):
        await asyncio.to_thread(replying.reword, app.workspace, kept.id, text)
    return await replying.send_again(launcher_for(app), kept.id, _HERE) if key == "s" else None


async def reply_to(app: Host, row: BoardRow) -> None:
    def find(typed: str) -> list[Option[str | KeptReply]]:
        if typed.strip():
            return [
                Option(
                    typed, "Send it", "now, or when its turn ends" if row.process else "reopens its thread"
                )
            ]
        return [Option(kept, kept.text, kept.standing) for kept in row.replies]

    picker = Picker(
        f"Reply to {row.label}", "Your words", find, classes="-wide", empty=row.question or row.line
    )
    choice = await app.push_screen_wait(picker)
    if choice and app.demo:
        raise CockpitError("In the demo nothing runs. This would send your words to the thread as a prompt.")
    if isinstance(choice, str):
        replied: replying.Replied | None = await replying.reply(launcher_for(app), row.owner, choice, _HERE)
    else:
        replied = await _tend(app, choice) if choice else None
    if replied:
        app.report(f"{row.label}: {replied.message}", ok=replied.state != "undelivered")
