"""Codex as an `Agent`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cockpit.agents.agent import Agent, AgentCommand, Fork, FreshThread
from cockpit.agents.codex import command
from cockpit.agents.codex.live import Writers
from cockpit.agents.codex.locate import Rollouts, rollout_at
from cockpit.agents.codex.markers import THREAD_VARIABLE, is_rollout, opening
from cockpit.agents.transcript import CODEX, Head, Tail, TranscriptFile
from cockpit.base.files.folders import drafts_folder
from cockpit.base.system.programs import cockpit_argv, program_line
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

        return blocks_backward(lines)

    def process_finder(self, workspace: Workspace) -> Writers:
        return Writers()

    def start(self, workspace: Workspace, fresh: FreshThread) -> AgentCommand:
        # Codex runs commands in a login shell, which may have another PATH.
        # Its shared server gives each thread the variables of the first, so the command names its root.
        words = [Path(word).as_posix() for word in cockpit_argv()]
        cockpit = program_line([*words, "--root", workspace.root.as_posix()])
        text = command.RESUME.format(cockpit=cockpit, number=fresh.session, record=fresh.record).strip()
        prompt = f"{opening('resume', fresh.session, fresh.thread)}\n{text}"
        return AgentCommand(command.start_argv(workspace, prompt), told=text)

    def reopen(
        self, workspace: Workspace, thread: str, prompt: str = "", cwd: Path | None = None
    ) -> AgentCommand:
        argv = command.reopen_argv(workspace, thread)
        return AgentCommand([*argv, "--", prompt] if prompt else argv)

    def fork(self, workspace: Workspace, fork: Fork) -> AgentCommand:
        os.makedirs(drafts_folder(), mode=0o700, exist_ok=True)
        draft = os.path.join(drafts_folder(), f"bank-{fork.thread}.md")
        asked = "\n\n".join([command.FORK, fork.standing, command.BANK])
        prompt = f"{opening(fork.kind, fork.session, fork.thread)}\n{asked}"
        store = (*cockpit_argv(), fork.kind, fork.session, "--entry", draft)
        return AgentCommand(command.fork_argv(workspace, fork.parent, prompt, draft), store)

    def account_variables(self, workspace: Workspace, earlier: Path | None) -> dict[str, str]:
        return command.folder_variables()
