"""The 8-bit networks, and SmolVLM on OpenVINO against the library's own model."""

import sys
from threading import Event

import numpy as np
import psutil
import pytest
import torch
from PIL import Image
from transformers import Sam2HieraDetConfig, Sam2HieraDetModel

from gom_core.models.hardware import Hardware, detect
from gom_core.models.network import _Part
from gom_core.models.openvino_cache import _openvino
from gom_core.models.openvino_export import exported
from gom_core.models.protocols import Decoding, Message, Request
from gom_core.models.transformers_mlm import TransformersMlm

pytestmark = pytest.mark.skipif(not detect("cpu").openvino, reason="needs OpenVINO")
QUESTION = "What is in the cup? Answer with a single word."


@pytest.mark.parametrize(
    ("rewrite", "options"),
    [("compress_weights", ()), ("multiply_in_integers", [False]), ("multiply_in_integers", [True])],
    ids=["weights", "products", "convolutions"],
)
def test_a_layer_in_8_bits_is_right_to_a_few_percent_despite_outliers(rewrite, options):
    openvino, random = _openvino(), np.random.default_rng(0)
    from gom_core.models import openvino_int8

    weights, tokens = (random.normal(size=shape).astype(np.float32) for shape in ((96, 256), (2, 9, 256)))
    tokens[..., 7] *= 20
    weights[:, 7] /= 20
    source = openvino.opset15.parameter([2, -1, 256], np.float32)
    model = openvino.Model([openvino.opset15.matmul(source, weights, False, True)], [source])
    getattr(openvino_int8, rewrite)(model, *options)
    found = openvino.Core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})([tokens])[0]
    assert 0.001 < np.linalg.norm(found - tokens @ weights.T) / np.linalg.norm(tokens @ weights.T) < 0.04


def test_attention_with_one_head_is_converted_rightly():
    openvino, tokens = _openvino(), torch.randn(1, 16, 16, 96)
    block = Sam2HieraDetModel(Sam2HieraDetConfig(initializer_range=0.1)).blocks[0]
    part = _Part(block, lambda model, given: (model(given),)).eval()
    network = exported(openvino, part, [tokens.shape])
    found = openvino.Core().compile_model(network, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})([tokens.numpy()])[0]
    assert block.attn.num_attention_heads == 1
    assert found == pytest.approx(block(tokens).detach().numpy(), abs=1e-3)


def test_a_conversion_that_gives_other_numbers_is_refused():
    class TwoFaced(torch.nn.Module):
        def forward(self, *inputs):
            return (inputs[0] * (1.5 if torch.compiler.is_exporting() else 1),)

    with pytest.raises(ValueError, match="off from PyTorch's by 50%"):
        exported(_openvino(), TwoFaced(), [(1, -1)])


@pytest.fixture(scope="module")
def mlm(real):
    return real.models.mlm(None).get()


def reply(model, request):
    return model.generate([request], Decoding(0, 1, 0, 8), lambda *_: None, Event())[0]


def test_replies_and_their_probabilities_are_the_librarys(real, mlm, coffee):
    library = TransformersMlm(real.models.mlm(None).spec, Hardware("cpu", torch.float32))
    photo, red = Image.open(coffee), Image.new("RGB", (64, 64), "red")
    two = Message("user", [photo, "The first picture.", red, "What colour is the second? Answer with a single word."])
    for request in (
        Request(photo, QUESTION, (), ("Green tea.",)),
        Request(None, "What is the capital of France? Answer with a single word."),
        Request(red, "", (two,)),
    ):
        ours, theirs = reply(mlm, request), reply(library, request)
        assert ours.text == theirs.text
        for own, other in zip((ours.tokens, *ours.weighed), (theirs.tokens, *theirs.weighed), strict=True):
            assert [one.probability for one in own] == pytest.approx([one.probability for one in other], abs=0.1)


def test_a_remembered_picture_is_not_encoded_again_and_changes_no_number(mlm, coffee, monkeypatch):
    request = Request(Image.open(coffee).rotate(3), QUESTION)
    unseen = reply(mlm, request)
    mlm._recent.clear()
    mlm.look_ahead(Request(request.image, "Another question."))
    monkeypatch.setattr(mlm, "_vision", None)
    assert reply(mlm, request).tokens == unseen.tokens


@pytest.mark.parametrize(("question", "said"), [("Is this a cup?", "Yes."), ("Is this a horse?", "No.")])
def test_a_likely_reply_takes_one_pass_and_is_as_sure_as_without_guesses(mlm, coffee, monkeypatch, question, said):
    request, passes = Request(Image.open(coffee), f"{question} Answer with a single word."), []
    language = mlm._language
    mlm.look_ahead(request)
    monkeypatch.setattr(mlm, "_language", lambda *inputs: passes.append(1) or language(*inputs))
    guessed = reply(mlm, request)
    assert (guessed.text, len(passes)) == (said, 1)
    monkeypatch.setattr(mlm, "_likely", [])
    plain = reply(mlm, request)
    assert (plain.text, len(passes)) == (said, 3)
    chances = [[token.probability for token in one.tokens] for one in (guessed, plain)]
    assert chances[0] == pytest.approx(chances[1], abs=0.02)


@pytest.mark.skipif(sys.platform != "linux", reason="about glibc's heap")
@pytest.mark.slow
def test_a_long_reply_keeps_no_memory(mlm):
    read = mlm._pass(torch.full((1, 200), 500), [mlm._nothing])
    before = psutil.Process().memory_info().rss
    for _ in range(60):
        read = mlm._after(read, 500)
    assert psutil.Process().memory_info().rss - before < 400 * 2**20
