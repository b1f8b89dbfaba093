"""This module picks the usual checks for the languages that a project is written in. It runs nothing."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cockpit.base.files.errors import FileError
from cockpit.base.files.json_text import parse_json
from cockpit.base.files.paths import listing, relative
from cockpit.base.files.text import read_document
from cockpit.features.health.check import HealthCheck

_NOT_SOURCE = {"node_modules", "target", "build", "dist", "vendor", "venv", "site-packages", "__pycache__"}
_PYTHON = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "pytest.ini", "tox.ini")
_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}


def _found(category: str, *command: str) -> HealthCheck:
    return HealthCheck(category, command, "detected")


def _text(path: Path) -> str:
    try:
        return read_document(path).text
    except FileError:
        return ""


def _sources(root: Path) -> list[str]:
    names = []
    for folder, inner, files in os.walk(root):
        if "pyvenv.cfg" in files and Path(folder) != root:
            inner.clear()
            continue
        inner[:] = [name for name in inner if not name.startswith(".") and name not in _NOT_SOURCE]
        names += [
            relative(os.path.join(folder, n), root) for n in files if n.endswith((".py", ".sh", ".bash"))
        ]
    # A file's name must not pass for an option.
    return sorted(f"./{name}" if name.startswith(("-", "@")) else name for name in names)


def _sets(settings: str, table: str, keys: str) -> bool:
    return bool(re.search(rf"(?ms)^\[(?:tool\.)?{table}\]\s*$(?:(?!^\[).)*?^(?:{keys})\s*=", settings))


def _python(root: Path, modules: list[str]) -> Iterator[HealthCheck]:
    settings = "\n".join(
        _text(root / name) for name in ("pyproject.toml", "setup.cfg", "mypy.ini", ".mypy.ini")
    )
    tops = list(dict.fromkeys(re.sub(r"(?<=[^.])/.*", "", name) for name in modules))
    yield _found("test", "pytest")
    if ((root / "pyrightconfig.json").exists() or "[tool.pyright" in settings) and "mypy]" not in settings:
        yield _found("typecheck", "pyright")
    elif _sets(settings, "mypy", "files|packages|modules"):
        yield _found("typecheck", "mypy")
    else:
        yield _found("typecheck", "mypy", *tops)
    if ((root / ".flake8").exists() or "[flake8]" in settings) and "[tool.ruff" not in settings:
        yield _found("lint", "flake8", *tops)
    else:
        yield _found("lint", "ruff", "check", "--no-fix", "--no-fix-only", "--output-format=concise", ".")
    if _sets(settings, "vulture", "paths"):
        yield _found("deadcode", "vulture")
    else:
        yield _found("deadcode", "vulture", *tops)


def _node(root: Path, names: list[str]) -> Iterator[HealthCheck]:
    try:
        scripts = parse_json(_text(root / "package.json")).get("scripts") or {}
        script = str(scripts.get("test") or "")
    except ValueError as error:
        raise FileError(root / "package.json", f"it is not a JSON object: {error}") from None
    except AttributeError:
        raise FileError(root / "package.json", "it is not a JSON object with an object of scripts") from None
    if script and "no test specified" not in script:
        runner = next((runner for lock, runner in _RUNNERS.items() if lock in names), "npm")
        yield HealthCheck("test", (runner, "run", "test"), "package.json")
    if "tsconfig.json" in names:
        yield _found("typecheck", "tsc", "--noEmit", "--pretty", "false")
    if any(name.startswith("biome.json") for name in names):
        yield _found("lint", "biome", "lint", ".")
    elif any(name.startswith(("eslint.config.", ".eslintrc")) for name in names):
        yield _found("lint", "eslint", ".")
    yield _found("deadcode", "knip", "--no-progress")


def test_scripts(root: Path) -> dict[str, str]:
    """Return what `npm run test` would run, which is what the user is asked to trust."""
    scripts = parse_json(_text(root / "package.json"))["scripts"]
    return {name: str(scripts[name]) for name in ("pretest", "test", "posttest") if name in scripts}


def detect(root: Path) -> list[HealthCheck]:
    names, sources = listing(root), _sources(root)
    modules = [name for name in sources if name.endswith(".py")]
    checks: list[HealthCheck] = []
    if "package.json" in names:
        checks += _node(root, names)
    if "Cargo.toml" in names:
        checks.append(_found("test", "cargo", "test", "--no-fail-fast"))
        checks.append(_found("typecheck", "cargo", "check", "--message-format=short"))
        checks.append(_found("lint", "cargo", "clippy", "--message-format=short"))
    if "go.mod" in names:
        checks += [_found("test", "go", "test", "-v", "./..."), _found("typecheck", "go", "vet", "./...")]
        checks += [_found("lint", "staticcheck", "./..."), _found("deadcode", "deadcode", "-test", "./...")]
    # A stray script does not make a project in another language a Python one.
    if modules and (not checks or set(_PYTHON) & set(names)):
        checks += _python(root, modules)
    if scripts := [name for name in sources if not name.endswith(".py")]:
        checks.append(_found("shell", "shellcheck", "--format=gcc", *scripts))
    return checks
