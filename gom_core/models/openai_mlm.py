"""Any OpenAI-compatible server: vLLM, SGLang, Ollama, llama.cpp, `transformers serve` or a hosted API."""

import base64
import os
from collections.abc import Callable, Sequence
from functools import partial
from threading import Event
from typing import Any

import openai

from ..errors import GomError
from ..scene.photo import encode
from .catalog import ModelSpec
from .protocols import Decoding, Request


class OpenAiMlm:
    where = "remote server"

    def __init__(self, spec: ModelSpec, hardware: object) -> None:
        # Only the variable that the set names is read, so a key for one service never goes to another.
        key = os.environ.get(spec.api_key_env, "").strip() if spec.api_key_env else "none"
        if not key:
            raise GomError(f"{spec.title} needs a key. Set the environment variable {spec.api_key_env}.")
        self.spec = spec
        self.client = openai.OpenAI(base_url=spec.base_url, api_key=key, timeout=spec.timeout, max_retries=spec.retries)

    def generate(
        self, requests: Sequence[Request], decoding: Decoding, emit: Callable[[int, str], None], stop: Event
    ) -> list[str]:
        # A server's own words may quote the key or its address, so they are neither shown nor chained.
        try:
            return [self._ask(one, decoding, partial(emit, index), stop) for index, one in enumerate(requests)]
        except openai.APIStatusError as error:
            advice = {401: "Check its key.", 403: "Check its key.", 404: "Check its model name and base_url."}
            problem = f"answered HTTP {error.status_code}. {advice.get(error.status_code, 'Try again later.')}"
        except openai.APITimeoutError:
            problem = f"was silent for {self.spec.timeout:g} s. Try again, or raise its timeout."
        except openai.APIError:
            problem = "could not be reached, or broke off. Check that it is running."
        raise GomError(f"The server of {self.spec.title} {problem}")

    def _ask(self, request: Request, decoding: Decoding, emit: Callable[[str], None], stop: Event) -> str:
        picture = "data:image/png;base64," + base64.b64encode(encode(request.image, "PNG")).decode()
        content: Any = [{"type": "image_url", "image_url": {"url": picture}}, {"type": "text", "text": request.prompt}]
        text, finished = "", False
        with self.client.chat.completions.create(
            model=self.spec.model,
            messages=[{"role": "user", "content": content}],
            temperature=decoding.temperature,
            top_p=decoding.top_p,
            seed=decoding.seed,
            max_tokens=decoding.max_tokens,
            extra_body=self.spec.options,
            stream=True,
        ) as stream:
            for chunk in stream:
                for choice in chunk.choices:
                    text += choice.delta.content or ""
                    finished = finished or choice.finish_reason is not None
                    emit(text.strip())
                if stop.is_set():
                    return text.strip()
        if not finished:
            raise GomError(f"The server of {self.spec.title} ended its reply before the answer was finished.")
        return text.strip()
