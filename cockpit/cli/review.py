"""Second opinions."""

import shutil
import sys
import textwrap
from itertools import zip_longest
from pathlib import Path

import click
import msgspec

from cockpit.agents.claude import edit_queue
from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.routes import installed_reviewers
from cockpit.base.files import phrases
from cockpit.cli.bank import read_draft
from cockpit.cli.common import Group, confirm, json_option, report, table, workspace, yes_option
from cockpit.features.reviews import jury, scoring
from cockpit.features.reviews.edit_reviews import switch
from cockpit.features.reviews.funnel import funnel
from cockpit.features.reviews.funnel_input import read_patch, read_paths
from cockpit.features.reviews.verdicts import scored_record

_NARROWEST = 38
_reviewer_option = click.option(
    "--reviewer",
    "reviewers",
    multiple=True,
    metavar="NAME",
    help="A tier or model, in place of the config's.",
)
_domain_option = click.option(
    "--domain", type=click.Choice(jury.DOMAINS), help="Weigh the reviewers by their record in this domain."
)


class _SendingByDefault(Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[2:3] if args[:1] == ["--root"] else args[:1]
        named = bool(first) and (first[0] in self.commands or first[0] in ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["send", *args])


@click.group("review", cls=_SendingByDefault)
def review() -> None:
    """Get second opinions on a plan, decision, prompt or diff. `review FILE` is `review send FILE`."""


def side_by_side(done: jury.JuryReview, width: int) -> str:
    """Columns where they fit. Only the line breaks differ from what each reviewer wrote."""
    column = (width + 3) // len(done.opinions) - 3
    if column < _NARROWEST or len(done.opinions) < 2:
        return done.markdown()

    def lines(opinion: jury.Opinion) -> list[str]:
        text = phrases.clean(f"{jury.heading(opinion)}\n{'─' * column}\n{opinion.text or opinion.error}")
        found = []
        for line in text.split("\n"):
            room = column if phrases.cells(line) <= len(line) else column // 2
            found += textwrap.wrap(line, room, break_on_hyphens=False) or [""]
        return found

    rows = zip_longest(*map(lines, done.opinions), fillvalue="")
    joined = (" │ ".join(phrases.fit(cell, column) for cell in row).rstrip() for row in rows)
    return "\n".join([*joined, "", done.summary()])


def _funnel(names: tuple[str, ...], as_json: bool) -> None:
    found = workspace()
    listing = read_patch(read_draft("-")[0]) if names in ((), ("-",)) else read_paths(found, names)
    done = funnel(Caller(found, "review"), listing)
    lines = [
        f"{flaw.path}:{flaw.line}  {flaw.severity or 'not judged'}  {flaw.problem}"
        + (f"\n    {flaw.why}" if flaw.why else "")
        for flaw in done.findings
    ]
    rows = [[key.capitalize() for key in done.stages[0]], *(list(stage.values()) for stage in done.stages)]
    text = "\n".join(
        [
            *(lines or ["The review is incomplete." if done.failures else "No finding is left."]),
            "",
            table(rows, range(1, 5)),
            *done.failures,
        ]
    )
    report(as_json, msgspec.to_builtins(done), text)
    if done.failures:
        raise click.exceptions.Exit(1)


@review.command("send")
@click.argument("files", metavar="[FILE|-]...", nargs=-1)
@click.option("--kind", type=click.Choice(list(jury.KINDS)), default="plan", show_default=True)
@_domain_option
@_reviewer_option
@click.option("--funnel", "in_stages", is_flag=True, help="Look for flaws in a diff, files or folders.")
@json_option
def send(
    files: tuple[str, ...],
    kind: str,
    domain: str | None,
    reviewers: tuple[str, ...],
    in_stages: bool,
    as_json: bool,
) -> None:
    """Send a text to every reviewer at once and show what each says. Spends tokens."""
    if not files and sys.stdin.isatty():
        raise click.UsageError("Name a file, or pipe the text in.")
    if in_stages and (reviewers or domain):
        raise click.UsageError("The funnel uses the tiers, and so takes no --reviewer or --domain.")
    if in_stages:
        _funnel(files, as_json)
        return
    if files[1:]:
        raise click.UsageError("Name one file, or add --funnel.")
    found, (draft, _) = workspace(), read_draft(files[0] if files else "-")
    done = jury.review(Caller(found, f"review:{kind}"), kind, draft, reviewers, domain or "")
    text = side_by_side(done, shutil.get_terminal_size().columns if sys.stdout.isatty() else 0)
    follow = f"\nSay whose advice you took: cockpit review took {done.id} [REVIEWER]..."
    if not (reviewers):
        for name in installed_reviewers(found.config):
            if name not in found.config.reviewers:
                follow += f"\n{name} is installed too: --reviewer {name}"
    report(as_json, done.as_json(), text + follow if done.answered else text)
    if not done.answered:
        raise click.exceptions.Exit(1)


@review.command("took")
@click.argument("review_id", metavar="ID")
@click.argument("names", metavar="[REVIEWER]...", nargs=-1)
@json_option
def took(review_id: str, names: tuple[str, ...], as_json: bool) -> None:
    """Record whose advice you took. Name nobody if you took none."""
    jury.took(workspace(), review_id, names)
    report(as_json, {"id": review_id, "took": names}, f"Recorded: {', '.join(names) or 'nobody'}.")


@review.command("record")
@json_option
def record(as_json: bool) -> None:
    """Show how often each reviewer's advice was taken, and the weight of its vote."""
    found = workspace()
    kinds = [
        {"kind": kind, "reviewer": name, "taken": taken, "decided": of}
        | {"weight": jury.weight_of(found, name, kind)}
        for (kind, name), (taken, of) in sorted(jury.track_record(found).items())
    ]
    advice, scored = jury.track_record(found, by_domain=True), scored_record(found)
    domains = []
    for domain, name in sorted(advice.keys() | scored.keys()):
        counts = (*advice.get((domain, name), (0, 0)), *scored.get((domain, name), (0, 0)))
        row = dict(zip(("taken", "decided", "right", "cases"), counts, strict=True))
        domains.append(
            {"domain": domain, "reviewer": name, **row, "weight": jury.weight_of(found, name, "", domain)}
        )
    tables = [
        table([[key.capitalize() for key in rows[0]], *(list(row.values()) for row in rows)], range(2, 7))
        for rows in (kinds, domains)
        if rows
    ]
    nothing = "No advice has been recorded, so all votes weigh the same."
    report(as_json, {"record": kinds, "domains": domains}, "\n\n".join(tables) or nothing)


@review.command("score")
@click.argument("folder", type=click.Path(path_type=Path))
@_domain_option
@_reviewer_option
@yes_option
@json_option
def score(folder: Path, domain: str | None, reviewers: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Score and weigh the reviewers on a folder of cases whose verdicts are known. Spends tokens."""
    found, cases = workspace(), scoring.read_cases(folder, domain or "")
    calls = len(cases) * len(set(reviewers or found.config.reviewers))
    confirm(f"This makes {phrases.count(calls, 'model call')}. Go on?", yes)
    scores = scoring.score(Caller(found, "review:score"), cases, reviewers)
    rows = [
        [s["reviewer"], f"{s['right']}/{s['cases']}", " ".join(s["wrong"]), " ".join(s["failed"])]
        for s in scores
    ]
    report(as_json, {"scores": scores}, table([["Reviewer", "Right", "Wrong", "No answer"], *rows], (1,)))


@review.command("edits")
@click.argument("state", type=click.Choice(["on", "off"]), required=False)
@json_option
def edits(state: str | None, as_json: bool) -> None:
    """Switch the review of every edit on or off for this workspace, or show how it stands."""
    found = workspace()
    if state:
        switch(found, state == "on")
    on, queued = edit_queue.is_on(found.state), len(edit_queue.waiting(found.state))
    text = (
        f"The review of edits is on, with {queued} queued. The open app and `cockpit jobs run-due` send "
        f"them to {', '.join(found.config.reviewers)}, which spends tokens."
    )
    report(as_json, {"on": on, "queued": queued}, text if on else "The review of edits is off.")
