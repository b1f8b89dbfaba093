"""The export writes four JSON files for outside dashboards."""

import json
from pathlib import Path
from typing import Any

from cockpit.base.files.atomic import read_bytes, rewrite
from cockpit.base.files.dates import DAY, iso
from cockpit.base.files.errors import FileError
from cockpit.base.files.json_text import parse_json
from cockpit.base.files.recent_records import recent
from cockpit.base.files.secrets import mask_all
from cockpit.base.files.text import Document
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.report import status_json
from cockpit.core.sessions.fanout_log import fanout_log
from cockpit.core.triage.packet import build_packet
from cockpit.core.triage.report import item_json, packet_json, trend_json
from cockpit.core.triage.trend import read_trend
from cockpit.features.usage.fanout import fanout_json

_MARK = "session-cockpit"


def _check_ours(path: Path, data: bytes | None) -> None:
    try:
        ours = data is None or parse_json(Document.from_bytes(path, data).text)["generator"] == _MARK
    except (FileError, ValueError, LookupError, TypeError):
        ours = False
    if not ours:
        raise FileError(path, "Cockpit did not write this file, and will not replace it")


def export(workspace: Workspace, folder: Path) -> list[Path]:
    builder = BoardBuilder(workspace)
    board = builder.build()
    triage = {"items": [item_json(p, board.root) for p in board.pending if p.item.open]}
    reports: dict[str, dict[str, Any]] = {
        "sessions.json": status_json(board),
        "pending-triage-report.json": triage
        | {"trend": trend_json(read_trend(workspace, board.pending, board.now))},
        "decision-packet.json": packet_json(build_packet(workspace, board.pending), board.root),
        "fanout-summary.json": fanout_json(
            builder.survey, recent(fanout_log(workspace), board.now - 8 * DAY, board.now), 7
        ),
    }
    for name in reports:
        _check_ours(folder / name, read_bytes(folder / name))
    for name, report in reports.items():
        _write(folder / name, {"generator": _MARK, "generated": iso(board.now), **mask_all(report)})
    return [folder / name for name in reports]


def _write(path: Path, report: dict[str, Any]) -> None:
    def replace(old: bytes | None) -> bytes:
        _check_ours(path, old)
        return json.dumps(report, indent=2).encode() + b"\n"

    rewrite(path, replace)
