"""What the tests of `pane.torch` share."""

import contextlib
import math

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from pane._torch import cover

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


@pytest.fixture(autouse=True)
def take_any_size(monkeypatch):
    """Small tensors would otherwise stay in PyTorch."""
    torch.manual_seed(0)
    for device in cover.FEWEST_STEPS:
        monkeypatch.setitem(cover.FEWEST_STEPS, device, 0)


@contextlib.contextmanager
def ops_of_pane():
    """Gives a list that gets the name of each op of Pane that runs."""
    names = []

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            if op.namespace == "pane":
                names.append(op.name().removeprefix("pane::"))
            return op(*args, **kwargs or {})

    with Recorder():
        yield names


def make_input(shape, dtype=torch.float32, device="cpu", specials=False):
    """Few distinct values, so that ties are common. `specials` adds NaN and runs of -inf."""
    x = torch.randint(-4, 5, shape) / 2
    x *= torch.randint(0, 2, shape) * 2 - 1
    if specials:
        luck = torch.rand(shape)
        x[luck < 0.02] = math.nan
        x[luck > 0.99] = math.inf
        x[..., : shape[-1] // 3] = -math.inf
    return x.to(device, dtype)


def run_both_ways(function, x):
    """The results without a gradient, those with one, and that gradient."""

    def as_list(results):
        return [results] if isinstance(results, torch.Tensor) else list(results)

    plain = as_list(function(x))
    if not x.is_floating_point():
        return plain
    x = x.detach().requires_grad_()
    tracked = as_list(function(x))
    # Sums of these are exact in every type, so their order does not matter.
    weights = torch.randint(-2, 3, tracked[0].shape, generator=torch.Generator().manual_seed(0))
    return [*plain, *tracked, *torch.autograd.grad(tracked[0], x, weights.to(tracked[0]))]


def check_same(function, own, x, exact=False, **tolerances):
    """`function` must run in Pane, and give the values, layouts and gradient that `own` gives."""
    with ops_of_pane() as names:
        results = run_both_ways(function, x)
    assert len(names) >= (3 if x.is_floating_point() else 1)
    tolerances = {"rtol": 0, "atol": 0} if exact else tolerances
    # With channels last, PyTorch's index for a window of -inf may lie outside that window.
    expected = run_both_ways(own, x.contiguous())
    torch.testing.assert_close(results, expected, equal_nan=True, **tolerances)
    for result, wanted in zip(results, expected, strict=True) if exact else ():
        assert torch.equal(result.nan_to_num().signbit(), wanted.nan_to_num().signbit())
    layouts = [each.is_contiguous() for each in run_both_ways(own, x)]
    # A gradient may also have the layout of its input.
    allowed = layouts, [*layouts[:-1], x.is_contiguous() if x.is_floating_point() else layouts[-1]]
    assert [each.is_contiguous() for each in results] in allowed
