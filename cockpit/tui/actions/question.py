"""The app's ways into a question for a model, whose modules load only once one is asked."""

from cockpit.base.files.errors import CockpitError
from cockpit.features.catalog import BY_ID
from cockpit.tui.command_box import Offer
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Option

_SENTENCE = 3


def with_question(app: Host, typed: str, options: list[Option[Offer]]) -> list[Option[Offer]]:
    """The Ask box's options, and one that asks if the text reads as a question, not as a mistyped command."""
    text = typed.strip()
    question = text[4:].strip() if text.lower().startswith("ask ") else text
    plainly = question != text or (text.endswith("?") and len(text) > 1)
    if not (plainly or len(text.split()) >= _SENTENCE):
        return options
    from cockpit.agents.llm.routes import chain

    try:
        note = f"spends tokens on {chain(app.workspace.config, 'orchestrator')[0].name}"
    except CockpitError:
        note = "no model is set up; Enter says how to add one"
    asking = Option(Offer(BY_ID["ask"], None, question), f"ask: {question}", note)
    others = [option for option in options if option.value.action.id != "ask"]
    return [asking, *others] if plainly else [*others, asking]


async def ask(app: Host, question: str = "") -> None:
    # Not in a thread: keys typed meanwhile would reach the page as actions, before the dialog is there.
    from cockpit.tui.actions.ask import converse

    await converse(app, question)


async def ask_from_dock(app: Host, offer: Offer) -> None:
    app.note_use("ask")
    await ask(app, "" if offer.reason == offer.action.help else offer.reason)
