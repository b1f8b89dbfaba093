"""The Ask box, the palette and help: three ways into the same list of actions."""

from functools import partial

from textual.app import ComposeResult

from cockpit.core.board.records import BoardRow
from cockpit.core.board.wording import state_words
from cockpit.features.catalog import ACTIONS
from cockpit.tui.actions import question
from cockpit.tui.command_box import Offer, matching_rows, offers
from cockpit.tui.host import Host
from cockpit.tui.views.bars import key_names
from cockpit.tui.views.notices import help_text
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.dialog import key_name
from cockpit.widgets.dialogs import Notice, Option, Picker
from cockpit.widgets.spans import Line, Span


class AskBox(Picker[Offer]):
    def __init__(self, app: Host) -> None:
        def find(typed: str) -> list[Option[Offer]]:
            found = offers(app.whole, typed, app.page.row)
            options = [Option(one, one.text, one.reason, one.command, one.complete) for one in found]
            return question.with_question(app, typed, options)

        examples = "resume 32, bank store, wrap-up 25" if app.size.width >= 60 else "bank store"
        hint = f"{examples}, or a question…"
        super().__init__("Ask", hint, find, [("tab", "complete")], "-dock -wide")
        self._reports: list[Line] = [
            [Span(" ✓ " if ok else " ✗ ", "ok" if ok else "alarm"), Span(text, "dim")]
            for ok, text in app.reports
        ]

    def body(self) -> ComposeResult:
        reports = Drawing(lambda *_: self._reports)
        reports.styles.height = len(self._reports)
        yield reports
        yield from super().body()


async def dock(app: Host) -> None:
    offer = await app.push_screen_wait(AskBox(app))
    if offer and offer.action.id == "ask":
        await question.ask_from_dock(app, offer)
    elif offer:
        app.perform(offer.action.id, offer.row)


async def palette(app: Host) -> None:
    selected, places = app.page.row, app.page.places
    keys = {action.id: key_name(key) for key, action in app.page.keyed.items()}

    def find(typed: str) -> list[Option[str | BoardRow]]:
        options: list[Option[str | BoardRow]] = []
        for action in sorted(ACTIONS, key=lambda action: not action.label.startswith(typed.lower().strip())):
            text = f"{action.id} {action.label} {action.help}".lower()
            if action.page in places and all(word in text for word in typed.lower().split()):
                why_not = action.why_not(selected) if action.why_not and selected else None
                name = f"{keys.get(action.id, ''):<7}{action.label}"
                options.append(Option(action.id, name, why_not or action.help))
        rows = matching_rows(app.whole, typed) if typed.strip() else []
        return options + [Option(row, row.label, state_words(row)[1]) for row in rows]

    title = f"Actions on {selected.label}" if selected else "Actions"
    choice = await app.push_screen_wait(Picker(title, "An action or a session", find, classes="-wide"))
    if isinstance(choice, BoardRow):
        if choice.workspace == app.name:
            app.page.pick(choice)
        else:
            await app.turn_to("sessions")
            app.home.pick(choice)
    elif choice:
        app.page.act(choice)


async def show_help(app: Host) -> None:
    write = partial(help_text, app.page.keyed, app.page.labels(), key_names(app.keys)["palette"])
    await app.push_screen_wait(Notice("Keys", write, wide=True))


async def toggle_theme(app: Host) -> None:
    app.toggle_theme()


async def leave(app: Host) -> None:
    app.exit()
