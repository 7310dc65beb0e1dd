"""What only a card can show: recorded networks, and running out of memory."""

from functools import lru_cache

import pytest
import torch

from gom_core import GomError
from gom_core.models.cuda_graphs import MOST_SHAPES, UNDISTURBED, Replayed
from gom_core.models.lane import Lane

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA card")


def noise(*shape):
    return torch.randn(shape, device="cuda")


def test_replays_follow_their_input_and_leave_earlier_results_alone():
    layers = [torch.nn.Linear(64, 64).cuda() for _ in range(2)]
    networks = [Replayed("layer", lambda x, layer=layer: [layer(layer(x).relu())]) for layer in layers]
    with torch.inference_mode():
        inputs = [noise(1 + number % 12, 64) for number in range(48)]
        results = [(network, x, network(x)[0]) for x in inputs for network in networks]
        assert all(torch.equal(result, network.forward(x)[0]) for network, x, result in results)
    assert [len(network.recordings) for network in networks] == [MOST_SHAPES] * 2


def test_a_table_that_the_model_drops_from_its_cache_stays_valid():
    table = lru_cache(1)(lambda length: torch.arange(float(length), device="cuda"))
    network, x = Replayed("positions", lambda x: [x + table(len(x))]), noise(100)
    for _ in range(2):
        network(x)
    table.cache_clear()
    overwriting = [noise(100) for _ in range(1000)]
    assert network.recordings and overwriting
    assert torch.equal(network(x)[0], x + torch.arange(100, device="cuda"))


@pytest.mark.parametrize(
    "forward",
    [lambda x: [x * x.max().item()], lambda x: [x[x > 0]], lambda x: [x + torch.ones(50).cuda()]],
    ids=["item", "mask", "upload"],
)
def test_a_network_that_cannot_be_recorded_says_so_and_harms_nothing(forward, caplog):
    network, other = Replayed("odd-model", forward), Replayed("plain", lambda x: [x * 2])
    for _ in range(3):
        x = noise(50)
        assert torch.equal(network(x)[0], forward(x)[0])
    assert caplog.text.count("odd-model waits for the CPU") == 1
    for _ in range(3):
        x = noise(50)
        assert torch.equal(other(x)[0], x * 2)
    assert other.recordings


def test_nothing_is_recorded_while_an_answer_is_generated():
    network = Replayed("plain", lambda x: [x * 2])
    with UNDISTURBED:
        for _ in range(3):
            network(noise(5))
        assert not network.recordings
    network(noise(5))
    assert network.recordings


def test_running_out_of_memory_is_explained_and_gives_the_memory_back():
    def too_much():
        return noise(2**28), noise(2**20, 2**20)

    lane, before = Lane(), torch.cuda.memory_reserved()
    with pytest.raises(GomError, match="ran out of memory"):
        lane.submit(too_much).result()
    assert torch.cuda.memory_reserved() <= before
    assert lane.submit(lambda: torch.ones(3, device="cuda").sum().item()).result() == 3
