"""Processor time on one core for one image of 320 x 240, from its pixels to its embedding, with
random weights. Ours also gives the answer. The others use timm's preprocessing and a plain export.
All compute in float32 unless they say otherwise. Each is the least of several alternating rounds.
ONNX Runtime cannot be held to AVX2, so where the others are, it has the advantage of AVX-512.
"""

import contextlib
import io
import os
import warnings

import numpy as np
import PIL.Image
import timm
import torch

from benchmarks.figures import Figure
from benchmarks.processors import instructions
from benchmarks.suites.deep import cpu_seconds, examples
from sightbench_baselines.deep.models.method import Method
from sightbench_judge.cores import USABLE, pinned

# With the number of rounds.
NETWORKS = {
    "mobilenetv4_conv_small": 60,
    "mobilenetv2_100": 40,
    "resnet50": 10,
    "vit_small_patch16_224": 10,
    "vit_base_patch16_siglip_224": 4,
}


def measure(folder):
    torch.set_num_threads(1)
    with pinned(USABLE[-1:]), contextlib.redirect_stdout(io.StringIO()):
        return [each for name in NETWORKS for each in one_image(name, folder / "plain.onnx")]


def one_image(name, file):
    image = examples(1)[0].image.repeat(2, 0).repeat(2, 1)[:240, :320].copy()
    routes = {
        **plain_routes(name, file),
        **{each: ours(name, each) for each in ("float32", "int8")},
    }
    rounds = [
        [1000 * cpu_seconds(lambda run=run: run(image), 2) for run in routes.values()]
        for _ in range(NETWORKS[name])
    ]
    times = dict(zip(routes, np.min(rounds, 0), strict=True))
    exact, rounded = times.pop("float32"), times.pop("int8")
    targets = {"ONNX Runtime": "1x", "OpenVINO": "1x", "eager PyTorch": "3x" * ("mobile" in name)}
    for route, theirs in times.items():
        yield Figure(f"`{name}`", exact, "ms", route, theirs, targets.get(route, ""))
    yield Figure(f"`{name} precision=int8`", rounded, "ms", "ours in float32", exact)


def ours(name, precision):
    method = Method(architecture=name, weights="none", precision=precision)
    method.fit(examples(4))
    return method.classify


def plain_routes(name, file):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    import openvino  # After the baselines, which keep its telemetry from loading.

    network = timm.create_model(name, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    with warnings.catch_warnings(action="ignore"):
        blank = torch.zeros(1, 3, 224, 224)
        torch.onnx.export(network, blank, file, input_names=["x"], opset_version=20, dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session, core = onnxruntime.InferenceSession(file, options), openvino.Core()
    exact = core.compile_model(file, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    networks = {
        "eager PyTorch": torch.inference_mode()(network),
        "ONNX Runtime": lambda values: session.run(None, {"x": values.numpy()}),
        "OpenVINO": lambda values: exact(values.numpy()),
    }
    # Held to AVX2, it still offers the processor's bfloat16, and then cannot compile it.
    if instructions() != "AVX2" and "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        usual = core.compile_model(file, "CPU")
        networks["OpenVINO in bfloat16, its default here"] = lambda values: usual(values.numpy())
    return {
        route: lambda image, run=run: run(transform(PIL.Image.fromarray(image))[None])
        for route, run in networks.items()
    }
