#!/usr/bin/env python3
"""Times PyTorch models with and without `pane.torch.accelerate`, and compares what they compute.

Run it with a Python that has `pane` and PyTorch. ResNet-18 needs timm, which downloads its weights.
"""

import argparse
import copy
import functools
import importlib
import importlib.util
import re
import statistics
import time
from collections.abc import Callable
from typing import Any

import timing
import torch
from torch import nn
from torch.nn import functional

import pane.torch


class Pyramid(nn.ModuleList):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.cat([x, *(pool(x) for pool in self)], 1)


def pyramid() -> tuple[nn.Module, torch.Tensor]:
    """The pooling pyramid of a detector, between small convolutions."""
    pools = Pyramid(nn.MaxPool2d(size, 1, size // 2) for size in (3, 5, 9))
    stem = nn.Conv2d(3, 24, 3, padding=1), nn.ReLU(), nn.MaxPool2d(3, 2, 1), nn.Conv2d(24, 48, 1)
    return nn.Sequential(*stem, pools, nn.Conv2d(192, 8, 1)), torch.randn(16, 3, 96, 96)


def resnet18() -> tuple[nn.Module, torch.Tensor]:
    model = importlib.import_module("timm").create_model("resnet18.a1_in1k", pretrained=True)
    return model, torch.randn(8, 3, 224, 224)


class Video(nn.Module):
    """A 3-D network in the manner of C3D, which pools through `torch.nn.functional`."""

    def __init__(self) -> None:
        super().__init__()
        widths = [(3, 16), (16, 32), (32, 64)]
        self.layers = nn.ModuleList(nn.Conv3d(*pair, 3, padding=1) for pair in widths)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = functional.max_pool3d(self.layers[0](x).relu(), (1, 3, 3), (1, 2, 2), (0, 1, 1))
        x = functional.max_pool3d(self.layers[1](x).relu(), 3, 2, 1)
        return functional.avg_pool3d(self.layers[2](x).relu(), 2)


def video() -> tuple[nn.Module, torch.Tensor]:
    return Video(), torch.randn(4, 3, 16, 64, 64)


def transformer() -> tuple[nn.Module, torch.Tensor]:
    """It has no windows."""
    return nn.TransformerEncoderLayer(256, 4, 1024, 0.0, batch_first=True), torch.randn(8, 128, 256)


def train(model: nn.Module, x: torch.Tensor) -> list[Any]:
    model.zero_grad()
    result = model(x)
    result.square().mean().backward()
    return [result.detach(), *(parameter.grad for parameter in model.parameters())]


@torch.no_grad()
def infer(model: nn.Module, x: torch.Tensor) -> list[Any]:
    return [model(x)]


def time_in_turns(calls: list[Callable[[], Any]], seconds: float) -> list[float]:
    """The median milliseconds of each. They take turns, so a drift of the machine hits all."""
    times: list[list[float]] = [[] for _ in calls]
    end = time.perf_counter() + seconds
    while time.perf_counter() < end or len(times[0]) < 5:
        for call, own in zip(calls, times, strict=True):
            own.append(timing.seconds(call))
    return [1e3 * statistics.median(own) for own in times]


def compare(name: str, models: list[Any], x: torch.Tensor, step: Any, seconds: float) -> None:
    for model in models:
        model.train(step is train)
    pairs = zip(*(step(model, x) for model in models), strict=True)
    error = max(float((ours - own).abs().max() / own.abs().max()) for own, ours in pairs)
    usual, ours = time_in_turns([functools.partial(step, model, x) for model in models], seconds)
    figures = f"{usual:9.1f} {ours:9.1f} {usual / ours:6.2f}x {error:10.1e}"
    print(f"{name:12} {step.__name__:6} {figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="regular expression on the models' names")
    parser.add_argument("--seconds", type=float, default=5, help="for each row")
    parser.add_argument("--channels-last", action="store_true")
    parser.add_argument("--compile", action="store_true", help="both under torch.compile")
    options = parser.parse_args()
    print(f"{'':19} {'torch, ms':>9} {'Pane, ms':>9} {'gain':>7} {'difference':>10}")
    for make in (pyramid, resnet18, video, transformer):
        lacks_timm = make is resnet18 and not importlib.util.find_spec("timm")
        if lacks_timm or not re.search(options.only, make.__name__):
            continue
        torch.manual_seed(0)
        model, x = make()
        if options.channels_last and x.dim() > 3:
            layout = torch.channels_last if x.dim() == 4 else torch.channels_last_3d
            arrangement: dict[str, Any] = {"memory_format": layout}
            model, x = model.to(**arrangement), x.to(memory_format=layout)
        models: list[Any] = [model, pane.torch.accelerate(copy.deepcopy(model))]
        if options.compile:
            models = [torch.compile(each, fullgraph=True) for each in models]
        for step in (train, infer):
            compare(make.__name__, models, x, step, options.seconds)


if __name__ == "__main__":
    main()
