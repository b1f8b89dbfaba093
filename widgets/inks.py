"""The style of each role that a span can have, taken from the theme.

Component classes would put this in the stylesheet, but resolving them for each pane slows start-up.
"""

from collections.abc import Mapping

from rich.style import Style
from textual.color import Color

# The theme's colour, its strength against the background, and any emphasis.
_ROLES = {
    "": ("foreground", 1.0, ""),
    "dim": ("foreground", 0.68, ""),
    "faint": ("foreground", 0.28, ""),
    "bold": ("foreground", 1.0, "bold"),
    "heading": ("foreground", 0.68, "bold"),
    "italic": ("foreground", 1.0, "italic"),
    "struck": ("foreground", 0.68, "strike"),
    "found": ("warning", 1.0, "bold reverse"),
    "removed": ("error", 1.0, ""),
    "accent": ("primary", 1.0, ""),
    "key": ("primary", 1.0, "bold"),
    "tab": ("primary", 1.0, "bold underline"),
    "info": ("secondary", 1.0, ""),
    "ok": ("success", 1.0, ""),
    "warn": ("warning", 1.0, ""),
    "alarm": ("error", 1.0, "bold"),
}
_CURSOR = 0.16


def ink(theme: Mapping[str, str], background: Color, role: str, selected: bool) -> Style:
    name, strength, emphasis = _ROLES[role]
    colour, style = Color.parse(theme[name]), Style.parse(emphasis or "none") + Style(bold=selected or None)
    if background.ansi is not None or colour.ansi is not None:
        # The terminal's own colours cannot be mixed.
        return style + Style(color=colour.rich_color, dim=strength < 1, reverse=selected)
    paper = background.blend(Color.parse(theme["primary"]), _CURSOR) if selected else background
    return style + Style(color=background.blend(colour, strength).rich_color, bgcolor=paper.rich_color)
