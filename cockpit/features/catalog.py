"""Every feature's screen parts and actions in one place, for the key bar, Ask box, palette, help and docs."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from cockpit.features.record import (
    APP,
    CARDS,
    KEEP,
    LOOK,
    OPEN,
    RUN,
    STANDING_TAB,
    Action,
    ScreenPart,
    on_app,
)
from cockpit.features.registry import FEATURES

SCREENS = {
    screen: [part for feature in FEATURES for part in feature.parts if part.screen == screen]
    for screen in ("Sessions", "Brief", "Triage", "Memory", "Usage", "History")
}
PAGES = {part.id: part for parts in SCREENS.values() for part in parts}


def place_name(page: str) -> str:
    """The name of a page, or of a place on one, as the help gives it."""
    if page == CARDS:
        return "a decision card"
    if page == STANDING_TAB:
        return "the Standing tab"
    part = PAGES[page]
    return f"{part.screen} › {part.name}" if len(SCREENS[part.screen]) > 1 else part.screen


def _opening(part: ScreenPart[Any]) -> Action:
    """The action that opens a screen part."""
    label = part.screen if part is SCREENS[part.screen][0] else part.name
    text = f"{part.screen}: {part.help}"
    return on_app(part.id, part.key, label.lower(), text, OPEN, lambda app: app.open_part(part.id, part.id))


def _all_actions() -> list[Action]:
    """The actions in the order of the help: first those that work everywhere, then each page's."""
    declared = [*map(_opening, PAGES.values()), *(one for feature in FEATURES for one in feature.actions)]
    everywhere = [one for group in (RUN, KEEP, LOOK, OPEN, APP) for one in declared if one.group == group]
    return everywhere + [one._replace(group=f"On {place_name(one.page)}") for one in declared if one.page]


ACTIONS = _all_actions()
BY_ID = {action.id: action for action in ACTIONS}
EVERYWHERE = frozenset(
    {
        *("go", "resume", "bank", "cycle", "wrap-up", "restore", "end-of-day"),
        *("new", "add", "remember", "edit", "next", "filter", "recall"),
        *("sessions", "brief", "triage", "memory", "usage", "timeline", "packet", "supervisor"),
        *("dock", "palette", "ask", "help", "quit", "workspaces", "only"),
    }
)
"""These actions have the global keys, of which there are at most 30. Any other key works on one screen."""
FIXED_KEYS = (
    ("32, 38b", "Select a session by its number"),
    ("↑ ↓ j k", "Move; also g, G, Page Up, Page Down and the wheel"),
    ("← → h l", "Change the tab, or the week"),
    ("[ ]", "Change the screen"),
    ("tab", "Change the pane"),
    ("esc", "Back out"),
)
_RESERVED = {*"0123456789jkhlgG:[]", "up", "down", "left", "right", "escape", "tab"}


def key_screen(action: Action) -> str:
    """This names the one screen on which an action's usual key works, or is "" if it works on all."""
    if action.id in EVERYWHERE or action.page:
        return ""
    return PAGES[action.id].screen if action.id in PAGES else "Sessions"


def keyed_actions(
    places: Sequence[str], keys: Mapping[str, str], rebound: Container[str]
) -> dict[str, Action]:
    """This says what each key does on a page. A key that the user chose works on every screen."""
    screens = ("", PAGES[places[1]].screen)
    here = [
        one for one in ACTIONS if one.page in places and (key_screen(one) in screens or one.id in rebound)
    ]
    return {keys[one.id]: one for one in sorted(here, key=lambda one: places.index(one.page)) if keys[one.id]}


def keymap(overrides: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """Each action's key after the user's remapping, and what was wrong with that remapping."""
    keys = {action.id: action.key for action in ACTIONS}
    chosen: dict[str, str] = {}
    faults = []
    for name, key in overrides.items():
        if name not in keys:
            faults.append(f"keys.{name} is not an action")
        elif key in _RESERVED or (key and key in chosen.values()):
            faults.append(f"keys.{name}: {key} is taken")
        else:
            chosen[name] = key
    return {name: "" if key in chosen.values() else key for name, key in keys.items()} | chosen, faults
