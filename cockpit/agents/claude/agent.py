"""Claude Code as an `Agent`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cockpit.agents.agent import (
    Agent,
    AgentCommand,
    Fork,
    FreshThread,
    ProcessFinder,
    Running,
    TranscriptFinder,
)
from cockpit.agents.claude import command, input_box, locate, tail
from cockpit.agents.claude.background import ClaudeBackground
from cockpit.agents.claude.live import Registry
from cockpit.agents.claude.user_setup import command_files, user_command
from cockpit.agents.records import Process
from cockpit.agents.transcript import CLAUDE, Head, Tail, TranscriptFile
from cockpit.base.workspace.workspace import Workspace

if TYPE_CHECKING:
    from cockpit.agents.blocks import Block
    from cockpit.agents.reader import TranscriptReader


def own_prompt(workspace: Workspace, skill: str, session: str) -> str | None:
    """The user's own way to resume, bank or wrap up: from the config, or a command of that name."""
    config = workspace.config
    template = {"resume": config.resume, "bank": config.bank, "wrap-up": config.wrap_up}[skill]
    if not template and user_command(workspace, skill):
        template = f"/{skill} {{id}}"
    prompt = template.replace("{id}", session)
    return prompt if prompt and not prompt.startswith(f"/cockpit:{skill}") else None


class ClaudeCode(Agent):
    name = CLAUDE
    title = "Claude Code"
    thread_variable = "CLAUDE_CODE_SESSION_ID"
    input_box = input_box
    background: ClaudeBackground = ClaudeBackground()
    way_to_background = "To move it to the background, press the left arrow in its empty input box."
    deletes_transcripts = True
    is_analysed = True

    def transcript_finder(self, workspace: Workspace) -> locate.ProjectFolders:
        return locate.ProjectFolders(workspace.claude_folders)

    def owns(self, path: Path) -> bool:
        return path.suffix == ".jsonl"

    def files_at(self, path: Path, *, subagents: bool) -> list[TranscriptFile]:
        return (
            locate.files_of(path) if subagents else [TranscriptFile(str(path), path.stem, path.parent.name)]
        )

    def read_head(self, path: Path) -> Head:
        return tail.read_head(path)

    def read_tail(self, path: Path) -> Tail:
        return tail.read_tail(path)

    def reader(self) -> "type[TranscriptReader]":
        from cockpit.agents.claude.reader import ClaudeReader

        return ClaudeReader

    def blocks_backward(self, path: Path, lines: Iterator[bytes]) -> "Iterator[Block | None]":
        from cockpit.agents.claude.blocks import blocks_backward

        return blocks_backward(path, lines)

    def first_folder(self, path: Path) -> str:
        return tail.first_folder(str(path))

    def process_finder(self, workspace: Workspace) -> Registry:
        return Registry(workspace.claude_folders)

    def leads(self, finder: TranscriptFinder) -> dict[str, str]:
        return finder.leads if isinstance(finder, locate.ProjectFolders) else {}

    def moves(self, finder: ProcessFinder) -> dict[str, str]:
        return finder.moves() if isinstance(finder, Registry) else {}

    def close(self, workspace: Workspace, process: Process, transcript: Path | None) -> None:
        if process.job:
            self.background.close(Running(workspace, process, self.account_variables(workspace, transcript)))
        else:
            super().close(workspace, process, transcript)

    def start(self, workspace: Workspace, fresh: FreshThread) -> AgentCommand:
        if fresh.task and fresh.is_new:
            own, prompt = None, input_box.as_prompt(fresh.task, "Task: ")
        else:
            own = own_prompt(workspace, "resume", fresh.session)
            prompt = own or f"/cockpit:resume {fresh.session}"
        return AgentCommand(
            command.start_argv(workspace, fresh, prompt), is_users_own=bool(own), prompt=prompt
        )

    def reopen(
        self, workspace: Workspace, thread: str, prompt: str = "", cwd: Path | None = None
    ) -> AgentCommand:
        argv = command.reopen_argv(workspace, thread, cwd)
        return AgentCommand(command.with_prompt(workspace, argv, prompt) if prompt else argv, prompt=prompt)

    def fork(self, workspace: Workspace, fork: Fork) -> AgentCommand:
        own = own_prompt(workspace, fork.kind, fork.session)
        prompt = own or f"/cockpit:{fork.kind} {fork.session}"
        argv = command.fork_argv(
            workspace,
            fork.thread,
            fork.title,
            prompt,
            parent=fork.parent,
            effort=fork.effort,
            bank_only=fork.kind == "bank" and not own,
            cwd=fork.cwd,
        )
        return AgentCommand(argv, is_users_own=bool(own), prompt=prompt)

    def reopen_by_hand(self, workspace: Workspace, thread: str) -> list[str]:
        return [*workspace.config.claude, "--resume", thread]

    def account_variables(self, workspace: Workspace, earlier: Path | None) -> dict[str, str]:
        folder = locate.claude_folder_of(earlier) if earlier else workspace.claude_folders[0]
        return command.folder_variables(folder)

    def terminal_variables(self, argv: list[str]) -> dict[str, str]:
        return command.thread_variables(argv)

    def skill_command(self, workspace: Workspace, skill: str, session: str, *, has_plugin: bool) -> str:
        if prompt := own_prompt(workspace, skill, session):
            return prompt
        if command_files(workspace, skill):
            return f"/{skill} {session}"
        return f"/cockpit:{skill} {session}" if has_plugin else ""

    def as_prompt(self, text: str) -> str:
        return input_box.as_prompt(text)
