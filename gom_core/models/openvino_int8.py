"""Rewrites a converted network's linear layers for 8-bit integers. It needs no calibration data."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
from openvino import opset15 as ops

GROUP = 64  # channels that share a scale, or are mixed together. A layer that has no whole number of them is left
HADAMARD = (reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 6) / np.sqrt(GROUP)).astype(np.float32)


def compress_weights(model: Any) -> None:
    """For a language model, which takes few tokens at a time and mostly waits for its weights to be read."""
    for layer, weights in _linear_layers(model):
        layer.output(0).replace(ops.matmul(layer.input_value(0), _compressed(weights), False, True).output(0))
    for node in model.get_ordered_ops():
        table = node.input_value(0).get_node() if node.get_type_name() == "Gather" else node
        if table is not node and _is_matrix(table) and table.data.shape[1] % GROUP == 0:  # the words' embeddings
            node.input(0).replace_source_output(_compressed(table.data).output(0))


def _compressed(weights: np.ndarray) -> Any:
    whole, scales = _rounded(weights.reshape(len(weights), -1, GROUP))
    centred = ops.subtract(_stored(whole + 128, np.uint8), _stored(np.full(scales.shape, 128), np.uint8))
    return ops.reshape(ops.multiply(centred, scales), np.array(weights.shape), False)


def multiply_in_integers(model: Any, as_convolutions: bool) -> None:
    """For a vision transformer, which is bound by arithmetic.

    A few channels are far larger than the rest, and would take all of a token's range. So tokens and weights are both
    turned by a Hadamard matrix, which spreads those out and leaves their product as it is.
    """
    tokens: dict[Any, tuple[Any, Any]] = {}  # queries, keys and values share theirs
    for layer, weights in _linear_layers(model):
        source = layer.input_value(0)
        if source not in tokens:
            tokens[source] = _as_integers(source)
        quantised, largest = tokens[source]
        whole, scales = _rounded((weights.reshape(-1, GROUP) @ HADAMARD).reshape(weights.shape))
        product = (_convolved if as_convolutions else _multiplied)(quantised, whole, scales)
        layer.output(0).replace(ops.multiply(product, largest).output(0))


def _multiplied(tokens: Any, whole: np.ndarray, scales: np.ndarray) -> Any:
    return ops.matmul(tokens, ops.multiply(_stored(whole, np.int8), scales), False, True)


def _convolved(tokens: Any, whole: np.ndarray, scales: np.ndarray) -> Any:
    """The same product, as a 1x1 convolution over a column of tokens."""
    outputs, inputs = whole.shape
    column = ops.transpose(ops.reshape(tokens, np.array([1, -1, 1, inputs]), False), np.array([0, 3, 1, 2]))
    kernels = ops.multiply(_stored(whole[..., None, None], np.int8), scales[..., None, None])
    product = ops.transpose(ops.convolution(column, kernels, [1, 1], [0, 0], [0, 0], [1, 1]), np.array([0, 2, 3, 1]))
    leading = ops.slice(ops.shape_of(tokens), [0], [-1], [1])
    return ops.reshape(product, ops.concat([leading, np.array([outputs])], 0), False)


def _as_integers(tokens: Any) -> tuple[Any, Any]:
    """Each token, turned, as a share of its own largest value; and that value."""
    groups = ops.reshape(tokens, np.array([-1, GROUP]), False)
    turned = ops.reshape(ops.matmul(groups, HADAMARD, False, True), ops.shape_of(tokens), False)
    largest = ops.maximum(ops.reduce_max(ops.abs(turned), np.array([-1]), True), np.float32(1e-6))
    low, high = np.float32(-128 / 127), np.float32(1)
    return ops.fake_quantize(ops.divide(turned, largest), low, high, low, high, 256), largest


def _linear_layers(model: Any) -> Iterator[tuple[Any, np.ndarray]]:
    """Each with its weights, as (outputs, inputs)."""
    for node in model.get_ordered_ops():
        if node.get_type_name() == "MatMul":
            constant = node.input_value(1).get_node()
            if _is_matrix(constant):
                weights = constant.data if node.get_attributes()["transpose_b"] else constant.data.T
                if weights.shape[1] % GROUP == 0:
                    yield node, weights


def _is_matrix(node: Any) -> bool:
    return node.get_type_name() == "Constant" and node.data.ndim == 2


def _rounded(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.abs(weights).max(-1, keepdims=True), 1e-9) / np.float32(127)
    return np.round(weights / scales), scales


def _stored(whole: np.ndarray, kind: Any) -> Any:
    return ops.convert(ops.constant(whole.astype(kind)), np.float32)
