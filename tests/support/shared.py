"""Public sample files. They are read where they lie, and tests that need them skip without them."""

import os
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
UNDER_WINE = "WINEPREFIX" in os.environ and os.name == "nt"
DATA = Path(os.environ.get("COCKPIT_TEST_DATA") or REPOSITORY.parent / "shared" / "data")
needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="the public sample files (../shared/data) are absent"
)


def need_program(name):
    """Its path. Without it the test skips, or fails where every program is meant to be there."""
    if not (path := shutil.which(name)):
        pytest.fail(f"needs {name}") if os.environ.get("COCKPIT_TEST_REQUIRE") else pytest.skip(
            f"needs {name}"
        )
    return path
