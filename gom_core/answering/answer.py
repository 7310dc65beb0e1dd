"""One answer, with all that produced it."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from ..models.protocols import Decoding
from .prompts import Prompt, Tagged
from .reading import Reference, references, short_answer

State = Literal["waiting", "streaming", "done", "stopped", "failed", "not applicable"]


@dataclass(eq=False)
class Answer:
    prompt: Prompt
    question: str
    task: str
    model: str
    decoding: Decoding
    text: str = ""  # the model's own words
    state: State = "waiting"
    error: str | None = None
    seconds: float = 0

    @property
    def condition(self) -> str:
        return self.prompt.condition

    @property
    def references(self) -> list[Reference]:
        return references(self.text, self.prompt.tagged, self.question, self.task)

    @property
    def objects(self) -> list[Tagged]:
        """The objects whose IDs the answer names."""
        return list(dict.fromkeys(reference.target for reference in self.references if reference.target))

    @property
    def prediction(self) -> str | None:
        """The normalised short answer. None unless the model finished."""
        return short_answer(self.text, self.references, self.task) if self.state == "done" else None

    def to_json(self) -> dict[str, Any]:
        return {
            "condition": self.condition,
            "text": self.text,
            "prediction": self.prediction,
            "objects": [item.id for item in self.objects],
            "boxes": [[round(value, 2) for value in item.box] for item in self.objects],
            "made_up_ids": [self.text[ref.start : ref.end] for ref in self.references if ref.target is None],
            "state": self.state,
            "error": self.error,
            "model": self.model,
            "prompt": self.prompt.text,
            "given": self.prompt.what,
            "given_because": self.prompt.why,
            "decoding": asdict(self.decoding),
            "seconds": round(self.seconds, 3),
        }
