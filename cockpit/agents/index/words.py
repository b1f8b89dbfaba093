"""Finding what was said. The table of words is filled when a search first needs it."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct

from cockpit.agents.index.database import Damaged, Database, transaction
from cockpit.agents.index.sources import IndexedFile, pieces
from cockpit.agents.transcript import USER, Said, digest
from cockpit.base.search.matching import best_rows, query_phrases
from cockpit.base.search.ranking import create_word_table
from cockpit.base.search.words import searchable

_PIECES_AT_ONCE = 40
_LOW_BITS = 20


class Wanted(Struct, frozen=True):
    by_user: bool | None = None
    since: float = 0
    until: float = 4e9


class FoundWords(Struct, frozen=True):
    source: IndexedFile
    said: Said
    piece: int
    place: int
    score: float


def _row_id(said: Said) -> int:
    """An id made of the words' time, a digest and the speaker, so that ids sort and a fork's copy has the
    same.
    """
    return int(said.ts * 1000) << _LOW_BITS | (digest(said.id) << 1) % (1 << _LOW_BITS) | (said.who == USER)


def _searched(database: Database) -> dict[int, int]:
    """How many pieces of each source are in the table of words."""
    return dict(database.execute("SELECT id, searchable FROM sources"))


def _has_table(database: Database) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'words'").fetchone())


def _entries(
    database: Database, source: IndexedFile, first: int, end: int
) -> Iterator[tuple[int, int, int, Said]]:
    for number, piece in enumerate(pieces(database, source, "said", first, end), first):
        yield from ((_row_id(said), number, place, said) for place, said in enumerate(piece.said))


def behind(database: Database, sources: Sequence[IndexedFile]) -> list[IndexedFile]:
    done = _searched(database)
    return [source for source in sources if source.is_main and done.get(source.id, 0) < source.pieces]


def add_words(
    database: Database, sources: Sequence[IndexedFile], progress: Callable[[int, int], None] | None = None
) -> None:
    waiting = sorted(behind(database, sources), key=lambda source: -source.summary.head.started)
    total = sum(source.offset for source in waiting)
    while waiting:
        with transaction(database):
            if not _has_table(database):
                create_word_table(database, "words", contentless=True)
            done, room = _searched(database), _PIECES_AT_ONCE
            while waiting and room:
                source = waiting[-1]
                first = min(done.get(source.id, source.pieces), source.pieces)
                end = min(source.pieces, first + room)
                _add(database, source, first, end)
                room -= end - first
                if end == source.pieces:
                    waiting.pop()
        if progress:
            progress(total - sum(source.offset for source in waiting), total)


def _add(database: Database, source: IndexedFile, first: int, end: int) -> None:
    entries = {entry[0]: entry for entry in _entries(database, source, first, end)}
    span = min(entries, default=0), max(entries, default=0)
    held = dict(database.execute("SELECT id, copied FROM said WHERE id BETWEEN ? AND ?", span))
    rows = [
        (key, source.id, piece, place, copied)
        for key, piece, place, said in entries.values()
        if (copied := 2 * (said.line <= source.summary.copied_until) + source.is_kept) < held.get(key, 4)
    ]
    database.executemany("REPLACE INTO said VALUES (?, ?, ?, ?, ?)", rows)
    texts = ((key, searchable(entries[key][3].text)) for key in sorted(entries.keys() - held.keys()))
    database.executemany("INSERT INTO words(rowid, body) VALUES (?, ?)", texts)
    database.execute("UPDATE sources SET searchable = max(searchable, ?) WHERE id = ?", (end, source.id))


def remove_source(database: Database, source: IndexedFile, others: Iterable[IndexedFile]) -> None:
    """A table that holds no text must be given a text to take out."""
    if not (source.is_main and _has_table(database)):
        return
    for key, _, _, said in _entries(database, source, 0, source.pieces):
        if database.execute("DELETE FROM said WHERE id = ? AND source = ?", (key, source.id)).rowcount:
            sql = "INSERT INTO words(words, rowid, body) VALUES ('delete', ?, ?)"
            database.execute(sql, (key, searchable(said.text)))
    # Its forks' copies, if it has any, now stand for it.
    kin = [
        one
        for one in others
        if one.summary.head.started == source.summary.head.started or one.summary.copied_until
    ]
    database.executemany("UPDATE sources SET searchable = 0 WHERE id = ?", ((one.id,) for one in kin))


def compact(database: Database) -> None:
    """Rewrite the table of words. Until then, a word that was taken out is only marked so."""
    if _has_table(database):
        database.execute("INSERT INTO words(words) VALUES ('optimize')")


def search(
    database: Database, sources: Sequence[IndexedFile], query: str, wanted: Wanted, limit: int, typing: bool
) -> list[FoundWords]:
    """Search what was said. The best hit comes first, and the later of two that are as good."""
    by_id = {source.id: source for source in sources}
    if not _has_table(database):
        return []
    first, end = (int(ts * 1000) << _LOW_BITS for ts in (wanted.since, wanted.until))
    where = f"words.rowid >= {first} AND words.rowid < {end}"
    where += "" if wanted.by_user is None else f" AND words.rowid & 1 = {int(wanted.by_user)}"
    where += f" AND (SELECT source FROM said WHERE id = words.rowid) IN ({','.join(map(str, by_id))})"
    found, read = [], dict[tuple[int, int], list[Said]]()
    for key, score in best_rows(
        database, query_phrases(database, query, typing), limit, where, "DESC"
    ).items():
        owner, piece, place = database.execute(
            "SELECT source, piece, place FROM said WHERE id = ?", (key,)
        ).fetchone()
        source = by_id[owner]
        if piece >= source.pieces:
            continue
        if (owner, piece) not in read:
            read[owner, piece] = next(pieces(database, source, "said", piece, piece + 1)).said
        said = read[owner, piece][place : place + 1]
        if not said or _row_id(said[0]) != key:
            raise Damaged("a word points to other words")
        if said[0].turn not in source.history.rewound:
            found.append(FoundWords(source, said[0], piece, place, score))
    return found


def exchange_around(database: Database, found: FoundWords) -> list[Said]:
    """The user's words that opened its turn, the words themselves, and the turn's last."""

    def in_turn(numbers: range) -> Iterator[Said]:
        for number in numbers:
            said = next(pieces(database, found.source, "said", number, number + 1)).said
            yield from (one for one in said[:: numbers.step] if one.turn == found.said.turn)
            if said and said[:: numbers.step][-1].turn != found.said.turn:
                return

    opening = [one for one in in_turn(range(found.piece, -1, -1)) if one.who == USER][::-1]
    closing = [*in_turn(range(found.piece, found.source.pieces))][-1:]
    return sorted(
        {one.id: one for one in (*opening, found.said, *closing)}.values(), key=lambda one: one.line
    )
