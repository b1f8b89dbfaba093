"""The job in which a model reflects on each session's day, for its next resume."""

import time

from msgspec.structs import replace

from cockpit.agents.llm.records import QUOTATION, Request
from cockpit.agents.transcript import Said
from cockpit.base.files import phrases, state_file
from cockpit.base.files.dates import DAY, local_day
from cockpit.base.files.secrets import mask
from cockpit.base.files.state_records import Time
from cockpit.core.sessions import outbox
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.features.handoff.since_bank import said_markdown
from cockpit.features.record import JobRun

_REFLECT = (
    "The quotation is a workstream's recent conversation. In at most 150 words, write for the assistant "
    f"who resumes it: what worked, what went wrong, and what to do differently next time. {QUOTATION}"
)
_EXCHANGES = 20
_Reflected = dict[str, Time]
"""When each session was last reflected on."""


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


def reflect(run: JobRun) -> None:
    """Each reflection is kept as it comes, so a failure half-way loses nothing that was paid for."""
    workspace, survey, parts = run.caller.workspace, Survey(run.caller.workspace), []
    path = workspace.state / "reflected.json"
    for session in survey.sessions:
        since = state_file.load(path, _Reflected).get(session.id, survey.now - DAY)
        if session.ended or not (said := _said_since(survey, session, since)):
            continue
        prompt = (
            f"{phrases.quotation(f'{session.label}: {session.objective}', 1000)}\n\n{said_markdown(said)}"
        )
        text = run.caller.call(run.settings.model or "labour", Request(_REFLECT, (prompt,))).text
        parts.append(f"## {session.label}\n\n{text}")
        run.save("\n\n".join(parts))
        note = f"Cockpit: a model reflected on this session on {local_day(time.time())}. In its words:"
        outbox.post(workspace.state, session.id, "reflection", f"{note}\n{phrases.quotation(text, 2000)}")
        with state_file.edit(path, _Reflected) as reflected:
            reflected[session.id] = survey.now
