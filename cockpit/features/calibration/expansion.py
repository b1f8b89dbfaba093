"""A model can write the keywords and example prompts by which a preference is found."""

from collections.abc import Sequence

from msgspec import Struct

from cockpit.agents.llm.answers import one_object
from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import QUOTATION, Request
from cockpit.base.files.phrases import as_typed, quotation
from cockpit.features.calibration import edits, embedder, phrasings, rows
from cockpit.features.calibration.records import Preference
from cockpit.features.calibration.store import Store, writing

_SYSTEM = f"""\
A user has stored a preference for their coding agent. It will be shown only when a prompt shares words with \
what you write now. Give "keywords": 40 words or two-word terms that nearly always mean this subject when \
typed to a coding agent, including jargon, slang, tools and symptoms, and no word that is common in other \
subjects. Give "prompts": 20 short, varied things that the user might type when the preference applies, most \
of which only imply the subject. Give "other_senses": 25 single words that would show that one of the user's \
own keywords is meant in another sense, as "stomach" does for "bug". Reply with one JSON object alone. \
{QUOTATION}"""


class Expansion(Struct):
    keywords: list[str]
    prompts: list[str]
    other_senses: list[str] = []


def _terms(texts: Sequence[str], most: int, mark: str = "") -> list[str]:
    return [mark + term for text in texts[:most] if (term := as_typed(text.replace(",", " "))[:40])]


def apply_expansion(store: Store, row: Preference, more: Expansion) -> Preference:
    """The user's own keywords stay first, and their wording, pin and layer stay as they are."""
    own = [term.strip() for term in row.keywords.split(",") if term.strip()]
    terms = [*own, *_terms(more.keywords, 60), *_terms(more.other_senses, 40, phrasings.OTHER_SENSE)]
    row = rows.change(store, row, rows.USER, "expand", keywords=", ".join(dict.fromkeys(terms)))
    edits.rephrase(
        store, row, [*phrasings.of_row(store, row.id, phrasings.GIVEN), *more.prompts[:30]], "expand"
    )
    return row


def expand(caller: Caller, row: Preference) -> Preference:
    asked = f"The preference:\n{quotation(row.content)}\nIts keywords:\n{quotation(row.keywords or 'none')}"
    request = Request(_SYSTEM, (asked,), shape=Expansion)
    more = one_object(caller.call(caller.workspace.config.calibration_model, request), Expansion)
    with writing() as store:
        row = apply_expansion(store, rows.get(store, row.id), more)
    embedder.backfill(caller.workspace, 3)
    return row
