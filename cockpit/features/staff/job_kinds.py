"""What each kind of job does. A model here gets at most the tools that only look."""

import os
import time
from collections.abc import Callable

from msgspec.structs import replace

from cockpit.agents.claude.markers import without_markers
from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import QUOTATION, Request
from cockpit.agents.transcript import Said
from cockpit.base.files import phrases, state_file
from cockpit.base.files.dates import DAY, local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.secrets import mask
from cockpit.base.files.state_records import Time
from cockpit.base.system.process import Deadline, run
from cockpit.core.sessions import outbox
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.features.audit.report import audit
from cockpit.features.brief.daily import read_brief
from cockpit.features.calibration import analyser
from cockpit.features.evals import experiments
from cockpit.features.handoff.since_bank import said_markdown
from cockpit.features.staff import upstream
from cockpit.features.staff.ask import Conversation, ModelAnswer
from cockpit.features.staff.jobs import Job
from cockpit.features.staff.ranking import ranked_brief

Save = Callable[[str], None]
_TRIAGE = (
    "Go through the open pending items. Suggest which to close, which to keep and which to "
    "put to the user as a decision card, "
    "each with its reason and its source. Check the bank logs for work that is already done."
)
_REFLECT = (
    "The quotation is a workstream's recent conversation. In at most 150 words, write for the assistant "
    f"who resumes it: what worked, what went wrong, and what to do differently next time. {QUOTATION}"
)
_EXCHANGES = 20
_Reflected = dict[str, Time]
"""When each session was last reflected on."""


def do(job: Job, caller: Caller, save: Save) -> None:
    if job.kind == "command":
        _command(job, caller, save)
    elif job.kind == "prompt" or job.name == "weekly-triage":
        _prompt(job, caller, save)
    elif job.name == "daily-brief":
        _brief(caller, save)
    elif job.name == "reflection":
        _reflect(job, caller, save)
    elif job.name == "calibration":
        _calibrate(job, caller, save)
    elif job.name == "audit":
        save(audit(Survey(caller.workspace)).text(quiet=True))
    elif job.name == "improve":
        allowed = experiments.allowed_by(caller.workspace)
        save(experiments.outcome(experiments.improve(caller, job.settings.file, allowed, str, str))[1])
    else:
        save(upstream.report(caller.workspace, job.settings, _limit(caller)))


def _limit(caller: Caller) -> Deadline:
    return Deadline(caller.workspace.config.llm_command_timeout, caller.cancel)


def _command(job: Job, caller: Caller, save: Save) -> None:
    said: list[str] = []
    root, (program, *arguments) = caller.workspace.root, job.argv
    # A scheduler starts anywhere, so `./report.sh` has to be found from the root.
    program = str(caller.workspace.path(program)) if os.path.dirname(program) else program
    done = run(
        [program, *arguments], _limit(caller), cwd=root, env=without_markers(os.environ), heard=said.append
    )
    if done.code:
        raise CockpitError(f"it ended with status {done.code}: {phrases.shorten(done.last_words, 300)}")
    save("".join(said))


def _prompt(job: Job, caller: Caller, save: Save) -> None:
    answer = ModelAnswer(job.settings.prompt or _TRIAGE)
    Conversation(proposing=False).ask(caller, answer, to=job.settings.model or "orchestrator")
    cited = "\n".join(f"- [{one.id}] {one.title} (`{one.place(caller.workspace)}`)" for one in answer.sources)
    save("\n\n".join(filter(None, (answer.text, cited, *answer.warnings))))


def _brief(caller: Caller, save: Save) -> None:
    board, _, parts = read_brief(caller.workspace)
    ranked = ranked_brief(caller, board, parts)
    save(f"{ranked.text}\n\n{ranked.warning or ''}")


def _said_since(survey: Survey, session: Session, since: float) -> list[Said]:
    said: list[Said] = []
    for thread, start, end in survey.filing.periods(session):
        if survey.threads.active_since(thread, since):
            said += [
                replace(t, text=mask(t.text))
                for t in survey.threads.conversation(thread, since=max(start, since), prompts=_EXCHANGES)
                if t.ts <= end
            ]
    return sorted(said, key=lambda turn: turn.ts)[-2 * _EXCHANGES :]


def _reflect(job: Job, caller: Caller, save: Save) -> None:
    """Each reflection is kept as it comes, so a failure half-way loses nothing that was paid for."""
    workspace, survey, parts = caller.workspace, Survey(caller.workspace), []
    path = workspace.state / "reflected.json"
    for session in survey.sessions:
        since = state_file.load(path, _Reflected).get(session.id, survey.now - DAY)
        if session.ended or not (said := _said_since(survey, session, since)):
            continue
        prompt = (
            f"{phrases.quotation(f'{session.label}: {session.objective}', 1000)}\n\n{said_markdown(said)}"
        )
        text = caller.call(job.settings.model or "labour", Request(_REFLECT, (prompt,))).text
        parts.append(f"## {session.label}\n\n{text}")
        save("\n\n".join(parts))
        note = f"Cockpit: a model reflected on this session on {local_day(time.time())}. In its words:"
        outbox.post(workspace.state, session.id, "reflection", f"{note}\n{phrases.quotation(text, 2000)}")
        with state_file.edit(path, _Reflected) as reflected:
            reflected[session.id] = survey.now


def _calibrate(job: Job, caller: Caller, save: Save) -> None:
    done = analyser.cron(caller, model=job.settings.model, here=True)
    save(done.text())
    if done.failed:
        raise CockpitError(f"{phrases.count(len(done.failed), 'thread')} failed; the draft says why")
