"""Every setting, declared once with its default and its line of documentation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from cockpit.base.workspace.root import SESSION_FOLDERS

T = TypeVar("T")


def _key(
    name: str,
    default: T,
    doc: str,
    *,
    guard: str = "",
    choices: tuple[str, ...] = (),
    safe: T | None = None,
    most: int = 1,
) -> T:
    """`guard` is "always" for keys that can run something, and "path" for those that can leave the root.

    A key with a `safe` value takes it, in place of the default, when its line cannot be read.
    `most` is the limit of a number with a fraction.
    """
    metadata = {"key": name, "doc": doc, "guard": guard, "choices": choices, "safe": safe, "most": most}
    return field(default=default, metadata=metadata)


def _table(name: str, doc: str, *, nested: bool = False) -> dict[str, Any]:
    metadata = {"key": name, "doc": doc, "guard": "always", "nested": nested}
    return field(default_factory=dict, metadata=metadata)


_NONE: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Config:
    session_folders: tuple[str, ...] = _key(
        "paths.sessions", SESSION_FOLDERS, "Folders that hold session files.", guard="path"
    )
    registry: str = _key(
        "paths.registry", "", "The pending registry. Empty means: look in the usual places.", guard="path"
    )
    fanout_log: str = _key("paths.fanout_log", ".claude/fanout-log.jsonl", "The fan-out log.", guard="path")
    status_log: str = _key(
        "paths.status_log", ".claude/multi-session-status.jsonl", "A line for each bank.", guard="path"
    )
    daily_folder: str = _key("paths.daily", "memory/daily", "Where digests go.", guard="path")
    drafts_folder: str = _key("paths.drafts", ".claude/drafts", "Where jobs write.", guard="path")
    inbox_folder: str = _key("paths.inbox", "inbox", "Where dashboards leave decisions.", guard="path")
    memory_folders: tuple[str, ...] = _key(
        "paths.memory",
        ("memory", ".claude/memory"),
        "Memory folders besides Claude Code's own.",
        guard="path",
    )
    vaults: tuple[str, ...] = _key("paths.vaults", _NONE, "Vaults besides those in the root.", guard="path")
    tool_map: str = _key("paths.tool_map", "reference/tool-map.md", "Your map of tools.", guard="path")
    fact_files: tuple[str, ...] = _key(
        "paths.facts", _NONE, "JSON files, and folders of procedures, that are canonical.", guard="path"
    )
    evals_folder: str = _key("paths.evals", "evals", "Where eval cases lie.", guard="path")
    claude_folders: tuple[str, ...] = _key(
        "paths.claude", _NONE, "More Claude Code config folders to read threads from.", guard="always"
    )

    timeline_folder: str = _key(
        "paths.timeline",
        "",
        "Where the timeline and checkpoints go. Empty means: gstack's folder.",
        guard="path",
    )
    slug: str = _key("timeline.slug", "", "The project's name in gstack's folder.", guard="always")

    health_test: str = _key("health.test", "", "The shell line that runs the tests.", guard="always")
    health_typecheck: str = _key("health.typecheck", "", "The type checker's shell line.", guard="always")
    health_lint: str = _key("health.lint", "", "The linter's shell line.", guard="always")
    health_deadcode: str = _key("health.deadcode", "", "The dead-code scan's shell line.", guard="always")
    health_shell: str = _key("health.shell", "", "The shell linter's shell line.", guard="always")
    health_timeout: int = _key("health.timeout", 600, "Seconds that each health check may take.")
    health_minimum: float = _key(
        "health.minimum",
        0.0,
        "The score, up to 10, that a branch needs to be merged. 0 runs no checks.",
        guard="always",
        safe=10.0,
        most=10,
    )

    user_name: str = _key("user.name", "", "Your name in pending items. Empty means: take it from USER.md.")

    window: int = _key("context.window", 0, "The window at which threads compact. 0 means: work it out.")
    warn_percent: int = _key("context.warn_percent", 60, "Warn at this share of the window.")
    warn_tokens: int = _key("context.warn_tokens", 500_000, "Warn at this many tokens, if that comes first.")
    critical_percent: int = _key("context.critical_percent", 80, "Critical at this share of the window.")
    critical_margin: int = _key(
        "context.critical_margin", 20_000, "Critical this many tokens before compaction, if that comes first."
    )

    fanout_budget: int = _key("fanout.budget", 20, "Subagent starts a day for each session.")
    fanout_mode: str = _key(
        "fanout.mode",
        "soft",
        "Past the budget, warn or deny the subagent.",
        choices=("soft", "hard"),
        safe="hard",
    )
    fanout_review: tuple[str, ...] = _key(
        "fanout.review", _NONE, "The models that read a subagent's prompt, past the budget.", guard="always"
    )
    fanout_review_seconds: int = _key("fanout.review_seconds", 20, "How long they may take; at most 50.")
    blocked_mode: str = _key(
        "fanout.blocked",
        "soft",
        "While an item has waited on you for over a day, warn its session or deny its subagents.",
        choices=("soft", "hard"),
    )
    idle_minutes: int = _key("usage.idle_minutes", 15, "A longer gap between your prompts is a break.")
    rate: float = _key("usage.rate", 0.0, "What an hour is billed at, in any currency. 0 means no amounts.")
    rates: Mapping[str, Any] = _table("usage.rates", "A rate for each workspace, by its name.")
    shared_files: tuple[str, ...] = _key(
        "paths.shared", _NONE, "Patterns of more files that sessions share, so never a collision."
    )
    inbox_port: int = _key("inbox.port", 7392, "The inbox's port on 127.0.0.1.", guard="always")
    inbox_dashboards: tuple[str, ...] = _key(
        "inbox.dashboards", _NONE, "The dashboard slugs that may post.", guard="always"
    )
    inbox_origins: tuple[str, ...] = _key(
        "inbox.origins", _NONE, "The web origins that may post from a browser.", guard="always"
    )
    stale_days: int = _key("triage.stale_days", 14, "An open item is stale after this many days.")
    quiet_days: int = _key("brief.quiet_days", 7, "An active session is stale after this many quiet days.")
    unfiled_days: int = _key("board.unfiled_days", 7, "Closed unfiled threads show for this many days.")

    claude: tuple[str, ...] = _key("launch.claude", ("claude",), "The Claude Code command.", guard="always")
    codex: tuple[str, ...] = _key("launch.codex", ("codex",), "The Codex command.", guard="always")
    model: str = _key("launch.model", "", "`--model` for resumed threads.", guard="always")
    effort: str = _key("launch.effort", "", "`--effort` for resumed threads.", guard="always")
    args: tuple[str, ...] = _key("launch.args", _NONE, "More arguments for every launch.", guard="always")
    terminal: str = _key(
        "launch.terminal", "auto", "The terminal for threads, or `background`.", guard="always"
    )
    terminal_command: tuple[str, ...] = _key(
        "launch.terminal_command",
        _NONE,
        "Your own terminal command, with `{title}`, `{cwd}` and `{command}`.",
        guard="always",
    )
    resume: str = _key("launch.resume", "", "The first prompt of a resume, with `{id}`.", guard="always")
    bank: str = _key("launch.bank", "", "The prompt of a bank fork, with `{id}`.", guard="always")
    wrap_up: str = _key("launch.wrap_up", "", "The prompt of a wrap-up fork, with `{id}`.", guard="always")
    large_fork: int = _key("launch.large_fork", 200_000, "Ask before forking a thread of this many tokens.")
    briefing: str = _key(
        "resume.briefing",
        "needed",
        "When a subagent briefs a resumed thread on the earlier ones.",
        choices=("needed", "always"),
    )
    briefing_model: str = _key("resume.briefing_model", "sonnet", "That subagent's model.", guard="always")

    keep: bool = _key(
        "threads.keep",
        True,
        "Whether token counts, and what was said in filed threads, outlive the transcripts.",
        safe=False,
    )
    recall_model: str = _key(
        "recall.model", "", "A folder with the embedding model, in place of the download.", guard="always"
    )
    before_answer: bool = _key(
        "recall.before_answer",
        False,
        "Whether a prompt brings the pitfalls and facts that it clearly matches.",
    )
    topics: tuple[str, ...] = _key(
        "recall.topics", _NONE, "Subjects on which a prompt always brings the best few."
    )

    whole_profile: int = _key(
        "calibration.whole_profile",
        600,
        "Preferences that fit in this many tokens are all told at the start.",
    )
    calibration_floor: float = _key(
        "calibration.floor", 0.4, "The score, from 0 to 1, at which a prompt brings a preference up."
    )
    calibration_model: str = _key(
        "calibration.model", "orchestrator", "The tier or model that analyses threads.", guard="always"
    )

    llm_backend: str = _key(
        "llm.backend",
        "auto",
        "The back end of a model that names none.",
        guard="always",
        choices=("auto", "api", "claude", "off"),
        safe="off",
    )
    llm_judge: tuple[str, ...] = _key(
        "llm.judge", ("opus", "sonnet"), "The models that rank, in the order tried.", guard="always"
    )
    llm_orchestrator: tuple[str, ...] = _key(
        "llm.orchestrator", ("sonnet", "haiku"), "The models that answer and plan.", guard="always"
    )
    llm_labour: tuple[str, ...] = _key(
        "llm.labour", ("haiku", "sonnet"), "The models that summarise.", guard="always"
    )
    llm_commands: Mapping[str, Any] = _table("llm.commands", "Name = a CLI that reads its prompt on stdin.")
    llm_toolless: tuple[str, ...] = _key(
        "llm.toolless", _NONE, "Those CLIs that have no tools, so that jobs may use them.", guard="always"
    )
    llm_daily_tokens: int = _key(
        "llm.daily_tokens", 1_000_000, "The daily cap on Cockpit's own calls.", guard="always", safe=0
    )
    llm_timeout: int = _key("llm.timeout", 180, "Seconds for one model call.", guard="always")
    llm_command_timeout: int = _key(
        "llm.command_timeout", 600, "Seconds for a job's command or fetch.", guard="always"
    )
    reviewers: tuple[str, ...] = _key(
        "review.reviewers", ("opus", "sonnet"), "The tiers or models that review.", guard="always"
    )
    critical_paths: tuple[str, ...] = _key(
        "review.critical",
        _NONE,
        "Patterns of files that the funnel's cheapest model may not be left to read.",
    )
    evals_runs: int = _key("evals.runs", 3, "How often each eval case runs.", guard="always")
    evals_tools: tuple[str, ...] = _key(
        "evals.tools", _NONE, "The tools that a case may use besides those that only read.", guard="always"
    )
    evals_dollars: int = _key("evals.dollars", 5, "What one eval command may cost.", guard="always")
    evals_minutes: int = _key("evals.minutes", 120, "How long it may take.", guard="always")
    evals_tries: int = _key("evals.tries", 10, "How many edits `evals improve` may try.", guard="always")
    evals_size: int = _key("evals.size", 12_000, "The bytes that an improved file may not outgrow.")
    bank_matrix: Mapping[str, Any] = _table("bank_full.matrix", "Class = the destinations that it allows.")
    bank_files: Mapping[str, Any] = _table("bank_full.files", "Destination = its files or patterns.")
    jobs: Mapping[str, Any] = _table("jobs", "A table for each job.", nested=True)

    answering: bool = _key(
        "requests.answering",
        True,
        "Whether requests can be answered, and replies sent.",
        guard="always",
        safe=False,
    )

    keep_thread: bool = _key("cycle.keep_thread", False, "A cycle banks and then hands you `/compact`.")

    alert_channels: tuple[str, ...] = _key(
        "alerts.channels",
        ("toast", "bell", "title", "desktop"),
        "How the app alerts you.",
        choices=("toast", "bell", "title", "desktop"),
    )
    alert_command: tuple[str, ...] = _key(
        "alerts.command",
        _NONE,
        "Runs for each alert, with `COCKPIT_ALERT_SESSION`, `_KIND`, `_TEXT` and `_LINK` set.",
        guard="always",
    )
    snooze_minutes: int = _key("alerts.snooze_minutes", 60, "How long a snooze lasts.")

    web_address: str = _key(
        "web.address", "", "The HTTPS address at which your phone reaches `cockpit web`.", guard="always"
    )

    editor: tuple[str, ...] = _key(
        "app.editor", _NONE, "The editor. Empty means: VISUAL, EDITOR or the system's.", guard="always"
    )
    git_tool: tuple[str, ...] = _key(
        "app.git_tool",
        _NONE,
        "Your git tool. Empty means: lazygit, gitui, tig or `git diff`.",
        guard="always",
    )
    theme: str = _key("app.theme", "cockpit-dark", "`cockpit-dark`, `cockpit-light` or any Textual theme.")
    keys: dict[str, Any] = field(
        default_factory=dict,
        metadata={"key": "keys", "doc": 'Action id = key, such as `bank = "B"`.', "guard": "always"},
    )
