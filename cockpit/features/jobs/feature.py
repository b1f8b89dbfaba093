"""Scheduled jobs."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import CommandPlace, Feature, ReadyJob, ScreenPart

if TYPE_CHECKING:
    from cockpit.features.jobs import upstream
    from cockpit.tui.pages import jobs as jobs_page
else:
    upstream = imported_later("cockpit.features.jobs.upstream")
    jobs_page = imported_later("cockpit.tui.pages.jobs")

JOBS = ScreenPart(
    "Triage", "jobs", "J", "Jobs", "scheduled jobs and their drafts", lambda: jobs_page.JobsPage()
)

FEATURE = Feature(
    commands=[CommandPlace("jobs", "Models", "cockpit.cli.jobs")],
    parts=[JOBS],
    actions=[JOBS.action("jobs-run", "r", "run now", "Run the job now", lambda page: page.do_run())],
    jobs=[
        ReadyJob(
            "upstream",
            "0 9 * * 1",
            "List a git remote's new commits; calls no model",
            lambda run: upstream.as_job(run),
        )
    ],
)
