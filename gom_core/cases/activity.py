"""The model work that is ordered, or under way, on one case."""

import secrets
import time
from dataclasses import dataclass, field
from threading import Event
from typing import Literal

Kind = Literal["look", "look at everything", "ask", "ask all seven", "explain"]
WAITING = "Waiting for a turn"
IN_THE_BACKGROUND = ""
TYPING_PAUSE_SECONDS = 3  # after a word, until the visitor counts as having stopped


@dataclass(eq=False)
class Task:
    kind: Kind
    mlms: tuple[str, ...] = ()
    about: str = ""  # the condition whose answer is to be explained
    ticket: str = field(default_factory=lambda: secrets.token_hex(8))
    stop: Event = field(default_factory=Event)
    started: bool = False
    doing: str = WAITING

    @property
    def asks(self) -> bool:
        return not self.kind.startswith("look") and self.doing != IN_THE_BACKGROUND


@dataclass(eq=False)
class Activity:
    tasks: list[Task] = field(default_factory=list)
    halted: str | None = None  # why work was given up. Nothing starts by itself until the visitor acts
    ordered_at: float = field(default_factory=time.monotonic)
    typing_until: float = 0

    @property
    def live(self) -> list[Task]:
        return [task for task in self.tasks if not task.stop.is_set()]

    @property
    def doing(self) -> str | None:
        return next((task.doing for task in reversed(self.live) if task.doing != IN_THE_BACKGROUND), None)

    @property
    def asking(self) -> bool:
        return any(task.asks for task in self.live)

    @property
    def typing(self) -> bool:
        return time.monotonic() < self.typing_until

    @property
    def keeps_waiting(self) -> bool:
        """Whether the visitor waits for it. One who is typing does not wait for the overlay."""
        return bool(self.doing) and not self.typing

    def note_a_word(self) -> None:
        if not self.asking:  # the last word can arrive after its question
            self.typing_until = time.monotonic() + TYPING_PAUSE_SECONDS

    def let_typing_pass(self, task: Task) -> None:
        """Leave the models to the drafts."""
        while self.typing and not task.stop.wait(self.typing_until - time.monotonic()):
            pass

    @property
    def waiting(self) -> Task | None:
        return next((task for task in self.live if not task.started), None)

    def order(self, task: Task) -> None:
        """New work replaces the old, except that a slider's need for a mask does not cut off an answer."""
        self.stop(answers_too=task.asks)
        if task.asks:
            self.typing_until = 0
        self.tasks, self.halted, self.ordered_at = [*self.live, task], None, time.monotonic()

    def stop(self, answers_too: bool = True) -> None:
        for task in self.live:
            if answers_too or not task.asks:
                task.stop.set()
