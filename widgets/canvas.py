"""The base of every pane: it draws only the visible lines, and repaints only those that changed."""

from collections.abc import Callable

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from cockpit.widgets.inks import ink
from cockpit.widgets.messages import Failed, Linked
from cockpit.widgets.spans import Line, Span, cell, one_line
from cockpit.widgets.textual_private import SurvivesErrors

CURSOR = Span("", "cursor")
"""As a line's first span, this marks the line as the selected one."""


class Canvas(SurvivesErrors, Widget):
    ALLOW_SELECT = False

    def __init__(self, title: str = "", *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._lines: list[Line] = []
        self._drawn_at = Size()
        self._inks: dict[tuple[str, bool], Style] = {}
        self._strips: dict[tuple[int, tuple[Span, ...]], Strip] = {}
        """Scrolling moves lines without changing them."""
        self._captions = ("", "")
        self.caption(title)

    def lines(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def _visible_lines(self, size: Size) -> list[Line]:
        try:
            return self.lines(size.width, size.height)[: size.height]
        except Exception as error:
            self.app.post_message(Failed(error))
            return [[Span(" This could not be drawn.", "alarm")]]

    def caption(self, title: str, footer: str = "") -> None:
        if (title, footer) != self._captions:
            self._captions = title, footer
            self.border_title = Content(one_line(title)) if title else None
            self.border_subtitle = Content(one_line(footer)) if footer else None

    @property
    def text(self) -> str:
        """What the pane shows, without its styles."""
        return "\n".join("".join(one_line(span.text) for span in line).rstrip() for line in self._lines)

    def redraw(self) -> None:
        size, old = self.size, self._lines
        self._lines = self._visible_lines(size) if size.area else []
        resized, self._drawn_at = size != self._drawn_at, size
        changed = [y for y in range(size.height) if old[y : y + 1] != self._lines[y : y + 1]]
        if resized or changed:
            self.refresh(*(() if resized else (Region(0, y, size.width, 1) for y in changed)))

    def on_resize(self) -> None:
        self.redraw()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._inks.clear()
        self._strips.clear()

    def _ink(self, role: str, selected: bool) -> Style:
        if (role, selected) not in self._inks:
            self._inks[role, selected] = ink(
                self.app.theme_variables, self.background_colors[1], role, selected
            )
        return self._inks[role, selected]

    def render_lines(self, crop: Region) -> list[Strip]:
        if (size := self.size) != self._drawn_at:
            self._lines, self._drawn_at = self._visible_lines(size), size
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        size = self._drawn_at
        key = size.width, tuple(self._lines[y] if y < len(self._lines) else ())
        strip = self._strips.pop(key) if key in self._strips else self._strip(*key)
        self._strips[key] = strip
        if len(self._strips) > 2 * size.height:
            del self._strips[next(iter(self._strips))]
        return strip

    def _strip(self, width: int, line: Line) -> Strip:
        selected = bool(line) and line[0] is CURSOR
        segments, room = [], width
        for span in line:
            text = one_line(span.text)
            if text and room:
                text = text if cell_len(text) <= room else cell(text.rstrip(), room).text
                segments.append(Segment(text, self._ink(span.role, selected)))
                room -= cell_len(text)
        return Strip([*segments, Segment(" " * room, self._ink("", selected))], width)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y < len(self._lines):
            left = offset.x
            for span in self._lines[offset.y]:
                left -= cell_len(one_line(span.text))
                if left < 0:
                    if span.link:
                        self.post_message(Linked(span.link))
                    return


class Drawing(Canvas):
    """A pane with no state of its own: a bar or a chart."""

    def __init__(
        self,
        draw: Callable[[int, int], list[Line]],
        title: str = "",
        *,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(title, id=id, classes=classes)
        self._draw = draw

    def lines(self, width: int, height: int) -> list[Line]:
        return self._draw(width, height)
