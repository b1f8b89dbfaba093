"""What a thread can ask of the user, and what the user can answer, in words that are not any one agent's."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    choices: tuple[str, ...]
    notes: tuple[str, ...]
    """What each choice means."""
    several: bool


@dataclass(frozen=True, slots=True)
class Asked:
    """Every text in it is whole, with whatever would not show spelt out."""

    kind: str
    """ "permission", "question" or "plan"."""
    tool: str
    verb: str
    """It follows the session's name: "wants to run"."""
    subject: str
    """The command, the file, the question or the plan's title."""
    text: str
    is_diff: bool = False
    questions: tuple[Question, ...] = ()
    rules: tuple[str, ...] = ()
    """What allowing such calls would allow."""

    @property
    def line(self) -> str:
        return self.subject.strip().replace("\n", " ⏎ ")


@dataclass(frozen=True, slots=True)
class Answer:
    verb: str
    """ "allow", "always", "deny" or "choose"."""
    message: str = ""
    choices: tuple[tuple[str, ...], ...] = ()
    """For each question, what was chosen or typed."""
