"""A corpus ten times the size of another: nine copies under new ids, and one transcript of 700 MB."""

import json
import os
import re
import uuid
from pathlib import Path
from typing import Any

_COPIES = 9
_GIANT = 700_000_000
_THREAD = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_IDS = (b'"msg_', b'"req_', b'"toolu_', b'"uuid":"', b'"parentUuid":"')


def truth_of(corpus: Path) -> dict[str, Any]:
    return json.loads((corpus / "truth.json").read_text())


def _renamed(thread: str, copy: int) -> str:
    return str(uuid.uuid5(uuid.UUID(thread), str(copy)))


def as_copy(data: bytes, mark: int, thread: str, new_thread: str) -> bytes:
    """The same rows in another thread, with ids that no other copy has."""
    for start in _IDS:
        data = data.replace(start, start + b"%02x" % mark)
    return data.replace(thread.encode(), new_thread.encode())


def _tokens(data: bytes, kinds: list[str]) -> dict[str, int]:
    """Counted without Cockpit's readers, since it is what they are checked against."""
    messages = (json.loads(line).get("message", {}) for line in data.splitlines() if b'"usage"' in line)
    last = {message["id"]: message["usage"] for message in messages if "usage" in message}
    return {kind: sum(usage[kind] for usage in last.values()) for kind in kinds}


def enlarge(corpus: Path, large: Path) -> None:
    """Does nothing if `large` is already complete."""
    if (large / "truth.json").exists():
        return
    truth, paths = truth_of(corpus), sorted(corpus.glob("projects/**/*.jsonl"))
    for path in paths:
        data, name, times = path.read_bytes(), path.relative_to(corpus).as_posix(), path.stat()
        thread = _THREAD.findall(name)[0]
        for copy in range(_COPIES):
            target = large / name.replace(thread, _renamed(thread, copy))
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(as_copy(data, copy, thread, _renamed(thread, copy)))
            os.utime(target, (times.st_atime, times.st_mtime))

    seed = max(paths, key=lambda path: path.stat().st_size)
    data, giant = seed.read_bytes(), _renamed(seed.stem, _COPIES)
    repeats = -(-_GIANT // len(data))
    with (large / seed.relative_to(corpus)).with_stem(giant).open("wb") as file:
        for repeat in range(repeats):
            file.write(as_copy(data, _COPIES + repeat, seed.stem, giant))

    extra, contexts = _tokens(data, list(truth["tokens"])), truth["last_context"]
    copies = {_renamed(thread, copy): size for copy in range(_COPIES) for thread, size in contexts.items()}
    totals = {kind: _COPIES * count + repeats * extra[kind] for kind, count in truth["tokens"].items()}
    summary = {"tokens": totals, "last_context": {giant: contexts[seed.stem]} | copies}
    (large / "truth.json").write_text(json.dumps(summary))
