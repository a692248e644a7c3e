"""Makes a trained network ready to answer one image at a time."""

import io
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from torch import nn

from sightbench_baselines.deep.hardware import QUERY_CORES, device
from sightbench_baselines.deep.winograd import with_winograd
from sightbench_baselines.interface import Image
from sightbench_baselines.resizing import stretched

Runner = Callable[[Image], NDArray[np.float32]]


def runner(network: nn.Module, width: int, height: int) -> Runner:
    """The fastest route on this device. `network` maps a batch of RGB bytes to one tensor."""
    if device().type == "cuda":
        return eager_runner(network)
    return onnx_runner(as_onnx(network, width, height))


def onnx_runner(exported: bytes) -> Runner:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = QUERY_CORES
    # A spinning thread would compete with the judge between queries.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    model = with_winograd(exported)
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return lambda image: session.run(None, {"pixels": image[None]})[0][0]


def eager_runner(network: nn.Module) -> Runner:
    network.eval()
    where = device()

    def run(image: Image) -> Any:
        with torch.inference_mode():
            return network(torch.from_numpy(image[None]).to(where))[0].cpu().numpy()

    return run


def as_onnx(network: nn.Module, width: int, height: int) -> bytes:
    model, pixels = io.BytesIO(), torch.zeros((1, height, width, 3), dtype=torch.uint8)
    # The tracing exporter takes a tenth of the newer one's time, and these networks never branch.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            network.eval(), (pixels,), model, input_names=["pixels"], opset_version=20, dynamo=False
        )
    return model.getvalue()


class Labeller:
    """Answers `classify` with a network that gives one score per label."""

    def __init__(self, layers: Sequence[nn.Module], labels: Sequence[str], size: int) -> None:
        self.network = nn.Sequential(*layers, nn.Softmax(1))
        self._run = runner(self.network, size, size)
        self._labels = labels
        self._size = size

    def __call__(self, image: Image) -> tuple[str, float]:
        scores = self._run(stretched(image, self._size, self._size))
        best = int(scores.argmax())
        return self._labels[best], float(scores[best])
