"""SmolVLM wholly on OpenVINO. What it has made of a picture is kept, so another prompt on it costs only its words."""

import hashlib
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers

from .catalog import ModelSpec
from .hardware import Hardware
from .local_mlm import LocalMlm, TakeToken
from .network import Network, pretrained
from .openvino_export import Ids
from .protocols import Decoding, Request

REMEMBERED_BYTES = 56 * 2**20  # ten pictures of one tile
LIKELY_REPLIES = (" Yes.", " No.", " Left.", " Right.")  # reading them ahead changes no answer, only how soon it comes
MOST_GUESSED = 8  # tokens in one pass


def _see_tile(model: Any, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
    # The processor stretches every tile to the full square, so attention is spared the padding mask.
    vision = model.model.vision_model
    side = vision.embeddings.num_patches_per_side
    patches = vision.embeddings(pixels, torch.ones(1, side, side, dtype=torch.bool))
    return (model.model.connector(vision.post_layernorm(vision.encoder(patches).last_hidden_state)),)


def _read_on(
    model: Any, ids: torch.Tensor, branches: torch.Tensor, seen: torch.Tensor, past: torch.Tensor
) -> tuple[torch.Tensor, ...]:
    """The logits after the last few of `ids` (1, N), and the keys and values of all, shaped as `past`.

    `branches` (N,) is 0 for the text, and numbers each guess after it. No guess sees another.
    `seen` (1, N, width) stands in at the picture's tokens. `past` is (2 * layers, key heads, tokens, head width).
    """
    from transformers.models.llama.modeling_llama import apply_rotary_pos_emb

    text, config = model.model.text_model, model.config.text_config
    heads, key_heads, width = config.num_attention_heads, config.num_key_value_heads, config.head_dim
    states = torch.where(ids[..., None] == model.config.image_token_id, seen, text.embed_tokens(ids))
    every = torch.cat([branches.new_zeros(past.shape[2]), branches])
    places = torch.arange(every.shape[0])
    sees = (places <= places[past.shape[2] :, None]) & ((every == 0) | (every == branches[:, None]))
    cos, sin = text.rotary_emb(states, sees.long().sum(1)[None] - 1)
    # The heads that share keys are laid end to end, so that no key is copied for each.
    mask = torch.where(sees, 0.0, -1e9).repeat(heads // key_heads, 1)[None, None]
    earlier, added = past.split(1), []
    for number, layer in enumerate(text.layers):
        attention, mlp = layer.self_attn, layer.mlp
        projected = _at_once(layer.input_layernorm(states), attention.q_proj, attention.k_proj, attention.v_proj)
        by_head = projected.view(1, -1, heads + 2 * key_heads, width).transpose(1, 2)
        queries, keys, values = by_head.split([heads, key_heads, key_heads], dim=1)
        queries, keys = apply_rotary_pos_emb(queries, keys, cos, sin)
        added += [keys, values]
        attended = torch.nn.functional.scaled_dot_product_attention(
            queries.reshape(1, key_heads, -1, width),
            torch.cat([earlier[2 * number], keys], dim=2),
            torch.cat([earlier[2 * number + 1], values], dim=2),
            mask,
        )
        states = states + attention.o_proj(attended.reshape(1, heads, -1, width).transpose(1, 2).flatten(2))
        widened = _at_once(layer.post_attention_layernorm(states), mlp.gate_proj, mlp.up_proj)
        gates, inner = widened.split(config.intermediate_size, dim=-1)
        states = states + mlp.down_proj(mlp.act_fn(gates) * inner)
    return model.lm_head(text.norm(states[:, -1 - MOST_GUESSED :])), torch.cat(added)


def _at_once(states: torch.Tensor, *layers: Any) -> torch.Tensor:
    """The outputs of linear layers without biases, end to end. One product is quicker than several."""
    return torch.nn.functional.linear(states, torch.cat([layer.weight for layer in layers]))


@dataclass(frozen=True, eq=False)
class _Read:
    """The model after some tokens."""

    logits: torch.Tensor
    past: tuple[torch.Tensor, ...]  # in pieces, which guesses share
    guessed: dict[int, "_Read"] = field(default_factory=dict)  # by the next token


class OpenVinoSmolVlm(LocalMlm):
    def __init__(self, spec: ModelSpec, hardware: Hardware) -> None:
        def load() -> torch.nn.Module:
            return pretrained(transformers.AutoModelForImageTextToText, spec, dtype=torch.float32)

        config = pretrained(transformers.AutoConfig, spec)
        text, side = config.text_config, config.vision_config.image_size
        self._picture_token, self._width = config.image_token_id, text.hidden_size
        self._nothing = torch.zeros(2 * text.num_hidden_layers, text.num_key_value_heads, 0, text.head_dim)
        shapes = [Ids((1, -1)), Ids((-1,)), (1, -1, self._width), (*self._nothing.shape[:2], -1, text.head_dim)]
        self._vision = Network(spec, hardware, load, _see_tile, [(1, 3, side, side)], takes="tiles")
        self._language = Network(spec, hardware, load, _read_on, shapes, takes="text")
        self.bytes = self._vision.bytes + self._language.bytes
        self._recent: OrderedDict[bytes, torch.Tensor] = OrderedDict()
        super().__init__(spec, pretrained(transformers.GenerationConfig, spec).eos_token_id)
        self._full_stop = self.vocabulary.encode(".")
        self._likely = [
            self.vocabulary.encode(reply)[: MOST_GUESSED // len(LIKELY_REPLIES)] for reply in LIKELY_REPLIES
        ]
        self._pass(torch.tensor([self._full_stop]), [self._nothing])  # the first pass repacks the weights

    @torch.inference_mode()
    def look_ahead(self, request: Request) -> None:
        self._past_pictures(self._inputs([request]))

    def _write(self, inputs: Any, decoding: Decoding, take: TakeToken) -> _Read:
        prompt = read = self._read_prompt(inputs, self._likely)
        chance = torch.Generator().manual_seed(decoding.seed)
        while True:
            chosen = _choose(read.logits[None], decoding, chance)
            if all(take(read.logits[None], chosen)):
                return prompt
            read = self._after(read, int(chosen))

    def _logits_along(self, request: Request, written: _Read, reply: list[int], count: int) -> torch.Tensor:
        read, logits = written, [written.logits]
        for token in reply[:-1]:
            read = self._after(read, token)
            logits.append(read.logits)
        return torch.stack(logits[-count:])

    def _first_logits(self, inputs: Any) -> torch.Tensor:
        return self._read_prompt(inputs).logits

    def _read_prompt(self, inputs: Any, guesses: Sequence[list[int]] = ()) -> _Read:
        """Always in two passes. One would round otherwise, so a number would depend on what had been remembered."""
        past = self._past_pictures(inputs)
        return self._pass(inputs["input_ids"][:, past.shape[2] :], [past], guesses)

    def _past_pictures(self, inputs: Any) -> torch.Tensor:
        """The keys and values of the prompt, up to the end of its last picture."""
        if "pixel_values" not in inputs:
            return self._nothing
        ids, tiles = inputs["input_ids"], inputs["pixel_values"][0].contiguous()
        ids = ids[:, : int((ids[0] == self._picture_token).nonzero()[-1]) + 1]
        key = hashlib.sha256(ids.numpy().tobytes() + tiles.numpy().tobytes()).digest()
        if key not in self._recent:
            seen = torch.cat([self._vision(tile)[0][0] for tile in tiles.split(1)])
            self._recent[key] = self._pass(ids, [self._nothing], seen=seen).past[-1]
        self._recent.move_to_end(key)
        while len(self._recent) > 1 and sum(past.nbytes for past in self._recent.values()) > REMEMBERED_BYTES:
            self._recent.popitem(last=False)
        return self._recent[key]

    def _after(self, read: _Read, token: int) -> _Read:
        return read.guessed.get(token) or self._pass(torch.tensor([[token]]), read.past, [self._full_stop])

    def _pass(
        self,
        ids: torch.Tensor,
        past: Sequence[torch.Tensor],
        guesses: Sequence[list[int]] = (),
        seen: torch.Tensor | None = None,
    ) -> _Read:
        """A pass mostly waits for its weights, so it also reads some guesses at how the text goes on."""
        tokens = [token for guess in guesses for token in guess]
        branches = [0] * ids.shape[1] + [number for number, guess in enumerate(guesses, 1) for _ in guess]
        ids = torch.cat([ids, ids.new_tensor([tokens])], dim=1)
        placed, before = torch.zeros(*ids.shape, self._width), torch.cat(list(past), dim=2)
        if seen is not None:
            placed[ids == self._picture_token] = seen
        logits, added = self._language(ids, torch.tensor(branches), placed, before)
        own, *of_guesses = added.split([ids.shape[1] - len(tokens), *[1] * len(tokens)], dim=2)
        steps = zip(logits[0, -1 - len(tokens) :], [own, *of_guesses], strict=True)
        logits, own = next(steps)
        read = _Read(logits, (before, own))
        for guess in guesses:
            last = read
            for token, (logits, own) in zip(guess, steps, strict=False):
                last = last.guessed.setdefault(token, _Read(logits, (*last.past, own)))
        return read


def _choose(logits: torch.Tensor, decoding: Decoding, chance: torch.Generator) -> torch.Tensor:
    if not decoding.temperature:
        return logits.argmax(-1)
    nucleus = transformers.TopPLogitsWarper(decoding.top_p)(None, logits / decoding.temperature)
    return torch.multinomial(nucleus.softmax(-1), 1, generator=chance)[0]
