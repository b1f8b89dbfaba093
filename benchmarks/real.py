"""Commands on real threads, and on ten times as many."""

import json
import re
import tempfile
import uuid
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.commands import against_ccusage
from benchmarks.figures import Figure
from benchmarks.rig import scratch_environment, timed

_REPORTS = ("status", "brief", "usage --all", "timeline", "recall checkpoint --transcripts")
_ID = re.compile(rb'"(?:msg|req|toolu)_')


def _workspace_of(corpus: Path) -> Path:
    texts = (path.read_bytes() for path in corpus.glob("projects/*/*.jsonl"))
    found = next(filter(None, (re.search(rb'"cwd":("[^"]+")', text) for text in texts)))
    return Path(json.loads(found[1]))


def _multiply(corpus: Path, folder: Path) -> None:
    """Each copy gets ids of its own, or it would be taken for a fork and counted once."""
    for path in corpus.glob("projects/*/*.jsonl"):
        data, project = path.read_bytes(), folder / "projects" / path.parent.name
        project.mkdir(parents=True, exist_ok=True)
        for copy in range(10):
            thread = str(uuid.uuid4())
            own = _ID.sub(rb"\g<0>%d" % copy, data.replace(path.stem.encode(), thread.encode()))
            own = re.sub(rb'([uU]uid":")[0-9a-f]', rb"\g<1>%d" % copy, own)
            (project / f"{thread}.jsonl").write_bytes(own)


def commands(options: Namespace) -> Iterator[Figure]:
    if not options.real:
        return
    root = _workspace_of(options.real)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        usual = scratch_environment(folder / "usual", options.real)
        yield from against_ccusage(options, "`usage --all`", usual, root, within=(1, 0.2))
        _multiply(options.real, folder / "claude")
        large = scratch_environment(folder / "large", folder / "claude")
        for report in _REPORTS:
            command = ["cockpit", *report.split()]
            # The first run fills the cache.
            runs = [[timed(command, env, root)[0] for env in (large, usual)] for _ in range(options.runs + 1)]
            tenfold, once = (median(times) for times in zip(*runs[1:], strict=True))
            yield Figure(
                f"`{report}`, cached, ten times the threads", tenfold, "s", once, "The real threads", 2
            )
