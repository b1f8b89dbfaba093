"""Reading transcripts on a second core while the app starts."""

import contextlib
import gc
import os
import time
from pathlib import Path

from cockpit.agents.index.place import index_path
from cockpit.base.files.dates import DAY
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.paths import stamp
from cockpit.base.system.heap import give_memory_back
from cockpit.base.system.helpers import helped_by
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.sessions.survey import Survey


def _read(root: Path) -> None:
    if hasattr(os, "nice"):
        os.nice(5)
    give_memory_back()
    with contextlib.suppress(CockpitError):
        survey = Survey(open_workspace(root))
        job = survey.threads.reading_job(survey.candidates())
        del survey
        gc.collect()
        job()


def warming(root: Path) -> contextlib.AbstractContextManager[None]:
    """Read transcripts in a helper process meanwhile, if the index is missing or a day behind."""
    written = (stamp(index_path()) or (0,))[0] / 1e9
    return helped_by(1, _read, root) if time.time() - written > DAY else contextlib.nullcontext()
