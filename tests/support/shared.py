"""Public sample files. They are read where they lie, and tests that need them skip without them."""

import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
UNDER_WINE = "WINEPREFIX" in os.environ and os.name == "nt"
DATA = Path(os.environ.get("COCKPIT_TEST_DATA") or REPOSITORY.parent / "shared" / "data")
needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="the public sample files (../shared/data) are absent"
)
