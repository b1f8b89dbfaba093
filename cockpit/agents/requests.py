"""What a thread can ask of the user, and what the user can answer, in words that are not any one agent's."""

from msgspec import Struct

from cockpit.base.files.errors import CockpitError


class RequestGone(CockpitError):
    def __init__(self) -> None:
        super().__init__(
            "That request is no longer waiting: it was answered, interrupted or replaced. Nothing was sent."
        )


class TerminalWasFirst(CockpitError):
    def __init__(self) -> None:
        super().__init__("It was answered in its terminal first, so this answer was not used.")


class Question(Struct, frozen=True):
    text: str
    choices: tuple[str, ...]
    notes: tuple[str, ...]
    """What each choice means."""
    several: bool


class Asked(Struct, frozen=True):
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


class Answer(Struct, frozen=True):
    verb: str
    """The answer: "allow", "always", "deny" or "choose". A plan also takes "auto", to go on in auto mode."""
    message: str = ""
    choices: tuple[tuple[str, ...], ...] = ()
    """What was chosen or typed for each question."""


class OpenRequest(Struct, frozen=True):
    """A request that the agent itself holds open, with no hook."""

    id: str
    """The id changes with anything that is asked, so an answer cannot reach another request."""
    asked: Asked
    folder: str
    since: float
    answerable: bool
    by_subagent: bool
