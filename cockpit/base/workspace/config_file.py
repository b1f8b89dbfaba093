"""Reading a config file into checked values."""

import json
import re
import shlex
import sys
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from cockpit.base.files.errors import FileError
from cockpit.base.files.limits import MAX_CONFIG_BYTES, MAX_NESTING, TOO_DEEP, is_too_deep
from cockpit.base.files.problems import Problem
from cockpit.base.files.text import Document, read_document
from cockpit.base.workspace.config import Config

SETTINGS = {str(setting.metadata["key"]): setting for setting in fields(Config)}
SAFE = {key: one.metadata["safe"] for key, one in SETTINGS.items() if one.metadata.get("safe") is not None}
"""Each safeguard has the value here that it takes when its line cannot be read."""
_DEFAULTS = Config()
_DEEP_KEY = rf"""(?m)^[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{MAX_NESTING}}}"""


def split_command(text: str) -> tuple[str, ...]:
    """A command line as a list, leaving the backslashes of Windows paths alone."""
    if sys.platform == "win32":
        return tuple(word.strip('"') for word in shlex.split(text, posix=False))
    return tuple(shlex.split(text))


def _key(written: str) -> str:
    return written.lower().replace("-", "_")


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and bool(0 <= value < 1e12)


def _checked(key: str, value: Any) -> Any:
    setting = SETTINGS[key]
    default = getattr(_DEFAULTS, setting.name)
    choices = setting.metadata.get("choices")
    if choices and isinstance(value, str | list):
        value = _lowered(value) if isinstance(value, str) else list(map(_lowered, value))
    if type(default) is int and isinstance(value, str) and re.fullmatch(r"[0-9]{1,15}", value.strip()):
        value = int(value)
    if isinstance(default, tuple):
        if isinstance(value, str):
            value = (
                [value] if key.startswith(("paths.", "alerts.channels", "recall.")) else split_command(value)
            )
        if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
            raise ValueError("must be a list of strings")
        value = tuple(value)
    elif setting.metadata.get("nested"):
        if not isinstance(value, dict) or not all(isinstance(item, dict) for item in value.values()):
            raise ValueError(f"must hold only tables, such as [{key}.name]")
        value = {name: {_key(k): v for k, v in table.items()} for name, table in value.items()}
        # Trust is kept as JSON, which has no dates.
        value = json.loads(json.dumps(value, default=str))
    elif key == "usage.rate":
        if not _is_amount(value):
            raise ValueError("must be a number, 0 or more")
    elif key == "usage.rates":
        if not isinstance(value, dict) or not all(map(_is_amount, value.values())):
            raise ValueError("must be a table of numbers, 0 or more")
    elif isinstance(default, dict):
        if not isinstance(value, dict) or not all(isinstance(item, str) for item in value.values()):
            raise ValueError("must be a table of strings")
    elif isinstance(default, float):
        if type(value) not in (int, float) or not 0 <= value <= setting.metadata["most"]:
            raise ValueError(f"must be a number from 0 to {setting.metadata['most']}")
    elif type(value) is not type(default) or (isinstance(value, int) and value < 0):
        kinds = {int: "a whole number, 0 or more", str: "a string", bool: "true or false"}
        raise ValueError(f"must be {kinds[type(default)]}")
    if choices and not set(value if isinstance(value, tuple) else [value]) <= set(choices):
        raise ValueError(f"must be among: {', '.join(choices)}")
    if "\\x00" in repr(value):
        raise ValueError("must not hold a NUL")
    return value


def _flat(text: str) -> dict[str, Any]:
    """This parses TOML into values by dotted key, as they were written."""
    import tomllib

    # tomllib slows down with the square of a dotted key's length.
    if re.search(_DEEP_KEY, text) or is_too_deep(tables := tomllib.loads(text)):
        raise RecursionError
    flat: dict[str, Any] = {}
    for table, content in tables.items():
        if isinstance(content, dict) and table.lower() not in SETTINGS:
            flat.update({f"{table}.{name}": value for name, value in content.items()})
        else:
            flat[table] = content
    return flat


def _sound_tables(text: str) -> tuple[dict[str, Any], list[str]]:
    """A file that is not TOML yields the tables that are, and the names that its other lines try to set.

    A table goes whole, since a command that lacks one line of its list is another command.
    """
    flat: dict[str, Any] = {}
    lost = []
    for table in re.split(r"(?m)^(?=[ \t]*\[)", text):
        try:
            values = _flat(table)
        except ValueError:
            lost += re.findall(r"""(?m)^[^\w#\n]*+(?:\w++\.)?([\w-]++)""", table)
            continue
        for key, value in values.items():
            earlier = flat.get(key, value)
            if isinstance(earlier, dict) and isinstance(value, dict):
                value = earlier | value
            elif earlier != value:
                lost.append(key)
            flat[key] = value
    return flat, lost


def _not_toml(document: Document, error: ValueError) -> Problem:
    place = re.search(r"line (\d+)", str(error))
    line = int(place[1]) if place else None
    unseen = line and "\xa0" in "".join(document.lines[line - 1 : line])
    cause = "this line has a no-break space" if unseen else error
    return Problem(document.path, line, f"this table is ignored, as it is not TOML: {cause}")


def _safeguards(path: Path, lost: Iterable[str]) -> tuple[dict[str, Any], list[Problem]]:
    """Each safeguard that one of the `lost` keys may have meant takes its safe value."""
    import difflib

    names = {_key(key).rpartition(".")[2] for key in lost}
    misspelled = names - {key.rpartition(".")[2] for key in SETTINGS}
    values = {}
    for key, value in SAFE.items():
        name = key.rpartition(".")[2]
        if name in names or difflib.get_close_matches(name, misspelled, 1, 0.75):
            values[key] = value
    if not values:
        return {}, []
    taken = ", ".join(f"{key} = {json.dumps(value)}" for key, value in values.items())
    return values, [Problem(path, None, f"until it is mended, Cockpit takes the safe side: {taken}")]


def read_config(path: Path) -> tuple[dict[str, Any], list[Problem]]:
    """This gives the valid values by dotted key. A bad one is reported, and is made safe or left out."""
    if not path.exists():
        return {}, []
    problems, lost = [], list[str]()
    try:
        document = read_document(path, MAX_CONFIG_BYTES)
        try:
            flat = _flat(document.text)
        except ValueError as error:
            problems.append(_not_toml(document, error))
            flat, lost = _sound_tables(document.text)
    except (FileError, RecursionError) as error:
        cause = error.cause if isinstance(error, FileError) else TOO_DEEP
        safe, notice = _safeguards(path, SAFE)
        return safe, [Problem(path, None, f"ignored: {cause}; {notice[0].message}")]

    values = {}
    for written, value in flat.items():
        key = _key(written)
        try:
            if key not in SETTINGS:
                raise ValueError(_unknown(key))
            values[key] = _checked(key, value)
        except ValueError as error:
            name = written.rpartition(".")[2]
            line = next(
                (n for n, text in enumerate(document.lines, 1) if text.lstrip().startswith(name)), None
            )
            problems.append(Problem(path, line, f"{written} {error}"))
            lost.append(key)
    if not lost:
        return values, problems
    safe, notice = _safeguards(path, lost)
    return values | safe, problems + notice


def _unknown(key: str) -> str:
    import difflib

    name = key.rpartition(".")[2]
    close = [k for k in SETTINGS if k.endswith(f".{name}")] or difflib.get_close_matches(key, SETTINGS, 1)
    return "is not a setting" + (f"; did you mean {close[0]}?" if close else "")
