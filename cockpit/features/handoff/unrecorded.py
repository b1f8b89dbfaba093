"""What the user said in banked threads, for a bank log that has never recorded any of it."""

from cockpit.agents.transcript import USER, Said
from cockpit.core.sessions.entry_parts import INSTRUCTION, read_entry
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.relevance import sounds_like_a_rule
from cockpit.core.sessions.survey import Survey
from cockpit.features.handoff.recap import recap

_THREADS = 30
_TYPED = 1500
"""A longer prompt is mostly pasted, and a rule in it is seldom the user's."""
_ANSWER = 40
"""A shorter prompt is mostly an answer, unless it is worded as a rule."""
_LAST_LINE = 120


def unrecorded_prompts(survey: Survey, session: Session, until: float) -> list[Said]:
    """The prompts up to `until` that may hold a wish, oldest first; none once a bank has listed one."""
    items = (item for entry in session.banks for item in read_entry(entry.body).items)
    if not until or any(kind == INSTRUCTION for kind, _, _ in items):
        return []
    periods = sorted(survey.filing.periods(session), key=lambda one: survey.threads.modified(one[0]))
    prompts = {
        said.id: said
        for thread, start, end in periods[-_THREADS:]
        for said in survey.threads.said_since(thread, start)
        if said.who == USER and said.ts <= min(end, until) and len(said.text) <= _TYPED
    }
    telling = (one for one in prompts.values() if len(one.text) > _ANSWER or sounds_like_a_rule(one.text))
    return sorted(telling, key=lambda one: one.ts)


def prompts_text(prompts: list[Said], room: int) -> str:
    told = recap(prompts, room - _LAST_LINE)
    if told.user and told.share < 1:
        return f"{told.user}\nThat is {told.share:.0%} of them. `cockpit recall WORDS` searches all."
    return told.user


def prompts_to_record(survey: Survey, session: Session, until: float) -> str:
    """What the thread that banks is shown of them, so that those which still hold come to stand."""
    text = prompts_text(unrecorded_prompts(survey, session, until), 6000)
    ask = "No bank has recorded these earlier words. List the wishes that still hold under User said."
    return text and f"{ask}\n{text}"
