"""The Preferences page shows the preferences, how well they work, and what each session was told."""

import asyncio
from collections.abc import Callable, Hashable, Iterable

from textual.app import ComposeResult

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import shorten
from cockpit.core.board.records import BoardRow
from cockpit.core.sessions.survey import Survey
from cockpit.features.calibration import selfmod, verbs
from cockpit.features.calibration.overview import Profile
from cockpit.features.calibration.records import DoubtfulCase, Preference, ProfileChange
from cockpit.tui.actions.try_prompt import try_a_prompt
from cockpit.tui.host import Source
from cockpit.tui.pages.listing import ListPage
from cockpit.tui.pages.report import ReportPage
from cockpit.tui.views import profile as views
from cockpit.tui.views.profile import VIEWS, PreferenceLine
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.dialogs import Ask
from cockpit.widgets.messages import Linked
from cockpit.widgets.spans import Line

_EMPTY = {
    "All": "Nothing is known yet of how you like to work. {new} adds a preference.\n\n"
    "`cockpit calibration import-claude-md` takes them from your CLAUDE.md, and `cockpit calibration cron` "
    "has a model learn them from your threads.",
    "Effectiveness": "No preference has been delivered yet.",
    "Review": "No case waits for you.",
    "Delivered": "Nothing was delivered to this session. Type another's number.",
    "History": "Nothing has changed yet.",
}


class ProfilePage(ReportPage[Profile], ListPage[PreferenceLine]):
    NAME = "profile"

    def __init__(self) -> None:
        super().__init__()
        self.view = VIEWS[0]
        self._top = Drawing(self._draw_top)

    def body(self) -> ComposeResult:
        yield self._top
        yield from super().body()

    def on_resize(self) -> None:
        self._top.styles.height = 5 if self.size.height >= 30 and self.size.width >= 78 else 3

    def on_mount(self) -> None:
        # The board does not change when the store does.
        self.set_interval(5, lambda: self.read_again() if self.is_current else None)

    def hints(self) -> tuple[str, ...]:
        if not self.list.items:
            return "profile-new", "profile-undo", "sessions"
        own = {"Review": ("accept", "keep", "edit"), "History": ("undo",)}.get(self.view)
        names = (*(own or ("mute", "pin", "edit", "delete", "undo")), "try")
        return (*(f"profile-{name}" for name in names), "filter", "sessions")

    def read(self, survey: Survey) -> Profile:
        return Profile.read(survey.workspace)

    def _draw_top(self, width: int, height: int) -> list[Line]:
        if self.data is None:
            return []
        bar = views.view_bar(VIEWS.index(self.view), self.data.summary.to_review, width)
        return [*views.cards(self.data, width, height - 1), bar]

    def key(self, entry: PreferenceLine) -> Hashable:
        return entry.key

    def line(self, entry: PreferenceLine, width: int) -> Line:
        if entry.row and not entry.of:
            return (views.profile_line if self.view == "All" else views.effect_line)(entry.row, width)
        return views.entry_line(entry, self.board.now, width)

    def _is_shown(self, row: Preference | None) -> bool:
        return self.matches(row.content, row.keywords, row.state) if row else self.matches()

    def draw(self) -> None:
        entries = views.entries(self.data, self.view, self.cockpit.home.row) if self.data else []
        shown = [entry for entry in entries if self._is_shown(entry.row)]
        empty = self.empty_text(_EMPTY[self.view].format(new=self.cockpit.keys["profile-new"]))
        session = self.cockpit.home.row
        title = f"Delivered to {session.label}" if self.view == "Delivered" and session else self.view
        self.fill(shown, f"{'Preferences' if title == 'All' else title} · {len(shown)}", empty)
        self._top.redraw()

    @property
    def source(self) -> Source | None:
        place = self.list.item and self.list.item.row and self.list.item.row.place
        return Source(*place) if place else None

    def heading(self, entry: PreferenceLine) -> str:
        return f"Preference {entry.row.id}" if entry.row else ""

    def describe(self, entry: PreferenceLine, width: int) -> Iterable[Line]:
        origin = views.origin(entry.row, self.board) if entry.row else ""
        return views.evidence(self.data, entry, origin, self.cockpit.keys, width) if self.data else ()

    def _turn(self, index: int) -> None:
        self.view = VIEWS[index % len(VIEWS)]
        self.list.show([], rewind=True)
        self.draw()
        self.redraw_keys()

    def take_key(self, key: str) -> bool:
        if key not in ("left", "right", "h", "l"):
            return super().take_key(key)
        self._turn(VIEWS.index(self.view) + (1 if key in ("right", "l") else -1))
        return True

    def on_linked(self, event: Linked) -> None:
        if event.link.startswith("view:"):
            self._turn(int(event.link[5:]))

    @property
    def row(self) -> BoardRow | None:
        return self.cockpit.home.row if self.view == "Delivered" else None

    def pick(self, row: BoardRow) -> None:
        self.cockpit.home.pick(row)
        self._turn(VIEWS.index("Delivered"))

    def open(self) -> None:
        if self.source:
            super().open()
        else:
            self.set_focus(self.detail)

    def _selected(self) -> Preference:
        if not (self.list.item and self.list.item.row):
            raise CockpitError("No preference is selected.")
        return self.list.item.row

    async def _change(self, work: Callable[[], str]) -> None:
        """`work` returns what to tell the user."""

        def run() -> tuple[str, Profile]:
            return work(), Profile.read(self.cockpit.workspace)

        told, self.reading.value = await asyncio.to_thread(run)
        self.cockpit.report(told)
        self.draw()

    async def _change_selected(self, verb: Callable[[int], Preference], done: str) -> None:
        number, undo = self._selected().id, self.cockpit.keys["profile-undo"]
        await self._change(lambda: f"{done} “{shorten(verb(number).content, 40)}”. {undo} undoes it.")

    async def do_mute(self) -> None:
        if self._selected().state == "live":
            await self._change_selected(verbs.mute, "Muted")
        else:
            await self._change_selected(verbs.unmute, "Unmuted")

    async def do_pin(self) -> None:
        if self._selected().pinned:
            await self._change_selected(verbs.unpin, "Unpinned")
        else:
            await self._change_selected(verbs.pin, "Pinned")

    async def do_delete(self) -> None:
        await self._change_selected(verbs.delete, "Deleted")

    async def do_edit(self) -> None:
        row, workspace = self._selected(), self.cockpit.workspace
        if text := await self.app.push_screen_wait(Ask(f"Preference {row.id}", row.content)):
            await self._change(lambda: f"Preference {verbs.reword(workspace, row.id, text).id} is reworded.")

    async def do_new(self) -> None:
        question = Ask("A preference for every thread, in every project", hint="Keep answers short.")
        if text := await self.app.push_screen_wait(question):
            await self._change(lambda: f"Stored preference {verbs.add(self.cockpit.workspace, text).id}.")

    def _case(self) -> DoubtfulCase:
        if not (self.list.item and isinstance(self.list.item.of, DoubtfulCase)):
            raise CockpitError("That answers a case of the Review view.")
        return self.list.item.of

    async def do_accept(self) -> None:
        case = self._case()
        if case.kind != selfmod.PROMOTION and case.other is None:
            await self.do_edit()
            return
        await self._change(
            lambda: f"Accepted the case of preference {verbs.resolve(case.id, accept=True).id}."
        )

    async def do_keep(self) -> None:
        case = self._case()
        await self._change(lambda: f"Preference {verbs.resolve(case.id, accept=False).id} stays as it is.")

    async def do_undo(self) -> None:
        chosen = self.list.item.of if self.list.item else None
        number = chosen.id if isinstance(chosen, ProfileChange) else None
        await self._change(lambda: f"Undid: {verbs.undo(number)[-1].action}.")

    async def do_try(self) -> None:
        if number := await try_a_prompt(self.cockpit):
            self._turn(0)
            self.list.select(("Preference", number))
