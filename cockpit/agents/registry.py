"""The agents that Cockpit knows. To add one, implement `Agent` and list it here."""

from pathlib import Path

from cockpit.agents.agent import Agent
from cockpit.agents.claude.agent import ClaudeCode
from cockpit.agents.codex.agent import Codex

AGENTS: dict[str, Agent] = {agent.name: agent for agent in (ClaudeCode(), Codex())}
USUAL_AGENT = next(iter(AGENTS.values()))
"""The agent in which a session's first thread starts. Screens name an agent only if it is another."""


def agent_of_file(path: Path) -> Agent:
    """The usual agent's transcripts can have any name, so the other agents are asked first."""
    return next((agent for agent in reversed(AGENTS.values()) if agent.owns(path)), USUAL_AGENT)


def unusual_title(name: str | None) -> str:
    """The title of the agent with that name, or "" for the usual one."""
    agent = AGENTS.get(name or "", USUAL_AGENT)
    return "" if agent is USUAL_AGENT else agent.title


def next_agent(name: str | None) -> Agent:
    """The agent to which a session switches from the one with that name."""
    agents = list(AGENTS.values())
    return agents[(agents.index(AGENTS.get(name or "", USUAL_AGENT)) + 1) % len(agents)]
