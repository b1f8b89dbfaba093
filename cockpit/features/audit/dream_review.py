"""A model can review the audit's findings."""

import json

from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import QUOTATION, Request
from cockpit.base.files.phrases import quotation
from cockpit.features.audit.report import Audit

_SYSTEM = f"""\
The quotation is an audit of how someone worked with coding agents for 30 days, with the counts of \
the 30 before. Write a short review in markdown. First give a table of patterns, each with its severity \
(growing, steady or fading) and its evidence, citing findings by id. Then give the one change that would \
help most, and last, what has got better and is worth keeping. Claim nothing that the audit does not show. \
{QUOTATION}"""


def dream_review(caller: Caller, done: Audit) -> str:
    if not done.trend:
        return "There is nothing to review, so no model was asked."
    data = done.as_json()
    material = json.dumps(data | {"findings": data["findings"][:30]}, ensure_ascii=False, indent=1)
    return caller.call("judge", Request(_SYSTEM, (quotation(material, 60_000),))).text
