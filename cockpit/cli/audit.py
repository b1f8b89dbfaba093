"""These commands run the audit, and turn its findings into skills, scripts and pitfalls."""

import sys

import click

from cockpit.agents.llm.caller import Caller
from cockpit.cli.common import Group, confirm, json_option, report, say, workspace, yes_option
from cockpit.core.actions import findings
from cockpit.core.sessions.survey import Survey
from cockpit.features.audit import report as auditing
from cockpit.features.audit.remedies import draft_for
from cockpit.features.audit.report import model_review


@click.group("audit", cls=Group, invoke_without_command=True)
@click.option("--review", is_flag=True, help="Have a model write a review of the findings. Spends tokens.")
@click.option("--all", "everything", is_flag=True, help="Add dismissed findings.")
@json_option
@click.pass_context
def audit(context: click.Context, review: bool, everything: bool, as_json: bool) -> None:
    """Find habits worth changing in the threads of the last 30 days."""
    if context.invoked_subcommand is None:
        found = workspace()
        done = auditing.audit(Survey(found), dismissed_too=everything)
        written = model_review(Caller(found, "audit"), done) if review else None
        report(as_json, done.as_json() | {"review": written}, written or done.text())


@audit.command("dismiss")
@click.argument("key", metavar="ID")
@json_option
def dismiss(key: str, as_json: bool) -> None:
    """Stop showing a finding."""
    survey = Survey(workspace())
    finding = findings.with_id(auditing.findings(survey, everything=True), key)
    findings.dismiss(survey.workspace, finding, survey.now)
    report(as_json, {"id": key}, "Dismissed.")


def _remedy(kind: str, option: str, about: str, summary: str) -> None:
    @audit.command(kind, help=summary)
    @click.argument("key", metavar="ID")
    @click.option(option, "words", default="", metavar="TEXT", help=about)
    @yes_option
    @json_option
    def draft(key: str, words: str, yes: bool, as_json: bool) -> None:
        survey = Survey(workspace())
        done = auditing.audit(survey, dismissed_too=True)
        finding = findings.with_id(done.findings, key)
        remedy = draft_for(survey.workspace, done.habits[key], kind, words)
        if not as_json:
            say(remedy.preview)
        if writes := yes or (sys.stdin.isatty() and not as_json):
            confirm("Write this?", yes)
            remedy.write()
            findings.dismiss(survey.workspace, finding, survey.now)
        files = [{"path": place, "text": text} for place, text in remedy.texts.items()]
        report(as_json, {"files": files, "written": writes}, "Written." if writes else "--yes writes this.")


_remedy("skill", "--name", "The skill's name.", "Draft a skill, with eval cases, from a repeated prompt.")
_remedy("wrapper", "--name", "The script's name.", "Draft a script from a repeated command.")
_remedy("pitfall", "--how", "How to avoid it.", "Draft a pitfall from a retry loop.")
