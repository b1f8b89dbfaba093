"""The one way to parse the JSON in a user's file."""

import json
from functools import lru_cache
from typing import Any

from cockpit.base.files.limits import MAX_NESTING, TOO_DEEP, is_too_deep


def parse_json(text: str) -> Any:
    """Parse JSON, refusing what is too deep for later code to walk. Every failure is a ValueError."""
    try:
        value = json.loads(text)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    if text.count("[") + text.count("{") > MAX_NESTING and is_too_deep(value):
        raise ValueError(TOO_DEEP)
    return value


@lru_cache(maxsize=256)
def _plain(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")


def plain_keys(record: dict[str, Any]) -> dict[str, Any]:
    """Keys in lower case without `_` or `-`, so that `filesTouched` is `files_touched`."""
    return dict(zip(map(_plain, record), record.values(), strict=True))
