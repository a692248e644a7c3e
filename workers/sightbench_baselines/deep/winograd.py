"""Winograd's F(4 x 4, 3 x 3), from Lavin and Gray (2016): the same convolution with a quarter of
the multiplications. ONNX Runtime lacks it, so here it is spelt out in matrix products.
"""

from typing import Any

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from onnx import helper, numpy_helper

_TILE, _WINDOW = 4, 6  # The sides of a piece of the output, and of the input that it depends on.
# These evaluate a window and a kernel at 0, 1, -1, 2, -2 and infinity, and interpolate the product.
_OF_WINDOW = [
    (4, 0, -5, 0, 1, 0),
    (0, -4, -4, 1, 1, 0),
    (0, 4, -4, -1, 1, 0),
    (0, -2, -1, 2, 1, 0),
    (0, 2, -1, -2, 1, 0),
    (0, 4, 0, -5, 0, 1),
]
_OF_KERNEL = np.divide(
    [(6, 0, 0), (-4, -4, -4), (-4, 4, -4), (1, 2, 4), (1, -2, 4), (0, 0, 24)], 24
)
_TO_TILE = [(1, 1, 1, 1, 1, 0), (0, 1, -1, 2, -2, 0), (0, 1, 1, 4, 4, 0), (0, 1, -1, 8, -8, 1)]
_PLAIN = {
    "kernel_shape": [3, 3],
    "pads": [1] * 4,
    "strides": [1, 1],
    "dilations": [1, 1],
    "group": 1,
}


def with_winograd(exported: bytes) -> bytes:
    """The ONNX model, which takes one image, with its large 3 x 3 convolutions rewritten."""
    model = onnx.shape_inference.infer_shapes(exported, data_prop=True)
    graph, nodes = model.graph, []
    shapes = {each.name: each.type.tensor_type.shape.dim for each in graph.value_info}
    stored = {each.name: each for each in graph.initializer}
    for node in graph.node:
        settings = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        if settings == _PLAIN and node.input[1] in stored and node.input[0] in shapes:
            _, channels, height, width = (each.dim_value for each in shapes[node.input[0]])
            if _pays(channels, height * width):
                kernels = numpy_helper.to_array(stored[node.input[1]])
                nodes += _Rewriting(graph, node).convolve(kernels, height, width)
                continue
        nodes.append(node)
    graph.ClearField("node")
    graph.node.extend(nodes)
    for name in stored.keys() - {name for node in nodes for name in node.input}:
        graph.initializer.remove(stored[name])
    return bytes(model.SerializeToString())


def _pays(channels: int, pixels: int) -> bool:
    """Else the transforms, the fourfold kernels or the change of layout cost more than is saved."""
    return channels >= 128 and pixels >= 400 and channels**2 * pixels >= 2e7


class _Rewriting:
    def __init__(self, graph: Any, convolution: Any) -> None:
        self._graph, self._old = graph, convolution
        self._nodes: list[Any] = []

    def convolve(self, kernels: Any, height: int, width: int) -> list[Any]:
        (outputs, inputs), (maps, _, *bias) = kernels.shape[:2], self._old.input
        into_windows, from_tiles = _places(height, width)
        op = self._op
        # A row for each pixel, and one of zeros for all the padding.
        pixels = op("Reshape", op("Transpose", maps, perm=[0, 2, 3, 1]), [-1, inputs])
        pixels = op("Concat", pixels, np.zeros((1, inputs), np.float32), axis=0)
        windows = op("Reshape", op("Gather", pixels, into_windows), [_WINDOW**2, -1])
        windows = op("Reshape", op("MatMul", _both_ways(_OF_WINDOW), windows), [-1, inputs])
        kernels = np.tensordot(_both_ways(_OF_KERNEL), kernels.reshape(outputs, inputs, 9).T, 1)
        # Apart, since ONNX Runtime lays out a constant matrix beforehand, but not a stack of them.
        points = [f"{windows}/{number}" for number in range(len(kernels))]
        self._nodes.append(helper.make_node("Split", [windows], points, num_outputs=len(points)))
        products = [op("MatMul", *pair) for pair in zip(points, kernels, strict=True)]
        tiles = op("Reshape", op("Concat", *products, axis=0), [_WINDOW**2, -1])
        tiles = op("Reshape", op("MatMul", _both_ways(_TO_TILE), tiles), [-1, outputs])
        pixels = op("Gather", tiles, from_tiles[None])
        pixels = op("Add", pixels, *bias) if bias else pixels
        last = helper.make_node("Transpose", [pixels], self._old.output, perm=[0, 3, 1, 2])
        return [*self._nodes, last]

    def _op(self, kind: str, *operands: Any, **attributes: Any) -> str:
        """Adds a node, and returns its output's name. An operand is a name or a constant."""
        output, names = f"{self._old.output[0]}/{len(self._nodes)}", list[str]()
        for each in operands:
            names.append(each if isinstance(each, str) else f"{output}.{len(names)}")
            if not isinstance(each, str):
                self._graph.initializer.append(numpy_helper.from_array(np.array(each), names[-1]))
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output


def _places(height: int, width: int) -> tuple[Any, Any]:
    """The pixel at each place of each window; and for each pixel, its place among the tiles'."""
    down, across, count = -(-height // _TILE), -(-width // _TILE), height * width
    padded = np.full((_TILE * down + 2, _TILE * across + 2), count)
    padded[1 : height + 1, 1 : width + 1] = np.arange(count).reshape(height, width)
    windows = sliding_window_view(padded, (_WINDOW, _WINDOW))[::_TILE, ::_TILE]
    tiles = np.arange(_TILE**2 * down * across).reshape(_TILE, _TILE, down, across)
    pixels = tiles.transpose(2, 0, 3, 1).reshape(_TILE * down, -1)[:height, :width]
    return windows.transpose(2, 3, 0, 1).ravel(), pixels


def _both_ways(matrix: Any) -> Any:
    return np.kron(matrix, matrix).astype(np.float32)
