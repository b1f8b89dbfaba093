"""From a tier or a model's name to the back ends that can answer. Nothing here sends anything."""

import importlib.util
import os
from dataclasses import dataclass

from cockpit.agents.llm.ready_made import READY_MADE, Restraint
from cockpit.agents.llm.records import ModelError
from cockpit.base.system.programs import find_program
from cockpit.base.workspace.config import Config
from cockpit.base.workspace.config_file import split_command

TIERS = ("judge", "orchestrator", "labour")
HOW_TO_ADD = "Set ANTHROPIC_API_KEY, install Claude Code and log in, or name a CLI under [llm.commands]."
# Claude Code knows these short names itself; the API does not.
_API_NAMES = {
    "fable": "claude-fable-5-2",
    "opus": "claude-opus-5-6",
    "sonnet": "claude-sonnet-5-6",
    "haiku": "claude-haiku-5-5",
}


@dataclass(frozen=True, slots=True)
class Route:
    backend: str
    """The back end: "api", "claude", "codex", "gemini", or a name in `llm.commands`."""
    model: str

    @property
    def name(self) -> str:
        return f"{self.backend}:{self.model}" if self.model else self.backend

    @property
    def is_claude(self) -> bool:
        return self.backend in ("api", "claude")

    def same_model(self, other: "Route") -> bool:
        if self.is_claude and other.is_claude:
            return _API_NAMES.get(self.model, self.model) == _API_NAMES.get(other.model, other.model)
        return self == other


def _missing(config: Config, backend: str) -> str:
    """Why the back end cannot be used; empty if it can."""
    if backend == "api":
        if not os.environ.get("ANTHROPIC_API_KEY"):
            return "ANTHROPIC_API_KEY is not set"
        return "" if importlib.util.find_spec("anthropic") else "the anthropic package is not installed"
    if backend == "claude":
        return "" if config.claude and find_program(config.claude[0]) else "claude was not found"
    if backend in config.llm_commands:
        return ""
    if backend in READY_MADE:
        program = _program(config, backend)
        return "" if program and find_program(program[0]) else f"{backend} was not found"
    return f"{backend} is not in [llm.commands]"


def _program(config: Config, backend: str) -> tuple[str, ...]:
    return config.codex if backend == "codex" else (backend,)


def installed_reviewers(config: Config) -> list[str]:
    return [name for name in READY_MADE if not _missing(config, name)]


def command_of(config: Config, route: Route) -> tuple[list[str], Restraint | None]:
    """The user's own line in `llm.commands`, or else a ready-made program with its restraint."""
    if route.backend not in config.llm_commands:
        return list(_program(config, route.backend)), READY_MADE[route.backend]
    try:
        words = split_command(config.llm_commands[route.backend])
    except ValueError as error:
        raise ModelError("failed", f"its line in [llm.commands] cannot be read: {error}") from None
    if not words:
        raise ModelError("failed", "its line in [llm.commands] is empty")
    return [word.replace("{model}", route.model) for word in words], None


def _route(config: Config, name: str) -> Route:
    backend, colon, model = name.partition(":")
    if not colon and name not in {*config.llm_commands, *READY_MADE}:
        backend, model = config.llm_backend, name
    if backend == "auto":
        backend = "claude" if _missing(config, "api") else "api"
    return Route(backend, _API_NAMES.get(model, model) if backend == "api" else model)


def chain(config: Config, name: str, *, unattended: bool = False) -> list[Route]:
    """The usable models of a tier, or the one named, in the order in which to try them.

    Cockpit cannot take another CLI's own tools away, so unattended work goes only to those that
    the user has said have none.
    """
    if config.llm_backend == "off":
        raise ModelError("no-backend", 'Model calls are switched off by llm.backend = "off".')
    names = getattr(config, f"llm_{name}") if name in TIERS else (name,)
    usable, reasons = [], []
    for route in dict.fromkeys(_route(config, one) for one in names):
        if reason := _missing(config, route.backend):
            reasons.append(reason)
        elif unattended and not route.is_claude and route.backend not in config.llm_toolless:
            reasons.append(f"a job may use {route.backend} only if llm.toolless lists it")
        else:
            usable.append(route)
    if not usable:
        why = "; ".join(dict.fromkeys(reasons)) or f"llm.{name} is empty"
        raise ModelError("no-backend", f"No model is set up ({why}). {HOW_TO_ADD}")
    return usable
