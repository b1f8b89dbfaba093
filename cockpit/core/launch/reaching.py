"""This module finds what an agent needs to reach one of its running threads."""

from cockpit.agents.agent import Abilities, Background, Running
from cockpit.agents.records import Process
from cockpit.agents.registry import AGENTS
from cockpit.base.files.errors import CockpitError
from cockpit.core.sessions.survey import Survey


def abilities(process: Process) -> Abilities:
    """This says what can be done to the thread with no terminal."""
    background = AGENTS[process.agent].background
    return background.abilities(process) if background else Abilities()


def reach(survey: Survey, process: Process) -> tuple[Background, Running]:
    agent, threads = AGENTS[process.agent], survey.threads
    if agent.background is None:
        raise CockpitError(f"{agent.title} cannot be reached outside its terminal.")
    account = agent.account_variables(survey.workspace, threads.path(threads.speaking(process.thread)))
    return agent.background, Running(survey.workspace, process, account)
