"""The jobs that put a question to a model. It gets at most the tools that only look."""

from cockpit.features.ask.conversation import Conversation, ModelAnswer
from cockpit.features.ask.ranking import ranked_brief
from cockpit.features.brief.daily import read_brief
from cockpit.features.record import JobRun

_TRIAGE = (
    "Go through the open pending items. Suggest which to close, which to keep and which to "
    "put to the user as a decision card, "
    "each with its reason and its source. Check the bank logs for work that is already done."
)


def answer_prompt(run: JobRun, prompt: str) -> None:
    caller, answer = run.caller, ModelAnswer(prompt)
    Conversation(proposing=False).ask(caller, answer, to=run.settings.model or "orchestrator")
    cited = "\n".join(f"- [{one.id}] {one.title} (`{one.place(caller.workspace)}`)" for one in answer.sources)
    run.save("\n\n".join(filter(None, (answer.text, cited, *answer.warnings))))


def suggest_triage(run: JobRun) -> None:
    answer_prompt(run, _TRIAGE)


def rank_the_brief(run: JobRun) -> None:
    board, _, parts = read_brief(run.caller.workspace)
    ranked = ranked_brief(run.caller, board, parts)
    run.save(f"{ranked.text}\n\n{ranked.warning or ''}")
