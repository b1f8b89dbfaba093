"""Everything a key can do, declared once. The key bar, Ask box, palette, help and docs derive from this."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from cockpit.core.board.records import BoardRow

Why = Callable[[BoardRow], str | None]


def _any_row(_: BoardRow) -> str | None:
    return None


def _session(row: BoardRow) -> str | None:
    return None if row.session else "This thread belongs to no session yet. File it first."


def _sound_session(row: BoardRow) -> str | None:
    if row.session and row.session.unreadable:
        return f"{row.session.path.name}: {row.session.problems[0].message}"
    return _session(row)


def _transcript(row: BoardRow) -> str | None:
    if row.expired:
        return f"The transcript of {row.label} has expired. Resume it fresh from its bank log."
    unstarted = f"{row.label} has not been started yet. Press Enter to start its first thread."
    return _sound_session(row) or (None if row.thread else unstarted)


def _unfiled(row: BoardRow) -> str | None:
    return f"This is session {row.id} already. Select an unfiled thread." if row.session else None


class Action(Struct, frozen=True):
    id: str
    key: str
    label: str
    help: str
    group: str
    why_not: Why | None = None
    """Set for actions on a row: why it cannot be done to that row."""
    page: str = ""
    """The one page on which its key works; empty for all."""


class ScreenPart(Struct, frozen=True):
    """One part of one of the six screens. `tui/pages/ID.py` draws it, and the action ID opens it."""

    screen: str
    id: str
    key: str
    name: str
    help: str


_RUN, _KEEP, _FIND, _PAGE, _APP = "Run sessions", "Keep sessions", "Look around", "Screens", "App"
_PARTS = (
    ScreenPart("Sessions", "sessions", "s", "Sessions", "who needs you, and what is unbanked"),
    ScreenPart("Brief", "brief", "d", "Brief", "what to do today"),
    ScreenPart("Triage", "triage", "t", "Items", "pending items and their decision cards"),
    ScreenPart("Triage", "jobs", "J", "Jobs", "scheduled jobs and their drafts"),
    ScreenPart("Memory", "memory", "M", "Notes", "search and read what is remembered"),
    ScreenPart("Memory", "profile", "P", "Preferences", "how you like to be worked with"),
    ScreenPart("Usage", "usage", "U", "Tokens", "tokens by day and session, and rate limits"),
    ScreenPart("Usage", "fanout", "F", "Fan-out", "subagents started, by day and hour"),
    ScreenPart("History", "timeline", "L", "Timeline", "skill runs, banks, compactions and checkpoints"),
    ScreenPart("History", "banks", "B", "Banks", "the bank log of all sessions"),
    ScreenPart("History", "retro", "V", "Week", "the week against the one before, and health"),
    ScreenPart("History", "audit", "Z", "Audit", "habits worth changing, and what to make of them"),
    ScreenPart("History", "evals", "%", "Evals", "how well your instructions score"),
)
PAGES = {part.id: part for part in _PARTS}
SCREENS = {part.screen: [other for other in _PARTS if other.screen == part.screen] for part in _PARTS}
CARDS = "packet"
"""The decision card in Triage. While it has the focus, its keys come before those of the list."""


def _opening(part: ScreenPart) -> Action:
    label = part.screen if part is SCREENS[part.screen][0] else part.name
    return Action(part.id, part.key, label.lower(), f"{part.screen}: {part.help}", _PAGE)


def place_name(page: str) -> str:
    if page == CARDS:
        return "a decision card"
    part = PAGES[page]
    return f"{part.screen} › {part.name}" if SCREENS[part.screen][1:] else part.screen


def _on_page(page: str, *actions: tuple[str, str, str, str], prefix: str = "") -> list[Action]:
    return [
        Action(f"{prefix or page}-{name}", key, label, text, f"On {place_name(page)}", page=page)
        for name, key, label, text in actions
    ]


ACTIONS = (
    Action("go", "enter", "go", "Go to its terminal, or resume it if it is closed", _RUN, _any_row),
    Action("resume", "r", "resume", "Resume in a fresh thread", _RUN, _sound_session),
    Action("original", "o", "original", "Reopen the original thread", _RUN, _transcript),
    Action(
        "switch", "", "switch agent", "Resume in the other agent: Codex, or Claude Code", _RUN, _sound_session
    ),
    Action("bank", "b", "bank", "Bank from a fork, leaving the thread alone", _RUN, _transcript),
    Action("wrap-up", "w", "wrap up", "Bank and write the day's digest", _RUN, _transcript),
    Action("cycle", "c", "cycle", "Bank, then open a fresh thread", _RUN, _transcript),
    Action("compact", "C", "compact", "Bank, then hand you /compact for the same thread", _RUN, _transcript),
    Action("restore", "R", "restore", "Bring back the sessions that were open", _RUN),
    Action("end-of-day", "W", "end of day", "Wrap up today's sessions in turn", _RUN),
    Action("copy", "y", "copy", "Copy the command that resumes it", _RUN, _any_row),
    Action("file", "f", "file", "File an unfiled thread under a session, or a new one", _KEEP, _unfiled),
    Action("new", "N", "new", "Make a session", _KEEP),
    Action("worktree", "ctrl+t", "new in a worktree", "Make a session with a git worktree of its own", _KEEP),
    Action("gather", "", "gather", "Bring over the bank entries that were left in worktrees", _KEEP),
    Action("successor", "", "successor", "Make a session that inherits from this one", _KEEP, _sound_session),
    Action("edit", "e", "edit", "Open the file in your editor", _KEEP),
    Action("rename", "f2", "rename", "Rename the session", _KEEP, _sound_session),
    Action("end", "E", "end", "End the session", _KEEP, _sound_session),
    Action("reopen", "O", "reopen", "Reopen an ended session", _KEEP, _sound_session),
    Action(
        "archive", "A", "archive", "End it and move its file to the archive folder", _KEEP, _sound_session
    ),
    Action("snooze", "z", "snooze", "Silence its alerts for a while, or wake it", _KEEP, _any_row),
    Action("route", ">", "route", "Rank the sessions for a task, and hand it to one", _KEEP),
    Action("add", "ctrl+n", "add item", "Add a pending item, or a bank's open loop", _KEEP),
    Action("remember", "ctrl+r", "remember", "Keep a note, and choose who will see it", _KEEP),
    Action("case", "ctrl+e", "make a case", "Turn an exchange into an eval case", _KEEP, _transcript),
    Action("allow", "+", "allow", "Allow it another budget of subagents today", _KEEP, _session),
    Action("next", "n", "next", "Select the next that waits for you, oldest first", _FIND),
    Action("view", "v", "view", "Read the detail on the whole screen", _FIND, _any_row),
    Action("source", "", "source", "Show the file at the selected line", _FIND),
    Action("diff", "D", "unbanked", "Show what happened since the last bank", _FIND, _session),
    Action("changes", "ctrl+d", "changes", "Read what it changed, and comment on lines", _FIND, _session),
    Action("git", "ctrl+g", "git tool", "Open your git tool where it works", _FIND, _any_row),
    Action("evidence", "i", "evidence", "Say what the row rests on", _FIND, _any_row),
    Action("recall", "ctrl+f", "recall", "Search notes, bank entries and conversations", _FIND),
    Action("filter", "/", "filter", "Filter the list", _FIND),
    Action("ended", ".", "ended", "Show or hide ended sessions", _FIND),
    *map(_opening, _PARTS),
    Action(CARDS, "p", "decision cards", "Triage: the decision card that matters most", _PAGE),
    Action("supervisor", "S", "findings", "Brief: the supervisor's findings and suggestions", _PAGE),
    Action("ask", "Q", "ask a model", "Put a question to a model, which spends tokens", _APP),
    Action("dock", "ctrl+j", "Ask", "Ask: type a command or a question (also on :)", _APP),
    Action("palette", "ctrl+p", "palette", "Search all actions", _APP),
    Action("workspaces", "ctrl+w", "workspaces", "Choose the projects that share one board", _APP),
    Action("theme", "T", "theme", "Switch between dark and light", _APP),
    Action("help", "?", "help", "List the keys", _APP),
    Action("quit", "q", "quit", "Quit; running threads carry on", _APP),
    *_on_page(
        "sessions",
        ("allow", "a", "allow", "Allow its request, approve its plan, or answer its question"),
        ("always", "Y", "allow such calls", "Allow such calls for the rest of that thread"),
        ("deny", "x", "deny", "Deny its request"),
        ("explain", "X", "deny and say why", "Deny its request, or send its plan back, with your words"),
        ("reply", "m", "reply", "Send it your own words, or change the replies that wait"),
    ),
    *_on_page(
        "triage",
        ("close", "x", "close", "Mark the item, or all marked items, as done"),
        ("keep", "K", "keep", "Keep it, which starts its clock again"),
        ("escalate", "!", "keep or kill?", "Give it a decision card that asks: keep it or kill it?"),
        ("defer", "z", "defer", "Hide it until a day"),
        ("assign", "a", "assign", "Give it to a session"),
        ("mark", "space", "mark", "Mark it for a bulk decision"),
        ("all", "*", "mark all", "Mark everything listed"),
        ("undo", "u", "undo", "Take back the last decision"),
        ("inbox", "I", "inbox", "Review the decisions that dashboards sent"),
    ),
    *_on_page(
        CARDS,
        ("choose", "space", "choose", "Select a choice, confirm it, or clear it"),
        ("note", "a", "note", "Add a note to the answer"),
        ("send", "r", "answer and resume", "Confirm the choice and go to its session"),
    ),
    *_on_page(
        "memory",
        ("back", "backspace", "back", "Go back along the links you followed"),
        ("thread", "", "thread", "Go to the thread in which this was said, or reopen it"),
        ("accept", "a", "accept", "Accept the always-on size as the baseline"),
    ),
    *_on_page(
        "timeline",
        ("session", "#", "session", "Show one session"),
        ("branch", "@", "branch", "Show one branch"),
        ("skill", "=", "skill", "Show one skill, or one kind of entry"),
    ),
    *_on_page(
        "retro",
        ("earlier", "left", "earlier", "The week before"),
        ("later", "right", "later", "The week after"),
        ("health", "H", "check health", "Run the health checks"),
        ("copy", "y", "copy", "Copy the week as markdown"),
    ),
    *_on_page(
        "brief",
        ("follow", "a", "follow advice", "Do what the finding recommends"),
        ("dismiss", "x", "dismiss", "Stop showing the finding"),
        prefix="supervisor",
    ),
    *_on_page(
        "profile",
        ("try", "=", "try a prompt", "Show what a prompt would bring up"),
        ("mute", "m", "mute", "Stop delivering the preference, or deliver it again"),
        ("pin", "*", "pin", "Deliver it whatever the prompt, or stop that"),
        ("edit", "e", "edit", "Reword it"),
        ("delete", "x", "delete", "Delete it; it is not learned again"),
        ("new", "N", "new", "Add a preference for every thread"),
        ("accept", "a", "accept", "Do what the review case suggests"),
        ("keep", "K", "keep", "Dismiss the case, and keep the preference as it is"),
        ("undo", "u", "undo", "Reverse your last change, or the one selected in the history"),
    ),
    *_on_page(
        "audit",
        ("fix", "a", "draft a fix", "Draft a skill, a script or a pitfall from the finding"),
        ("dismiss", "x", "dismiss", "Stop showing the finding"),
        ("review", "=", "review", "Have a model write a review of the findings"),
    ),
    *_on_page(
        "evals",
        ("run", "a", "run", "Score the instructions on their cases"),
        ("compare", "=", "compare", "Compare them with the last commit's"),
        ("improve", "*", "improve", "Look for a better version, on a copy"),
        ("apply", "u", "apply or undo", "Put the edit that won into its file, or take it back"),
    ),
    *_on_page("jobs", ("run", "a", "run now", "Run the job now")),
)
BY_ID = {action.id: action for action in ACTIONS}
FIXED_KEYS = (
    ("32, 38b", "Select a session by its number"),
    ("↑ ↓ j k", "Move; also g, G, Page Up, Page Down and the wheel"),
    ("← → h l", "Change the detail's tab, or the week"),
    ("[ ]", "Change the screen"),
    ("tab", "Change the pane"),
    ("esc", "Back out"),
)
_RESERVED = {*"0123456789jkhlgG:[]", "up", "down", "left", "right", "escape", "tab"}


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
