"""Running the jobs that are due while the app is open. Their modules load only once there is work."""

import asyncio
import importlib

from cockpit.agents.claude import edit_queue
from cockpit.base.files.errors import CockpitError
from cockpit.tui.host import Host


def look_for_jobs(app: Host) -> None:
    wanted = app.workspace.config.jobs or edit_queue.waiting(app.workspace.state)
    group = f"due {app.name}".strip()
    if wanted and not app.demo and not any(worker.group == group for worker in app.workers):
        app.run_worker(_run_due_jobs(app), group=group)


async def _run_due_jobs(app: Host) -> None:
    try:
        await asyncio.to_thread(importlib.import_module, "cockpit.features.jobs.runs")
        from cockpit.features.jobs.runs import run_due

        done = await app.in_own_thread(lambda: run_due(app.workspace, app.builder.clock, app.stopping))
    except (CockpitError, OSError) as error:
        app.report(f"Jobs did not run: {error}", ok=False)
        return
    for run in done:
        if run.status != "empty":
            app.report(f"{run.job}: {run.outcome}", ok=not run.error)
    if done:
        app.edition += 1
        app.page.refresh_board()
