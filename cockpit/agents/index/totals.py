"""Tokens by file and quarter of an hour. Each reply counts once, however many files hold a copy."""

import os
from array import array
from collections.abc import Iterable, Sequence
from itertools import groupby

import msgspec

from cockpit.agents.index.database import Database
from cockpit.agents.index.sources import IndexedFile, blobs, replies_of, sealed, unsealed
from cockpit.agents.transcript import QUARTER_HOUR, Reply, Tokens


class _Counted(msgspec.Struct, array_like=True, gc=False):
    edition: tuple[int, bool]
    quarters: dict[int, Tokens]


def _by_quarter(replies: Iterable[Reply]) -> dict[int, Tokens]:
    quarters: dict[int, Tokens] = {}
    for quarter, run in groupby(replies, lambda reply: int(reply.ts) // QUARTER_HOUR):
        quarters[quarter] = Tokens.sum([quarters.get(quarter) or Tokens(), *run])
    return quarters


def count_tokens(
    database: Database, scope: str, sources: Sequence[IndexedFile], filed: set[str]
) -> list[dict[int, Tokens]]:
    """Count each source's tokens.

    The last count for the `scope` is stored, and only what changed is redone.
    """
    name = os.fsencode(scope)
    row = database.execute("SELECT totals FROM totals WHERE scope = ?", (name,)).fetchone()
    counted = msgspec.msgpack.decode(unsealed(row[0]), type=dict[int, _Counted]) if row else {}
    editions = {source.id: (source.pieces, source.thread in filed) for source in sources}
    if counted.keys() - editions.keys():
        counted = {}
    if stale := [s for s in sources if s.id not in counted or counted[s.id].edition != editions[s.id]]:
        for source, replies in counted_replies(database, sources, stale, filed):
            counted[source.id] = _Counted(editions[source.id], _by_quarter(replies))
        database.execute("REPLACE INTO totals VALUES (?, ?)", (name, sealed(msgspec.msgpack.encode(counted))))
    return [counted[source.id].quarters for source in sources]


def counted_replies(
    database: Database, sources: Sequence[IndexedFile], stale: Sequence[IndexedFile], filed: set[str]
) -> Iterable[tuple[IndexedFile, Iterable[Reply]]]:
    """The replies that count for each `stale` source, and for each source that shares a reply with one."""
    keys = {s.id: array("q", b"".join(map(unsealed, blobs(database, s, "keys")))) for s in sources}

    def with_relatives(some: Sequence[IndexedFile]) -> Sequence[IndexedFile]:
        if len(some) == len(sources):
            return some
        own, theirs = {source.id for source in some}, {key for source in some for key in keys[source.id]}
        return [source for source in sources if source.id in own or not theirs.isdisjoint(keys[source.id])]

    changed = with_relatives(stale)
    family = with_relatives(changed)
    shared = _repeated(keys[source.id] for source in family)
    best: dict[int, tuple[tuple[object, ...], int]] = {}
    # The original outranks a fork's copy, and a finished reply one that was copied half-way.
    for source in sorted(family, key=lambda s: (s.is_kept, s.summary.last_active, s.thread)):
        if not shared.isdisjoint(keys[source.id]):
            for key, reply in replies_of(database, source).items():
                rank = (not reply.copied, reply.context > 0, reply.output, source.thread in filed)
                if key in shared and (key not in best or rank > best[key][0]):
                    best[key] = rank, source.id
    for source in changed:
        replies = replies_of(database, source)
        for key in shared.intersection(replies):
            if best[key][1] != source.id:
                del replies[key]
        yield source, replies.values()


def _repeated(groups: Iterable[Sequence[int]]) -> set[int]:
    seen: set[int] = set()
    repeated: set[int] = set()
    for group in groups:
        repeated |= seen.intersection(group)
        seen.update(group)
    return repeated
