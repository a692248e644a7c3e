"""Processor time on one core, with random weights, on which speed does not depend. The float32 loop
that runs the backbone in each epoch is timed for one step and scaled up.
"""

import contextlib
import io
import time
from types import SimpleNamespace

import cv2
import numpy as np
import torch

from benchmarks.figures import Figure
from sightbench_baselines.deep.inference import as_onnx, eager_runner, runner
from sightbench_baselines.deep.runtime import compiled, read_graph
from sightbench_baselines.registry import make
from sightbench_judge.cores import USABLE, pinned

CLASSES = 32


def measure(folder):
    with pinned(USABLE[-1:]), contextlib.redirect_stdout(io.StringIO()):
        return [*frozen_phase("mobilenetv2", 64), *frozen_phase("vgg16", 32), *queries()]


def cpu_seconds(action, repeats=1):
    """Processor time, which other programs disturb less than the wall clock."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        action()
        times.append(time.process_time() - started)
    return min(times)


def examples(count):
    images = np.random.default_rng(0).integers(0, 256, (count, 224, 224, 3), np.uint8)
    return [
        SimpleNamespace(image=image, label=str(number % CLASSES), objects=[])
        for number, image in enumerate(images)
    ]


def frozen_phase(name, count):
    """Against the usual loop, which runs the backbone in every step. That is timed for one."""
    method, train = make(name, weights="none", tuning_epochs=0), examples(count)
    method.weights = "as if pretrained"
    torch.set_num_threads(1)
    backbone = torch.nn.Sequential(method.trunk, method.top)
    pixels = torch.from_numpy(np.stack([each.image for each in train[: method.batch]]))
    inputs = backbone(pixels[:1]).numel()
    layers = torch.nn.Linear(inputs, 256), torch.nn.ReLU(), torch.nn.Linear(256, CLASSES)
    head = torch.nn.Sequential(*layers)
    optimiser = torch.optim.Adam(head.parameters(), 1e-4)

    def step(batch=pixels):
        with torch.no_grad():
            features = backbone(batch)
        torch.nn.functional.cross_entropy(head(features), torch.arange(len(batch))).backward()
        optimiser.step()
        optimiser.zero_grad()

    step(pixels[:1])
    plain = cpu_seconds(step) * method.frozen_epochs * count / method.batch
    ours = cpu_seconds(lambda: method.train(train))
    what = f"`{name}` trains its head on {count} images"
    yield Figure(what, ours, "s", "the backbone in each epoch", plain, "10x")


def queries():
    untrained = {"frozen_epochs": 0, "tuning_epochs": 0}
    for name, params in {
        **dict.fromkeys(("mobilenetv2", "vgg16", "vgg19", "resnet152"), untrained),
        **{name: {"steps": 1, "batch": 2} for name in ("ssd", "yolov4")},
    }.items():
        method = make(name, weights="none", **params)
        method.fit(examples(2))
        network, size = getattr(method, "labeller", method).network, method.size
        image = cv2.resize(examples(1)[0].image, (size, size))

        def milliseconds(run, image=image):
            return 1000 * cpu_seconds(lambda: run(image), 4)

        with as_onnx(network, size, size) as file:
            opencv, plain = opencv_runner(file), compiled(read_graph(file))
        what, ours = f"`{name}` answers one image", milliseconds(runner(network, size, size))
        theirs = milliseconds(eager_runner(network))
        yield Figure(what, ours, "ms", "eager PyTorch", theirs, "1x, with 2x as the goal")
        if name != "vgg19":  # It would only repeat vgg16's row.
            yield Figure(what, ours, "ms", "`cv2.dnn`", milliseconds(opencv))
        if name in ("vgg16", "yolov4"):
            yield Figure(what, ours, "ms", "without Winograd's method", milliseconds(plain))


def opencv_runner(file):
    network = cv2.dnn.readNetFromONNX(str(file))

    def run(image):
        network.setInput(image[None])
        return network.forward()

    return run
