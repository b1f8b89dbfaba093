"""A third agent, as small as one can be. Run as a program, this file is the agent itself."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from cockpit.agents.agent import Agent, AgentCommand
from cockpit.agents.blocks import ANSWER, Block
from cockpit.agents.claude.locate import encode_folder
from cockpit.agents.reader import TranscriptReader
from cockpit.agents.transcript import Head, Tail, TranscriptFile


def rows_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


class ToyFiles:
    def __init__(self):
        self.roots, self.by_folder = [Path.home() / ".toy"], {}

    def refresh(self):
        before, self.by_folder = self.by_folder, {}
        for path in sorted(self.roots[0].glob("*/*.toy")):
            self.by_folder.setdefault(str(path.parent), []).extend(Toy().files_at(path, subagents=False))
        return before != self.by_folder

    def subagents(self, thread):
        return []


class ToyProcesses:
    """The toy says one thing and exits, so none of its threads is ever running."""

    folders = dead = ()

    def running(self, tail_of):
        return []

    def may_miss(self, thread, tail):
        return False

    def is_reported(self, transcript):
        return True


class ToyReader(TranscriptReader):
    def take(self, lines):
        for line in lines:
            row = json.loads(line)
            self.line += 1
            self.summary.head, self.summary.last_active = Head(row["cwd"], row["ts"]), row["ts"]
            self.say("Toy", row["text"], row["ts"], "")


class Toy(Agent):
    name, title, thread_variable = "toy", "Toy", "TOY_THREAD"

    def transcript_finder(self, workspace):
        return ToyFiles()

    def process_finder(self, workspace):
        return ToyProcesses()

    def owns(self, path):
        return path.suffix == ".toy"

    def files_at(self, path, *, subagents):
        return [TranscriptFile(str(path), path.stem, path.parent.name, agent=self.name)]

    def read_head(self, path):
        first = rows_of(path)[0]
        return Head(first["cwd"], first["ts"], first["text"])

    def read_tail(self, path):
        last = rows_of(path)[-1]
        return Tail(last_active=last["ts"], turn="answered", turn_at=last["ts"], words=last["text"])

    def reader(self):
        return ToyReader

    def blocks_backward(self, path, lines):
        for row in map(json.loads, lines):
            yield Block(ANSWER, str(row["ts"]), row["ts"], row["text"], self.title)
            yield None

    def start(self, workspace, fresh):
        return AgentCommand([sys.executable, __file__, fresh.thread, "say"])

    def reopen(self, workspace, thread, prompt=""):
        return AgentCommand([sys.executable, __file__, thread, "say"])

    def fork(self, workspace, fork):
        return AgentCommand([sys.executable, __file__, fork.thread, "bank"])


if __name__ == "__main__":
    thread, job = sys.argv[1:]
    if job == "bank":
        bank = [sys.executable, "-m", "cockpit", "bank", "--note", "The toy is wound up."]
        sys.exit(subprocess.call(bank, env=os.environ | {"TOY_THREAD": thread}))
    time.sleep(0.1)  # A file's time is coarser than the clock, and this one must be later than the launch.
    transcript = Path.home() / ".toy" / encode_folder(os.getcwd()) / f"{thread}.toy"
    transcript.parent.mkdir(parents=True, exist_ok=True)
    transcript.write_text(
        json.dumps({"ts": time.time(), "cwd": os.getcwd(), "text": "Ready to play."}) + "\n"
    )
