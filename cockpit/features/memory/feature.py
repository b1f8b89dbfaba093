"""The memory feature keeps notes, and searches all that is remembered."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import KEEP, LOOK, CommandPlace, Feature, ScreenPart, on_app

if TYPE_CHECKING:
    from cockpit.features.memory import findings
    from cockpit.features.memory.recall import engine
    from cockpit.tui.actions import notes, recall
    from cockpit.tui.pages import memory as memory_page
else:
    findings = imported_later("cockpit.features.memory.findings")
    engine = imported_later("cockpit.features.memory.recall.engine")
    memory_page = imported_later("cockpit.tui.pages.memory")
    notes = imported_later("cockpit.tui.actions.notes")
    recall = imported_later("cockpit.tui.actions.recall")

MEMORY = ScreenPart(
    "Memory", "memory", "M", "Notes", "search and read what is remembered", lambda: memory_page.MemoryPage()
)

FEATURE = Feature(
    commands=[
        CommandPlace("recall", "Look", "cockpit.cli.recall"),
        CommandPlace("memory", "Memory", "cockpit.cli.memory"),
        CommandPlace("tool-map", "Memory", "cockpit.cli.tool_map"),
    ],
    parts=[MEMORY],
    actions=[
        on_app(
            "remember",
            "ctrl+r",
            "remember",
            "Keep a note, and choose who will see it",
            KEEP,
            lambda app: notes.remember(app),
        ),
        on_app(
            "recall",
            "ctrl+f",
            "recall",
            "Search notes, bank entries and conversations",
            LOOK,
            lambda app: recall.recall(app),
        ),
        MEMORY.action(
            "memory-back",
            "backspace",
            "back",
            "Go back along the links you followed",
            lambda page: page.do_back(),
        ),
        MEMORY.action(
            "memory-thread",
            "",
            "thread",
            "Go to the thread in which this was said, or reopen it",
            lambda page: page.do_thread(),
        ),
        MEMORY.action(
            "memory-accept",
            "a",
            "accept",
            "Accept the always-on size as the baseline",
            lambda page: page.do_accept(),
        ),
    ],
    findings=lambda survey, everything: findings.findings(survey, everything),
    forget=lambda workspace, thread: engine.forget_insights(workspace, thread),
)
