# REQUIRES: pytest, torch
# RUN: %pytest %s
"""PyTorch's tensors as arguments, against PyTorch's own pooling."""

import numpy as np
import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional

import pane

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_max_pool(dtype, device):
    x = torch.randn(2, 3, 31, 40, device=device).to(dtype)
    padding = [(0, 0), (0, 0), (1, 1), (1, 1)]
    for layout in (x, x.to(memory_format=torch.channels_last)):
        result = pane.reduce_window(layout, "max", (1, 1, 3, 3), (1, 1, 2, 2), padding)
        torch.testing.assert_close(result, functional.max_pool2d(x, 3, 2, 1), rtol=0, atol=0)


@pytest.mark.parametrize("device", DEVICES)
def test_a_slice_may_start_anywhere(device):
    x = torch.arange(4.0, device=device)
    assert pane.convert(x[1:], torch.int8).tolist() == [1, 2, 3]


@pytest.mark.parametrize("device", DEVICES)
def test_channels_last_stays(device):
    x = torch.randn(2, 8, 9, 10, device=device).to(memory_format=torch.channels_last)
    result = pane.reduce_window(x, "max", (1, 1, 2, 2), (1, 1, 2, 2))
    torch.testing.assert_close(result, functional.max_pool2d(x, 2), check_stride=True)
    torch.testing.assert_close(pane.convert(x, torch.float16), x.half(), check_stride=True)


@pytest.mark.parametrize("device", DEVICES)
def test_out_and_donated_views(device):
    base, values = torch.zeros(3, 4, device=device), torch.arange(6, device=device).reshape(3, 2)
    out, version = base[:, ::2], base._version
    assert pane.convert(values, torch.float32, out=out) is out
    assert pane.dynamic_update_slice(out, -out[2:], (0, 0), donate=True) is out
    assert base.tolist() == [[-4, 0, -5, 0], [2, 0, 3, 0], [4, 0, 5, 0]]
    assert base._version >= version + 2


def test_out_must_hold_what_it_means():
    x = torch.ones(2, dtype=torch.complex64)
    with pytest.raises(pane.BadInputError, match="out is read-only"):
        pane.convert(x, x.dtype, out=torch.zeros_like(x).conj())
    with pytest.raises(pane.BadInputError, match="detach"):
        pane.convert(x, torch.float32, out=torch.zeros(2, requires_grad=True))


def test_both_libraries_use_threads_in_one_process():
    x = torch.randn(1000, 1000)
    for _ in range(3):
        assert torch.equal(pane.convert(x + 1, torch.float16), (x + 1).half())


def test_average_pool():
    x = torch.randn(2, 3, 16, 16)
    result = pane.reduce_window(x, "add", (1, 1, 4, 4), (1, 1, 4, 4)) / 16
    torch.testing.assert_close(result, functional.avg_pool2d(x, 4))


@pytest.mark.parametrize("dtype", [torch.bool, torch.float8_e4m3fn, torch.complex64])
def test_torch_dtypes(dtype):
    x = torch.tensor([0.0, 1.3, -2.0])
    result = pane.convert(x, dtype)
    assert result.dtype == dtype
    assert result.tolist() == x.to(dtype).tolist() == pane.convert(result, dtype).tolist()


def test_lazy_conjugate():
    assert pane.convert(torch.tensor([1 + 2j]).conj(), torch.complex128).tolist() == [1 - 2j]


def test_donation_copies_nothing():
    cache = torch.zeros(4, 2)
    row = np.ones((1, 2), np.float32)
    result = pane.dynamic_update_slice(cache, row, torch.tensor([2, 0]), donate=True)
    assert result.data_ptr() == cache.data_ptr()
    assert result[:, 0].tolist() == [0, 0, 1, 0]


def test_gradients_are_not_dropped_in_silence():
    with pytest.raises(pane.BadInputError, match="detach"):
        pane.convert(torch.ones(2, requires_grad=True), torch.int8)
    forward = torch.autograd.forward_ad
    with forward.dual_level(), pytest.raises(pane.BadInputError, match="detach"):
        pane.convert(forward.make_dual(torch.ones(2), torch.ones(2)), torch.int8)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_a_parameter_is_taken_while_no_gradient_is_recorded(mode):
    weights = torch.nn.Parameter(torch.tensor([1.0, 3, 2]))
    with mode():
        result = pane.reduce_window(weights, "max", 2)
    assert result.tolist() == [3, 3] and not result.requires_grad


def test_autograd_learns_of_a_donation():
    weights, cache = torch.ones(3, requires_grad=True), torch.ones(3)
    loss = (weights * cache).sum()
    assert pane.dynamic_update_slice(cache, torch.zeros(1), [0], donate=True) is cache
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        cache = pane.dynamic_update_slice(torch.ones(2), torch.zeros(1), [0], donate=True)
        assert cache.tolist() == [0, 1]


def test_a_trace_is_refused():
    for trace in (torch.jit.trace, lambda function, x: make_fx(function)(x)):
        with pytest.raises(pane.BadInputError, match="as a constant"):
            trace(lambda x: pane.convert(x, torch.float16), torch.ones(2))


def test_compile_is_told_the_way_out():
    def halve(x):
        return pane.convert(x, torch.float16) / 2

    with pytest.raises(pane.BadInputError, match="wrap the call in torch.compiler.disable"):
        torch.compile(halve, backend="eager")(torch.ones(2))
    opaque = torch.compiler.disable(halve)
    assert torch.compile(lambda x: opaque(x + 1), backend="eager")(torch.ones(1)).tolist() == [1]


def test_jit_keeps_64_bit_tensors():
    pytest.importorskip("jax")
    pick = pane.jit(lambda x, i: x[i])
    for x in [torch.tensor([1, 2**40 + 1]), torch.tensor([1, 0.1], dtype=torch.float64)]:
        torch.testing.assert_close(pick(x, torch.tensor(1)), x[1], rtol=0, atol=0)
    assert pick(torch.ones(2), torch.tensor(1)).dtype == torch.float32


@pytest.mark.parametrize("dtype", [torch.bool, torch.uint8, torch.int8, torch.int32])
def test_sums_have_the_type_that_torch_gives(dtype):
    x = torch.full((3,), 100).to(dtype)
    torch.testing.assert_close(pane.reduce_window(x, "add", 3)[0], x.sum())
    torch.testing.assert_close(pane.reduce_window(x, "mul", 3)[0], x.prod())


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", [torch.float8_e4m3fn, torch.float8_e5m2, torch.float8_e4m3fnuz])
def test_float8_passes_both_ways(dtype, device):
    x = torch.tensor([[0.5, -2], [3, 12]], device=device)
    small = pane.convert(x, dtype)
    assert (small.dtype, small.float().tolist()) == (dtype, x.tolist())
    for given in (small, small.T, small[1, 1]):
        assert pane.convert(given, torch.float32).tolist() == given.float().tolist()
    assert pane.dynamic_update_slice(small, small[1:].clone(), (0, 0), donate=True) is small
    assert small.float().tolist() == [[3, 12], [3, 12]]


def test_an_unknown_byte_is_named():
    with pytest.raises(pane.BadInputError, match="bits8 is not supported"):
        pane.convert(torch.ones(2, dtype=torch.uint8).view(torch.bits8), torch.float32)


def test_a_masked_tensor_is_refused():
    x = torch.masked.masked_tensor(torch.ones(2), torch.tensor([True, False]))
    for given in (x, [x, x]):
        pytest.raises(pane.BadInputError, pane.convert, given, torch.int8).match("has a mask")
