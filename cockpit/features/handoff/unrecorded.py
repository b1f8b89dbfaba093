"""What the user said in banked threads, since a bank entry can leave out a wish of theirs."""

import math

from cockpit.agents.transcript import USER, Said
from cockpit.core.sessions.entry_parts import DECISION, INSTRUCTION, read_entry
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.relevance import sounds_like_a_rule
from cockpit.core.sessions.standing import line_id, what_stands
from cockpit.core.sessions.survey import Survey
from cockpit.features.handoff.recap import recap

_THREADS = 30
_TYPED = 1500
"""A longer prompt is mostly pasted, and a rule in it is seldom the user's."""
_ANSWER = 40
"""A shorter prompt is mostly an answer, unless it is worded as a rule."""
_LAST_LINE = 120
_FORK_LAG = 900
"""A bank is written up to this long after the last words that it covers."""


def _outdated_stretches(survey: Survey, session: Session) -> list[tuple[float, float]]:
    """The stretches of time whose bank recorded an instruction or a decision that no longer stands."""
    standing = {line.id for line in what_stands(session, survey.sessions)}
    stretches, start = [], 0.0
    for entry in session.banks:
        items = read_entry(entry.body).items
        is_timed = entry.when is not None and entry.when.timed
        end = entry.when.ts + 60 if entry.when and is_timed else math.inf
        if any(kind in (INSTRUCTION, DECISION) and line_id(text) not in standing for kind, _, text in items):
            stretches.append((start, end))
        if is_timed:
            start = end - _FORK_LAG
    return stretches


def unrecorded_prompts(survey: Survey, session: Session, until: float) -> list[Said]:
    """The prompts up to `until` that may hold a wish, oldest first.

    A wish that was withdrawn must not come back, so none is from a stretch whose bank is out of date.
    """
    if not until:
        return []
    outdated = _outdated_stretches(survey, session)
    periods = sorted(survey.filing.periods(session), key=lambda one: survey.threads.modified(one[0]))
    prompts = {
        said.id: said
        for thread, start, end in periods[-_THREADS:]
        for said in survey.threads.said_since(thread, start)
        if said.who == USER and said.ts <= min(end, until) and len(said.text) <= _TYPED
    }
    telling = (one for one in prompts.values() if len(one.text) > _ANSWER or sounds_like_a_rule(one.text))
    current = (one for one in telling if not any(start <= one.ts <= end for start, end in outdated))
    return sorted(current, key=lambda one: one.ts)


def prompts_text(prompts: list[Said], room: int) -> str:
    told = recap(prompts, room - _LAST_LINE)
    if told.user and told.share < 1:
        return f"{told.user}\nThat is {told.share:.0%} of them. `cockpit recall WORDS` searches all."
    return told.user


def prompts_to_record(survey: Survey, session: Session, until: float) -> str:
    """The prompts for the thread that banks, until a bank has listed one of the user's wishes."""
    if any(kind == INSTRUCTION for entry in session.banks for kind, _, _ in read_entry(entry.body).items):
        return ""
    text = prompts_text(unrecorded_prompts(survey, session, until), 6000)
    ask = "No bank has recorded these earlier words. List the wishes that still hold under User said."
    return text and f"{ask}\n{text}"
