"""Items and cards as JSON. These fields are public."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cockpit.base.files.dates import iso, local_day
from cockpit.base.files.paths import relative
from cockpit.core.triage.packet import Card
from cockpit.core.triage.records import AgedItem
from cockpit.core.triage.trend import Day


def item_json(pending: AgedItem, root: Path) -> dict[str, Any]:
    item = pending.item
    return {
        "id": item.id,
        "title": item.title,
        "path": relative(item.path, root),
        "line": item.line,
        "open": item.open,
        "status": item.status.replace("BLOCKED ", "BLOCKED_") or None,
        "session": item.session,
        "waits_on": item.waits_on or None,
        "since": iso(pending.since),
        "age_days": pending.age_days,
        "age_source": pending.source or None,
        "deferred_until": str(local_day(item.deferred_until)) if item.deferred_until else None,
        "flags": list(pending.flags),
    }


def trend_json(days: Sequence[Day]) -> list[dict[str, Any]]:
    return [{"day": str(d.day), "added": d.added, "closed": d.closed, "counts": d.counts} for d in days]


def packet_json(cards: Sequence[Card], root: Path) -> dict[str, Any]:
    def card_json(card: Card) -> dict[str, Any]:
        answer = {"choice": card.answer.choice or None, "state": card.answer.state, "note": card.answer.note}
        extra = {"blocks": list(card.blocks), "choices": list(card.choices), "delivered": card.delivered}
        return item_json(card.pending, root) | extra | answer

    return {"items": [card_json(card) for card in cards]}
