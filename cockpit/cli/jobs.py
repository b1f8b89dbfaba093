"""Scheduled drafts."""

import threading
import time

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import short
from cockpit.base.system.process import Deadline
from cockpit.cli.common import Group, json_option, report, table, warn, workspace
from cockpit.features.jobs import runs, scheduler, upstream
from cockpit.features.jobs.jobs import read_jobs


@click.group("jobs", cls=Group, invoke_without_command=True)
@json_option
@click.pass_context
def jobs(context: click.Context, as_json: bool) -> None:
    """Run prompts and commands on a schedule. Their output is a draft file, and is never sent."""
    if context.invoked_subcommand is None:
        context.invoke(list_jobs, as_json=as_json)


@jobs.command("list")
@json_option
def list_jobs(as_json: bool) -> None:
    """List the jobs, with the ready-made ones that are off."""
    now = time.time()
    standings = runs.standings(workspace(), now)
    rows = [["Job", "Cron", "Next", "Last", "What it does"]]
    for one in standings:
        if one.job.problem:
            due = "broken"
        elif one.due_at is None:
            due = "off"
        else:
            due = short(one.due_at)
        last = f"{short(one.last.ts)} {one.last.status}" if one.last else ""
        when = "due" if one.due_at and one.due_at <= now else due
        rows.append([one.job.name, one.job.cron, when, last, phrases.shorten(one.job.about, 52)])
        if one.job.problem:
            warn(one.job.problem)
    report(as_json, {"jobs": [one.as_json() for one in standings]}, table(rows))


def _report_runs(done: list[runs.Run], as_json: bool) -> None:
    text = "\n".join(f"{run.job}: {run.outcome}" for run in done) or "No job is due."
    report(as_json, {"runs": [run.as_json() for run in done]}, text)
    if any(run.error for run in done):
        raise click.exceptions.Exit(1)


@jobs.command("run")
@click.argument("name")
@json_option
def run_one(name: str, as_json: bool) -> None:
    """Run a job now, even one that is off."""
    _report_runs([runs.run_job(workspace(), name, time.time(), threading.Event())], as_json)


@jobs.command("run-due")
@json_option
def run_due(as_json: bool) -> None:
    """Run each job that is due, once, and review the queued edits."""
    found = workspace()
    for job in read_jobs(found):
        if job.problem:
            warn(job.problem)
    _report_runs(runs.run_due(found, time.time, threading.Event()), as_json)


@jobs.command("log")
@click.argument("name", required=False)
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="How many runs.")
@json_option
def log(name: str | None, limit: int, as_json: bool) -> None:
    """List past runs, newest first."""
    past = [run for run in runs.past_runs(workspace()) if name in (None, run.job)][:limit]
    text = table([[short(run.ts), run.job, run.status, phrases.shorten(run.outcome, 300)] for run in past])
    report(as_json, {"runs": [run.as_json() for run in past]}, text or "No job has run yet.")


@jobs.command("schedule")
@click.option("--system", type=click.Choice(scheduler.SYSTEMS), help="Another system's scheduler.")
@json_option
def schedule(system: str | None, as_json: bool) -> None:
    """Print the scheduler entry that runs due jobs while the app is closed. Installs nothing."""
    system = system or scheduler.this_system()
    entry, advice = scheduler.entry(workspace(), system)
    if as_json:
        report(True, {"system": system, "entry": entry, "advice": advice}, "")
    else:
        click.echo(entry)
        click.echo(advice, err=True)


@jobs.command("decide")
@click.argument("commit")
@click.argument("decision", type=click.Choice(["take", "skip"]))
@click.option("--why", default="", metavar="TEXT", help="The reason, for the log.")
@json_option
def decide(commit: str, decision: str, why: str, as_json: bool) -> None:
    """Log that you take or skip an upstream commit. This merges nothing."""
    found = workspace()
    limit = Deadline(found.config.llm_command_timeout)
    record = upstream.decide(found, commit.lower(), decision, why, time.time(), limit)
    text = f"Logged in {found.relative(upstream.decisions_path(found))}."
    report(as_json, record, text + (f" To apply it: git cherry-pick {commit}" if decision == "take" else ""))
