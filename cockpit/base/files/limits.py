"""How large and how deep a file may be. Each limit is far above what people write."""

MAX_BYTES = 32 * 1024 * 1024
"""A file that is read whole, or one line of a log."""

MAX_CONFIG_BYTES = 256 * 1024
"""TOML, and the YAML header of a rule: their parsers are slow."""

MAX_NESTING = 64
"""Lists, objects and tables inside each other, in JSON, TOML and YAML."""

MAX_LINE = 10_000
"""The characters of one line in which tasks, links, dates and markup are looked for."""

TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"


def too_large(limit: int) -> str:
    return f"it is larger than {f'{limit >> 20} MB' if limit >> 20 else f'{limit >> 10} KB'}"


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        holders = [item for item in level if isinstance(item, dict | list)]
        if not holders:
            return False
        level = [item for held in holders for item in (held.values() if isinstance(held, dict) else held)]
    return True
