"""This module reads a Cairn installation's databases, which are never opened in place."""

import contextlib
import hashlib
import shutil
import sqlite3
import tempfile
from pathlib import Path
from typing import Any

from cockpit.base.files.dates import timestamp
from cockpit.base.files.errors import FileError
from cockpit.base.files.json_text import parse_json
from cockpit.features.calibration import edits
from cockpit.features.calibration.exchange import Archive, Phrasing, Switch, checked
from cockpit.features.calibration.records import (
    EVERYWHERE,
    OUTCOMES,
    Delivery,
    DoubtfulCase,
    Preference,
    State,
)

Record = dict[str, Any]
_DURABLE, _EPHEMERAL = "cairn.db", "cairn-ephemeral.db"


def _tables(path: Path, *names: str) -> dict[str, list[Record]]:
    """Read the tables from a copy, since even a reader changes a write-ahead log's index."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            shutil.copyfile(path, Path(folder, "copy"))
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(f"{path}-wal", Path(folder, "copy-wal"))
            with contextlib.closing(sqlite3.connect(Path(folder, "copy"))) as database:
                database.row_factory = sqlite3.Row
                database.text_factory = lambda data: data.decode(errors="replace")
                there = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
                return {n: [*map(dict, database.execute(f"SELECT * FROM {n}"))] for n in names if n in there}
        except OSError as error:
            raise FileError(path, error) from error
        except sqlite3.Error as error:
            raise FileError(path, str(error)) from error


def _time(text: object) -> float:
    """Cairn's times are UTC, with no mark that says so."""
    return timestamp(f"{text}Z" if len(str(text)) == 19 else text) or 0


def _row(record: Record) -> Preference:
    state: State = "live"
    if record.get("superseded_by"):
        state = "superseded"
    elif record.get("archived_at"):
        state = "muted" if record.get("archive_reason") == "muted" else "archived"
    counts: Record = {name: int(record.get(f"{name}_count") or 0) for name in ("delivered", *OUTCOMES)}
    # Cairn delivers a row that has nothing to be matched by with every prompt.
    is_general = record.get("layer") == "general" or not (
        record.get("embedding") or _prompts(record) or record.get("kw")
    )
    return Preference(
        str(record["content"]),
        str(record["source"]),
        0.5 if record.get("confidence") is None else float(record["confidence"]),
        id=int(record["id"]),
        uid="cairn-"
        + hashlib.sha256(
            f"{record['id']} {record.get('created_at')} {record['content']}".encode()
        ).hexdigest()[:18],
        keywords=str(record.get("kw") or ""),
        pinned=bool(record.get("pinned")),
        layer="general" if is_general else "subject",
        thread=str(record.get("session_scope") or ""),
        state=state,
        superseded_by=record.get("superseded_by"),
        origin=str(record.get("origin_session_id") or ""),
        created=_time(record.get("created_at")),
        **counts,
    )


def _prompts(record: Record) -> list[str]:
    try:
        found = parse_json(record.get("qf") or "[]")
    except (ValueError, TypeError):
        found = record["qf"]
    items = found if isinstance(found, list) else [found]
    return [text for text in items if isinstance(text, str)]


def _delivery(record: Record) -> Delivery:
    return Delivery(
        int(record["row_id"]),
        str(record["session_id"]),
        _time(record.get("delivered_at")),
        turn=int(record.get("turn_index") or 0),
        similarity=None if record.get("similarity") is None else float(record["similarity"]),
        outcome=record["outcome"] if record.get("outcome") in OUTCOMES else None,
        evidence=str(record.get("outcome_evidence") or ""),
    )


def _switch(record: Record) -> Switch | None:
    key, value = str(record["key"]).removeprefix("calibration_"), str(record["value"])
    thread = EVERYWHERE if record["session_id"] == "__global__" else str(record["session_id"])
    if key.startswith("mute_") and key[5:].isdecimal() and thread and value == "1":
        return Switch(thread, edits.mute_key(int(key[5:])), value)
    wanted = (key, value) == ("disabled", "1") or (key == "mode" and value in edits.MODES)
    return Switch(thread, key, value) if wanted else None


def read_cairn(path: Path) -> Archive:
    """`path` is the durable database, or a checkout or folder that holds it."""
    if path.is_dir():
        path = path / _DURABLE if (path / _DURABLE).exists() else path / "cairn" / _DURABLE
    tables = _tables(path, "calibration_rows", "calibration_qf_embeddings", "calibration_review_queue")
    if "calibration_rows" not in tables:
        raise FileError(path, "it has no table calibration_rows, so it is not Cairn's main database")
    if path.with_name(_EPHEMERAL).exists():
        tables |= _tables(path.with_name(_EPHEMERAL), "calibration_deliveries", "hook_state")
    try:
        archive = Archive([_row(record) for record in tables["calibration_rows"]])
        archive.phrasings = [
            Phrasing(r["id"], text) for r in tables["calibration_rows"] for text in _prompts(r)
        ]
        archive.phrasings += [
            Phrasing(r["row_id"], str(r["qf_text"])) for r in tables.get("calibration_qf_embeddings", ())
        ]
        judged = {row.id: row.judged for row in archive.rows}
        archive.reviews = [
            DoubtfulCase(
                r["row_id"],
                str(r["suggestion_type"]),
                "queued by Cairn",
                _time(r.get("surfaced_at")),
                judged.get(r["row_id"], 0),
            )
            for r in tables.get("calibration_review_queue", ())
            if not r.get("resolved_at")
        ]
        archive.deliveries = [_delivery(record) for record in tables.get("calibration_deliveries", ())]
        archive.switches = list(filter(None, map(_switch, tables.get("hook_state", ()))))
    except (KeyError, TypeError, ValueError) as error:
        raise FileError(path, f"its tables are not as Cairn writes them: {error!r}") from None
    return checked(path, archive)
