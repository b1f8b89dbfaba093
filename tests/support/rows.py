"""Transcript rows with the parents, ids and attachments that Claude Code gives them."""

import uuid

from support.project import ago


class Chain:
    """Writes rows into a thread, each as the child of the one before unless it is told otherwise."""

    def __init__(self, thread, start=60):
        self.thread, self.id, self.path = thread, thread.id, thread.path
        self.last, self.now = None, ago(start)

    def row(self, kind, **fields):
        self.now += 5
        fields = {"uuid": str(uuid.uuid4()), "parentUuid": self.last} | fields
        self.thread.row(kind, self.now, **fields)
        self.last = fields["uuid"]
        return self.last

    def prompt(self, text, **fields):
        return self.row("user", origin={"kind": "human"}, message={"role": "user", "content": text}, **fields)

    def reply(self, content="Done.", tokens=1000, id=None, usage=None, **fields):
        block = {"type": "text", "text": content} if isinstance(content, str) else content
        message = {"id": id or f"msg_{uuid.uuid4().hex}", "model": "claude-opus-5-6", "content": [block]}
        usage = usage or {"input_tokens": tokens, "output_tokens": 10}
        stop = "end_turn" if isinstance(content, str) else "tool_use"
        return self.row("assistant", message=message | {"stop_reason": stop, "usage": usage}, **fields)

    def call(self, tool, result="ok", failed=False, **fields):
        call = f"toolu_{uuid.uuid4().hex}"
        self.reply({"type": "tool_use", "id": call, "name": tool, "input": {}})
        block = {"type": "tool_result", "content": result, "is_error": failed, "tool_use_id": call}
        return self.row("user", message={"role": "user", "content": [block]}, **fields)

    def exchange(self, prompt, answer, tokens=1000):
        self.prompt(prompt)
        return self.reply(answer, tokens)

    def fork(self, project):
        """As `--fork-session` copies a thread."""
        fork = Chain(project.thread())
        text = self.path.read_text().replace(self.id, fork.id)
        mark = '"type":"assistant",'
        fork.path.write_text(text.replace(mark, f'{mark}"requestSessionId":"{self.id}",'))
        fork.last, fork.now = self.last, self.now
        return fork


def filed(project, number="32"):
    chain = Chain(project.thread())
    project.session(number, threads=[chain])
    return chain


def said(project, which):
    found = project.json("thread", getattr(which, "id", which), "--conversation")["said"]
    return [turn["text"] for turn in found]


def found(project, *query, **options):
    return [hit for hit in project.json("recall", *query, **options)["results"] if hit["thread"]]
