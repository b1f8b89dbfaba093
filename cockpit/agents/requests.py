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
    """The request's kind: "permission", "question" or "plan"."""
    tool: str
    verb: str
    """The words that follow the session's name, such as "wants to run"."""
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
    """The answer: "allow", "always", "deny" or "choose". A plan also takes "auto", to go on in auto mode."""
    message: str = ""
    choices: tuple[tuple[str, ...], ...] = ()
    """What was chosen or typed for each question."""
