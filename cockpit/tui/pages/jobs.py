"""Scheduled jobs, each with its latest draft."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from cockpit.agents.claude import edit_queue
from cockpit.agents.llm.ledger import spent_today
from cockpit.base.files import phrases
from cockpit.base.files.dates import short
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.text import read_document
from cockpit.base.workspace.job_settings import JobSettings
from cockpit.base.workspace.workspace import user_config
from cockpit.core.sessions.survey import Survey
from cockpit.features.jobs import runs
from cockpit.features.jobs.jobs import Job
from cockpit.tui.host import Source
from cockpit.tui.pages.listing import ListPage
from cockpit.tui.pages.report import ReportPage
from cockpit.widgets.dialogs import Notice
from cockpit.widgets.spans import Line, Span, cell, paragraphs, prose

_ROLES = {"ok": "ok", "failed": "alarm"}


@dataclass(frozen=True, slots=True)
class JobLine:
    standing: runs.Standing
    draft: str

    @property
    def name(self) -> str:
        return self.standing.job.name


def _columns(width: int, name: Span, due: Span, last: Span, cron: Span) -> Line:
    """The cron gives way first, then the time of the last run."""
    first = max(8, min(18, width - 21))
    ran = cell(last.text, 20, last.role) if width >= 53 else cell(last.text.partition(" ")[0], 7, last.role)
    line = [cell(name.text, first, name.role), Span(" "), cell(due.text, 13, due.role), ran]
    return [*line, cron] if width >= 66 else line


class JobsPage(ReportPage[tuple[list[JobLine], str]], ListPage[JobLine]):
    NAME = "jobs"
    HINTS = ("jobs-run", "go", "edit", "filter", "sessions")

    REST = 0

    def __init__(self) -> None:
        super().__init__()
        self._running_jobs: set[str] = set()

    def key(self, entry: JobLine) -> Hashable:
        return entry.name

    def heading(self, entry: JobLine) -> str:
        return entry.name

    def header(self, width: int) -> Line:
        return _columns(width, *(Span(title, "dim") for title in ("Job", "Next", "Last", "Cron")))

    def line(self, entry: JobLine, width: int) -> Line:
        job, due_at, last = entry.standing.job, entry.standing.due_at, entry.standing.last
        if job.name in self._running_jobs:
            due = Span("running", "info")
        elif job.problem:
            due = Span("broken", "alarm")
        elif due_at is None:
            due = Span("after edits") if job.enabled and not job.cron else Span("off", "dim")
        else:
            due = Span("due", "warn") if due_at <= self.board.now else Span(short(due_at))
        ran = Span(f"{last.status} {short(last.ts)}", _ROLES.get(last.status, "dim")) if last else Span("")
        return _columns(width, Span(job.name, "" if job.enabled else "dim"), due, ran, Span(job.cron, "dim"))

    def read(self, survey: Survey) -> tuple[list[JobLine], str]:
        workspace, now = survey.workspace, survey.now
        standings = runs.standings(workspace, now)
        last = next((run for run in runs.past_runs(workspace) if run.job == runs.EDIT_REVIEW), None)
        if last or edit_queue.is_on(workspace.state):
            job = Job(runs.EDIT_REVIEW, JobSettings(enabled=edit_queue.is_on(workspace.state)))
            standings.append(runs.Standing(job, None, last))
        entries = []
        for one in standings:
            try:
                draft = (
                    read_document(workspace.path(one.last.draft)).text if one.last and one.last.draft else ""
                )
            except CockpitError as error:
                draft = str(error)
            entries.append(JobLine(one, draft))
        spent, cap = spent_today(workspace, now), workspace.config.llm_daily_tokens
        return entries, f"{phrases.tokens(spent)} of {phrases.tokens(cap)} tokens today"

    def draw(self) -> None:
        entries, spent = self.data or ([], "")
        shown = [entry for entry in entries if self.matches(entry.name, entry.standing.job.about)]
        self.fill(
            shown, f"Jobs · {sum(e.standing.job.enabled for e in shown)} on", self.empty_text(""), spent
        )

    def place_panes(self) -> None:
        """Most of the list is ready-made jobs that are off, so the draft gets more room."""
        self.lay_out(self.list, self.detail, most=self.share(0.35))

    def describe(self, entry: JobLine, width: int) -> Iterator[Line]:
        return _text(entry, width)

    def hints(self) -> tuple[str, ...]:
        return super().hints() if self.source else ("jobs-run", "filter", "sessions")

    @property
    def source(self) -> Source | None:
        last = self.list.item.standing.last if self.list.item else None
        return Source(self.cockpit.workspace.path(last.draft)) if last and last.draft else None

    async def do_run(self) -> None:
        app, entry = self.cockpit, self.list.item
        if entry is None or entry.name == runs.EDIT_REVIEW:
            raise CockpitError("Select a job first. Queued edits are reviewed by themselves.")
        if app.demo:
            raise CockpitError("The demo runs no jobs.")
        job = entry.standing.job
        if job.problem:
            raise CockpitError(job.problem)
        free = job.kind == "command" or (job.kind == "ready-made" and job.name in ("audit", "upstream"))
        text = job.about if free else f"{job.about}\n\nThis spends tokens."
        if not await app.push_screen_wait(Notice(f"Run {job.name} now?", text, [("y", "run it")])):
            return
        self._running_jobs.add(job.name)
        self.draw()
        try:
            now = app.builder.clock()
            run = await app.in_own_thread(lambda: runs.run_job(app.workspace, job.name, now, app.stopping))
        finally:
            self._running_jobs.discard(job.name)
        app.report(f"{run.job}: {run.outcome}", ok=not run.error)
        self.read_again()


def _text(entry: JobLine, width: int) -> Iterator[Line]:
    job, last = entry.standing.job, entry.standing.last
    about = (
        "Review every edit. `cockpit review edits on|off` switches it."
        if job.name == runs.EDIT_REVIEW
        else ""
    )
    yield from paragraphs(job.problem or job.about or about, width, "alarm" if job.problem else "bold")
    yield from paragraphs(f"Cron: {job.cron}", width, "dim") if job.cron else ()
    if not (job.enabled or job.problem or about):
        yield []
        yield from paragraphs(
            f"To turn it on, put this in {user_config()} and restart Cockpit:", width, "dim"
        )
        yield from paragraphs(f"[jobs.{job.name}]\nenabled = true", width, "info")
    if last:
        yield []
        yield from paragraphs(f"{short(last.ts)}: {last.outcome}", width, "alarm" if last.error else "dim")
        yield []
        yield from paragraphs("Its draft, which is never sent:", width, "dim") if entry.draft else ()
        yield from prose(entry.draft, width)
