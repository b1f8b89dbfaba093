"""The board and the loop around it. Unlike the other features, this one cannot be taken away."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.core.actions import needs
from cockpit.features.record import (
    APP,
    CARDS,
    KEEP,
    LOOK,
    OPEN,
    RUN,
    CommandPlace,
    Feature,
    ScreenPart,
    on_app,
    on_row,
)

if TYPE_CHECKING:
    from cockpit.tui.actions import inspect, launch, lifecycle, menus, notes, workspaces
    from cockpit.tui.pages import banks as banks_page
    from cockpit.tui.pages import home as home_page
    from cockpit.tui.pages import timeline as timeline_page
    from cockpit.tui.pages import triage as triage_page
else:
    banks_page = imported_later("cockpit.tui.pages.banks")
    home_page = imported_later("cockpit.tui.pages.home")
    inspect = imported_later("cockpit.tui.actions.inspect")
    launch = imported_later("cockpit.tui.actions.launch")
    lifecycle = imported_later("cockpit.tui.actions.lifecycle")
    menus = imported_later("cockpit.tui.actions.menus")
    notes = imported_later("cockpit.tui.actions.notes")
    timeline_page = imported_later("cockpit.tui.pages.timeline")
    triage_page = imported_later("cockpit.tui.pages.triage")
    workspaces = imported_later("cockpit.tui.actions.workspaces")

SESSIONS = ScreenPart(
    "Sessions", "sessions", "s", "Sessions", "who needs you, and what is unbanked", lambda: home_page.Home()
)
TRIAGE = ScreenPart(
    "Triage",
    "triage",
    "t",
    "Items",
    "pending items and their decision cards",
    lambda: triage_page.TriagePage(),
)
TIMELINE = ScreenPart(
    "History",
    "timeline",
    "L",
    "Timeline",
    "skill runs, banks, compactions and checkpoints",
    lambda: timeline_page.TimelinePage(),
)
BANKS = ScreenPart(
    "History", "banks", "B", "Banks", "the bank log of all sessions", lambda: banks_page.BanksPage()
)

FEATURE = Feature(
    commands=[
        CommandPlace("status", "Look", "cockpit.cli.reports"),
        CommandPlace("triage", "Look", "cockpit.cli.triage"),
        CommandPlace("requests", "Answer", "cockpit.cli.requests"),
        CommandPlace("answer", "Answer", "cockpit.cli.requests"),
        CommandPlace("reply", "Answer", "cockpit.cli.requests"),
        CommandPlace("new", "Work", "cockpit.cli.lifecycle"),
        CommandPlace("resume", "Work", "cockpit.cli.launch"),
        CommandPlace("launch", "Work", "cockpit.cli.launch"),
        CommandPlace("cycle", "Work", "cockpit.cli.launch"),
        CommandPlace("restore", "Sessions", "cockpit.cli.launch"),
        CommandPlace("adopt", "Sessions", "cockpit.cli.lifecycle"),
        CommandPlace("rename", "Sessions", "cockpit.cli.lifecycle"),
        CommandPlace("end", "Sessions", "cockpit.cli.lifecycle"),
        CommandPlace("reopen", "Sessions", "cockpit.cli.lifecycle"),
        CommandPlace("archive", "Sessions", "cockpit.cli.lifecycle"),
        CommandPlace("timeline", "Reports", "cockpit.cli.timeline"),
        CommandPlace("thread", "Reports", "cockpit.cli.threads"),
        CommandPlace("board", "Reports", "cockpit.cli.reports"),
        CommandPlace("learnings", "Memory", "cockpit.cli.learnings"),
        CommandPlace("forget", "Memory", "cockpit.cli.threads"),
        CommandPlace("checkpoint", "Memory", "cockpit.cli.checkpoints"),
        CommandPlace("workspaces", "Settings", "cockpit.cli.workspaces"),
        CommandPlace("web", "Other screens and programs", "cockpit.cli.web"),
        CommandPlace("inbox", "Other screens and programs", "cockpit.cli.other_programs"),
        CommandPlace("mcp", "Other screens and programs", "cockpit.cli.other_programs"),
        CommandPlace("bank", "Called by skills", "cockpit.cli.bank"),
        CommandPlace("bank-diff", "Called by skills", "cockpit.cli.bank"),
        CommandPlace("wrap-up", "Called by skills", "cockpit.cli.bank"),
        CommandPlace("commit", "Called by skills", "cockpit.cli.bank"),
    ],
    parts=[SESSIONS, TRIAGE, TIMELINE, BANKS],
    actions=[
        on_row(
            "go",
            "enter",
            "go",
            "Go to its terminal, or resume it if it is closed",
            RUN,
            needs.any_row,
            lambda app, row: launch.go(app, row),
        ),
        on_row(
            "resume",
            "r",
            "resume",
            "Resume in a fresh thread",
            RUN,
            needs.sound_session,
            lambda app, row: launch.reopen(app, row, kind="resume"),
        ),
        on_row(
            "original",
            "o",
            "original",
            "Reopen the original thread",
            RUN,
            needs.transcript,
            lambda app, row: launch.reopen(app, row, kind="original"),
        ),
        on_row(
            "switch",
            "",
            "switch agent",
            "Resume in the other agent: Codex, or Claude Code",
            RUN,
            needs.sound_session,
            lambda app, row: launch.reopen(app, row, kind="resume", switch=True),
        ),
        on_row(
            "bank",
            "b",
            "bank",
            "Bank from a fork, leaving the thread alone",
            RUN,
            needs.transcript,
            lambda app, row: launch.fork(app, row, kind="bank"),
        ),
        on_row(
            "wrap-up",
            "w",
            "wrap up",
            "Bank and write the day's digest",
            RUN,
            needs.transcript,
            lambda app, row: launch.fork(app, row, kind="wrap-up"),
        ),
        on_row(
            "cycle",
            "c",
            "cycle",
            "Bank, then open a fresh thread",
            RUN,
            needs.transcript,
            lambda app, row: launch.cycle_session(app, row),
        ),
        on_row(
            "compact",
            "C",
            "compact",
            "Bank, then hand you /compact for the same thread",
            RUN,
            needs.transcript,
            lambda app, row: launch.cycle_session(app, row, keep_thread=True),
        ),
        on_app(
            "restore",
            "R",
            "restore",
            "Bring back the sessions that were open",
            RUN,
            lambda app: launch.restore_all(app),
        ),
        on_app(
            "end-of-day",
            "W",
            "end of day",
            "Wrap up today's sessions in turn",
            RUN,
            lambda app: launch.close_the_day(app),
        ),
        on_row(
            "copy",
            "y",
            "copy",
            "Copy the command that resumes it",
            RUN,
            needs.any_row,
            lambda app, row: launch.copy_command(app, row),
        ),
        on_row(
            "file",
            "f",
            "file",
            "File an unfiled thread under a session, or a new one",
            KEEP,
            needs.unfiled,
            lambda app, row: lifecycle.file_thread(app, row),
        ),
        on_app("new", "N", "new", "Make a session", KEEP, lambda app: lifecycle.new_session(app)),
        on_app(
            "worktree",
            "ctrl+t",
            "new in a worktree",
            "Make a session with a git worktree of its own",
            KEEP,
            lambda app: lifecycle.new_session(app, worktree=True),
        ),
        on_app(
            "gather",
            "",
            "gather",
            "Bring over the bank entries that were left in worktrees",
            KEEP,
            lambda app: lifecycle.gather_leftovers(app),
        ),
        on_row(
            "successor",
            "",
            "successor",
            "Make a session that inherits from this one",
            KEEP,
            needs.sound_session,
            lambda app, row: lifecycle.new_session(app, row),
        ),
        on_app("edit", "e", "edit", "Open the file in your editor", KEEP, lambda app: inspect.edit(app)),
        on_row(
            "rename",
            "f2",
            "rename",
            "Rename the session",
            KEEP,
            needs.sound_session,
            lambda app, row: lifecycle.rename(app, row),
        ),
        on_row(
            "end",
            "E",
            "end",
            "End the session",
            KEEP,
            needs.sound_session,
            lambda app, row: lifecycle.end(app, row, verb="end"),
        ),
        on_row(
            "reopen",
            "O",
            "reopen",
            "Reopen an ended session",
            KEEP,
            needs.sound_session,
            lambda app, row: lifecycle.reopen(app, row),
        ),
        on_row(
            "archive",
            "A",
            "archive",
            "End it and move its file to the archive folder",
            KEEP,
            needs.sound_session,
            lambda app, row: lifecycle.end(app, row, verb="archive"),
        ),
        on_row(
            "snooze",
            "z",
            "snooze",
            "Silence its alerts for a while, or wake it",
            KEEP,
            needs.any_row,
            lambda app, row: lifecycle.snooze(app, row),
        ),
        on_app(
            "add",
            "ctrl+n",
            "add item",
            "Add a pending item, or a bank's open loop",
            KEEP,
            lambda app: notes.add_pending(app),
        ),
        on_app(
            "next",
            "n",
            "next",
            "Select the next that waits for you, oldest first",
            LOOK,
            lambda app: inspect.select_next(app),
        ),
        on_row(
            "view",
            "v",
            "view",
            "Read the detail on the whole screen",
            LOOK,
            needs.any_row,
            lambda app, row: inspect.view(app, row),
        ),
        on_app(
            "source",
            "",
            "source",
            "Show the file at the selected line",
            LOOK,
            lambda app: inspect.source(app),
        ),
        on_row(
            "diff",
            "D",
            "unbanked",
            "Show what happened since the last bank",
            LOOK,
            needs.session,
            lambda app, row: inspect.diff(app, row),
        ),
        on_row(
            "evidence",
            "i",
            "evidence",
            "Say what the row rests on",
            LOOK,
            needs.any_row,
            lambda app, row: inspect.evidence(app, row),
        ),
        on_app("filter", "/", "filter", "Filter the list", LOOK, lambda app: inspect.start_filter(app)),
        on_app(
            "ended", ".", "ended", "Show or hide ended sessions", LOOK, lambda app: inspect.toggle_ended(app)
        ),
        on_app(
            "packet",
            "p",
            "decision cards",
            "Triage: the decision card that matters most",
            OPEN,
            lambda app: app.open_part("triage", CARDS),
        ),
        on_app(
            "dock",
            "ctrl+j",
            "Ask",
            "Ask: type a command or a question (also on :)",
            APP,
            lambda app: menus.dock(app),
        ),
        on_app("palette", "ctrl+p", "palette", "Search all actions", APP, lambda app: menus.palette(app)),
        on_app(
            "workspaces",
            "ctrl+w",
            "workspaces",
            "Choose the projects that share one board",
            APP,
            lambda app: workspaces.choose_workspaces(app),
        ),
        on_app(
            "theme", "T", "theme", "Switch between dark and light", APP, lambda app: menus.toggle_theme(app)
        ),
        on_app("help", "?", "help", "List the keys", APP, lambda app: menus.show_help(app)),
        on_app("quit", "q", "quit", "Quit; running threads carry on", APP, lambda app: menus.leave(app)),
        SESSIONS.action(
            "sessions-allow",
            "a",
            "allow",
            "Allow its request, approve its plan, or answer its question",
            lambda page: page.do_allow(),
        ),
        SESSIONS.action(
            "sessions-always",
            "Y",
            "allow such calls",
            "Allow such calls for the rest of that thread",
            lambda page: page.do_always(),
        ),
        SESSIONS.action("sessions-deny", "x", "deny", "Deny its request", lambda page: page.do_deny()),
        SESSIONS.action(
            "sessions-explain",
            "X",
            "deny and say why",
            "Deny its request, or send its plan back, with your words",
            lambda page: page.do_explain(),
        ),
        SESSIONS.action(
            "sessions-reply",
            "m",
            "reply",
            "Send it your own words, or change the replies that wait",
            lambda page: page.do_reply(),
        ),
        TRIAGE.action(
            "triage-close",
            "x",
            "close",
            "Mark the item, or all marked items, as done",
            lambda page: page.do_close(),
        ),
        TRIAGE.action(
            "triage-keep", "K", "keep", "Keep it, which starts its clock again", lambda page: page.do_keep()
        ),
        TRIAGE.action(
            "triage-escalate",
            "!",
            "keep or kill?",
            "Give it a decision card that asks: keep it or kill it?",
            lambda page: page.do_escalate(),
        ),
        TRIAGE.action("triage-defer", "z", "defer", "Hide it until a day", lambda page: page.do_defer()),
        TRIAGE.action("triage-assign", "a", "assign", "Give it to a session", lambda page: page.do_assign()),
        TRIAGE.action(
            "triage-mark", "space", "mark", "Mark it for a bulk decision", lambda page: page.do_mark()
        ),
        TRIAGE.action("triage-all", "*", "mark all", "Mark everything listed", lambda page: page.do_all()),
        TRIAGE.action("triage-undo", "u", "undo", "Take back the last decision", lambda page: page.do_undo()),
        TRIAGE.action(
            "triage-inbox",
            "I",
            "inbox",
            "Review the decisions that dashboards sent",
            lambda page: page.do_inbox(),
        ),
        TRIAGE.action(
            "packet-choose",
            "space",
            "choose",
            "Select a choice, confirm it, or clear it",
            lambda page: page.do_choose(),
            place=CARDS,
        ),
        TRIAGE.action(
            "packet-note", "a", "note", "Add a note to the answer", lambda page: page.do_note(), place=CARDS
        ),
        TRIAGE.action(
            "packet-send",
            "r",
            "answer and resume",
            "Confirm the choice and go to its session",
            lambda page: page.do_send(),
            place=CARDS,
        ),
        TIMELINE.action(
            "timeline-session", "#", "session", "Show one session", lambda page: page.do_session()
        ),
        TIMELINE.action("timeline-branch", "@", "branch", "Show one branch", lambda page: page.do_branch()),
        TIMELINE.action(
            "timeline-skill",
            "=",
            "skill",
            "Show one skill, or one kind of entry",
            lambda page: page.do_skill(),
        ),
    ],
)
