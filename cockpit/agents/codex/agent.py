"""Codex as an `Agent`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cockpit.agents.agent import Agent, AgentCommand, Fork, FreshThread
from cockpit.agents.codex import command
from cockpit.agents.codex.background import SharedServer, close_job
from cockpit.agents.codex.live import Writers
from cockpit.agents.codex.locate import Rollouts, rollout_at
from cockpit.agents.codex.markers import TASK_HEADING, THREAD_VARIABLE, is_rollout, opening
from cockpit.agents.codex.server import ServerError
from cockpit.agents.records import LimitReading, Process
from cockpit.agents.requests import Answer, OpenRequest
from cockpit.agents.transcript import CODEX, Head, Tail, TranscriptFile
from cockpit.base.files.folders import drafts_folder
from cockpit.base.system.programs import cockpit_argv
from cockpit.base.workspace.workspace import Workspace

if TYPE_CHECKING:
    from cockpit.agents.blocks import Block
    from cockpit.agents.reader import TranscriptReader


class Codex(Agent):
    """Codex's readers are imported when first used, since many users have none of its threads."""

    name = CODEX
    title = "Codex"
    thread_variable = THREAD_VARIABLE
    chooses_ids = True
    has_hooks = False
    marks_its_servers = False
    background = SharedServer()
    way_to_background = "After an interrupt, a Codex with no server takes prompts only from its terminal."

    def transcript_finder(self, workspace: Workspace) -> Rollouts:
        return Rollouts()

    def owns(self, path: Path) -> bool:
        return is_rollout(path)

    def files_at(self, path: Path, *, subagents: bool) -> list[TranscriptFile]:
        file = rollout_at(str(path)) or TranscriptFile(str(path), path.stem, path.parent.name, agent=CODEX)
        return [file._replace(is_main=True)]

    def read_head(self, path: Path) -> Head:
        from cockpit.agents.codex.tail import read_head

        return read_head(path)

    def read_tail(self, path: Path) -> Tail:
        from cockpit.agents.codex.tail import read_tail

        return read_tail(path)

    def reader(self) -> "type[TranscriptReader]":
        from cockpit.agents.codex.reader import CodexReader

        return CodexReader

    def blocks_backward(self, path: Path, lines: Iterator[bytes]) -> "Iterator[Block | None]":
        from cockpit.agents.codex.blocks import blocks_backward

        # A rollout's name ends with its thread's id.
        return blocks_backward(path.stem[-36:], lines)

    def process_finder(self, workspace: Workspace) -> Writers:
        return Writers()

    def close(self, workspace: Workspace, process: Process, transcript: Path | None) -> None:
        if process.job:
            close_job(process.thread)
        else:
            super().close(workspace, process, transcript)

    def limit_readings(self) -> list[LimitReading]:
        from cockpit.agents.codex.limits import limit_readings

        return limit_readings()

    def requests(self, process: Process) -> list[OpenRequest]:
        from cockpit.agents.codex.approvals import open_requests

        try:
            return open_requests(process)
        except ServerError:
            return []

    def answer(self, process: Process, request: str, given: Answer) -> bool:
        from cockpit.agents.codex.approvals import answer_request

        return answer_request(process, request, given)

    def start(self, workspace: Workspace, fresh: FreshThread) -> AgentCommand:
        told = command.briefing(workspace, fresh)
        parts = [opening("resume", fresh.session, fresh.thread), told, command.preferences(workspace, fresh)]
        prompt = "\n".join(filter(None, parts))
        if fresh.task:
            prompt += TASK_HEADING + fresh.task
        model = [f"--model={fresh.model}"] if fresh.model else []
        argv = [*command.terminal_program(workspace, fresh.cwd), *model, prompt]
        return AgentCommand(argv, told=told, prompt=prompt)

    def reopen(
        self, workspace: Workspace, thread: str, prompt: str = "", cwd: Path | None = None
    ) -> AgentCommand:
        argv = [*command.terminal_program(workspace, cwd), "resume", thread]
        return AgentCommand([*argv, "--", prompt] if prompt else argv, prompt=prompt)

    def reopen_by_hand(self, workspace: Workspace, thread: str) -> list[str]:
        return [*workspace.config.codex, "resume", thread]

    def fork(self, workspace: Workspace, fork: Fork) -> AgentCommand:
        os.makedirs(drafts_folder(), mode=0o700, exist_ok=True)
        draft = os.path.join(drafts_folder(), f"bank-{fork.thread}.md")
        asked = "\n\n".join([command.FORK, fork.standing, command.BANK])
        prompt = f"{opening(fork.kind, fork.session, fork.thread)}\n{asked}"
        store = (*cockpit_argv(), fork.kind, fork.session, "--entry", draft)
        argv = command.fork_argv(workspace, fork.parent, prompt, draft)
        return AgentCommand(argv, store, prompt=prompt, needs_terminal=False)

    def account_variables(self, workspace: Workspace, earlier: Path | None) -> dict[str, str]:
        return command.folder_variables()
