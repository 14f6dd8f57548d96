# REQUIRES: pytest, torch
# RUN: %pytest %s
"""The functions of `pane.torch` and their gradients, against PyTorch's own."""

import functools
import math
import random

import pytest
import torch
from torch.autograd import forward_ad, gradcheck, gradgradcheck
from torch.nn import functional
from torch_checks import DEVICES, check_same, make_input, ops_of_pane, take_any_size  # noqa: F401

import pane.torch

FLOATS = [torch.float32, torch.float32, torch.float64, torch.float16, torch.bfloat16]
SCANS = ["cumsum", "cummax", "cummin", "logcumsumexp"]


def own(name):
    return getattr(torch if name in SCANS else functional, name)


def draw_pool(seed, dilates):
    """The rank, the input and the options of a pool. Some inputs are shorter than the window."""
    draw = random.Random(seed)
    rank = seed % 3 + 1
    sizes = [draw.randint(1, 12 // rank + 1) for _ in range(rank)]
    options = {
        "kernel_size": sizes,
        "stride": [draw.randint(1, 4) for _ in sizes],
        "padding": [draw.randint(0, size // 2) for size in sizes],
        "ceil_mode": draw.random() < 0.5,
    }
    steps = [draw.choice([1, 1, 2, 3]) if dilates else 1 for _ in sizes]
    if dilates:
        options["dilation"] = steps
    shortest = [
        max(size + 1, step, (size - 1) * step + 1 - 2 * low)
        for size, step, low in zip(sizes, steps, options["padding"], strict=True)
    ]
    leading = [draw.randint(1, 3), draw.choice([1, 3, 5, 33])][draw.random() < 0.2 :]
    shapes = [[*leading, *(n + draw.randint(4, 60 // rank) for n in shortest)] for _ in range(3)]
    shapes[0][-rank:-1] = shortest[:-1]
    return rank, shapes, options, draw


def lay_out(x, rank, channels_last):
    if channels_last and x.dim() == rank + 2:
        return x.movedim(1, -1).contiguous().movedim(-1, 1)
    return x


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("seed", range(15))
def test_random_max_pools(seed, device):
    rank, shapes, options, draw = draw_pool(seed, dilates=True)
    name, dtype, channels_last = f"max_pool{rank}d", draw.choice(FLOATS), draw.random() < 0.5
    for shape in shapes:
        x = lay_out(make_input(shape, dtype, device, specials=True), rank, channels_last)
        for indices in (False, True):
            pool, wanted = (
                functools.partial(function, **options, return_indices=indices)
                for function in (getattr(pane.torch, name), own(name))
            )
            check_same(pool, wanted, x, exact=True)


def in_double(function):
    """PyTorch lacks some ops for narrow floats, and rounds each partial sum of others."""

    def widened(x):
        return function(x.double()).to(x.dtype)

    return widened


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("seed", range(100, 115))
def test_random_average_pools(seed, device):
    rank, shapes, options, draw = draw_pool(seed, dilates=False)
    options["count_include_pad"] = draw.random() < 0.5
    if rank > 1 and draw.random() < 0.2:
        options["divisor_override"] = draw.choice([-3, 1, 7])
    name, dtype, channels_last = f"avg_pool{rank}d", draw.choice(FLOATS), draw.random() < 0.5
    pool, wanted = (functools.partial(f, **options) for f in (getattr(pane.torch, name), own(name)))
    for shape in shapes:
        x = lay_out(make_input(shape, dtype, device), rank, channels_last)
        check_same(pool, in_double(wanted), x)


def test_an_average_of_windows_that_overlap_widely():
    options = {"kernel_size": (12, 20), "stride": (3, 7), "padding": (2, 5), "ceil_mode": True}
    pools = (functools.partial(f, **options) for f in (pane.torch.avg_pool2d, own("avg_pool2d")))
    check_same(*pools, torch.randn(2, 3, 40, 61))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", SCANS)
@pytest.mark.parametrize("seed", range(4))
def test_random_scans(seed, name, device):
    draw = random.Random(f"{name} {seed}")
    dtype = FLOATS[1 + seed % (2 if name == "logcumsumexp" else 4)]
    is_extreme = name in ("cummax", "cummin")
    for rank in (1, 2, 3, 4):
        shape = [draw.choice([1, 5, 18]) for _ in range(rank)]
        dim = draw.randrange(-rank, rank)
        shape[dim] = draw.randint(1, 100)
        x = make_input(shape, dtype, device, specials=is_extreme and rank > 2).transpose(0, -1)
        scan, wanted = (
            functools.partial(f, dim=dim) for f in (getattr(pane.torch, name), own(name))
        )
        check_same(scan, wanted if is_extreme else in_double(wanted), x, exact=is_extreme)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_narrow_logcumsumexp_rounds_once(dtype):
    x, weights = make_input((20, 90), dtype).requires_grad_(), make_input((20, 90), dtype)
    result = pane.torch.logcumsumexp(x, 1)
    torch.testing.assert_close(result, x.double().logcumsumexp(1).to(dtype))
    # As in PyTorch, the gradient comes from the rounded result.
    shares = weights.double() / result.double().exp()
    expected = shares.flip(1).cumsum(1).flip(1) * x.double().exp()
    torch.testing.assert_close(torch.autograd.grad(result, x, weights)[0], expected.to(dtype))


@pytest.mark.parametrize("name", SCANS)
def test_one_long_line(name):
    x = torch.randn(300_000, dtype=torch.float64) + torch.linspace(0, 9, 300_000)
    check_same(lambda x: getattr(pane.torch, name)(x, 0), lambda x: own(name)(x, 0), x)


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8, torch.int32, torch.int64])
def test_scans_of_integers(dtype):
    limits = torch.iinfo(dtype)
    x = torch.randint(limits.min // 64, limits.max // 64 + 1, (5, 40), dtype=dtype)
    x[0, :3], x[1, :3] = limits.min, limits.max
    for name in SCANS[:3]:
        check_same(
            lambda x, n=name: getattr(pane.torch, n)(x, 1), lambda x, n=name: own(n)(x, 1), x
        )


def test_cumsum_takes_booleans_and_a_dtype():
    mask = torch.rand(3, 50) < 0.5
    for dtype in (None, torch.float32):
        scan, wanted = (
            functools.partial(f, dim=1, dtype=dtype) for f in (pane.torch.cumsum, own("cumsum"))
        )
        check_same(scan, wanted, mask)


def test_extremes_have_named_fields():
    result = pane.torch.cummin(torch.tensor([2.0, 1, 1, 3]), 0)
    assert type(result) is torch.return_types.cummin
    assert (result.values.tolist(), result.indices.tolist()) == ([2, 1, 1, 1], [0, 1, 2, 2])


def test_logcumsumexp_of_extreme_values():
    rows = [[-math.inf, -math.inf, 1, 2, 0], [1, -math.inf, 2, 0, 0], [0, 1, math.inf, 3, math.inf]]
    x = torch.tensor([*rows, [0, 1, math.nan, 2, 3], [-1e4, 0, 500, 499, 1e4]], dtype=torch.float64)
    check_same(lambda x: pane.torch.logcumsumexp(x, 1), lambda x: x.logcumsumexp(1), x)


@pytest.mark.parametrize("size", [16, 17])
def test_choices_at_the_limit_of_a_byte(size):
    options = {"kernel_size": size, "stride": 3, "return_indices": True}
    pools = (functools.partial(f, **options) for f in (pane.torch.max_pool2d, own("max_pool2d")))
    check_same(*pools, torch.randn(2, 3, 40, 41), exact=True)


@pytest.mark.parametrize(
    "cut",
    [
        lambda x: x[:, 1:7, ::2],
        lambda x: x.mT,
        lambda x: x[:1].expand(3, -1, -1, -1),
        lambda x: x.contiguous(memory_format=torch.channels_last)[:, :6],
        lambda x: torch.complex(x, x).conj().imag,
    ],
)
def test_views(cut):
    x = cut(make_input((2, 8, 13, 14)))
    check_same(
        lambda x: pane.torch.max_pool2d(x, 3, 2, 1), lambda x: own("max_pool2d")(x, 3, 2, 1), x
    )


def test_a_result_is_an_ordinary_tensor():
    x = torch.randn(2, 3, 13, 14, requires_grad=True)
    results = [f(x, 3, 2, 1).relu_() for f in (pane.torch.max_pool2d, own("max_pool2d"))]
    torch.testing.assert_close(*(torch.autograd.grad(result.sum(), x) for result in results))
    assert results[0].detach().untyped_storage().resizable()


DIFFERENTIABLE = {
    "max_pool": lambda x: pane.torch.max_pool2d(x, 3, 2, 1, ceil_mode=True),
    "max_pool_with_indices": lambda x: pane.torch.max_pool1d(x[0], 2, 1, 1, 2, False, True)[0],
    "avg_pool": lambda x: pane.torch.avg_pool2d(x, 3, 2, 1, True, False),
    "cumsum": lambda x: pane.torch.cumsum(x, -1),
    "cummax": lambda x: pane.torch.cummax(x, -1).values,
    "cummin": lambda x: pane.torch.cummin(x, -1).values,
    "logcumsumexp": lambda x: pane.torch.logcumsumexp(x, -1),
}


@pytest.mark.parametrize("function", DIFFERENTIABLE.values(), ids=list(DIFFERENTIABLE))
def test_gradcheck(function):
    x = torch.randn(1, 2, 4, 9, dtype=torch.float64, requires_grad=True)
    with ops_of_pane() as names:
        function(x)
    assert names
    assert gradcheck(function, x, check_batched_grad=True, check_forward_ad=True)
    assert gradgradcheck(function, x, check_batched_grad=True, check_fwd_over_rev=True)


def list_calls(channels_last):
    """A call of each op."""
    ops, window = torch.ops.pane, ([3, 3], [2, 2], [1, 1], [1, 1], True, channels_last)
    x = torch.randn(2, 5, 6, 9, dtype=torch.float64)
    pooled, choices = ops.max_pool(x, *window)
    indices = x.cummax(-1).indices
    x, pooled, y, z = (each.clone().requires_grad_() for each in (x, pooled, x + 1, x - 1))
    return {
        "max_pool_values": (x.detach(), *window),
        "max_pool": (x, *window),
        "max_pool_indices": (choices, list(x.shape), *window),
        "max_pool_backward": (pooled, choices, list(x.shape), *window),
        "avg_pool": (x, False, None, *window),
        "avg_pool_backward": (pooled, list(x.shape), False, None, *window),
        "cumsum": (x, -1, False),
        "cumextreme": (x, -1, True),
        "cumextreme_backward": (x, indices, -1),
        "logcumsumexp": (x, -1),
        "weighted_cumsum": (x, y, z, -1, True),
    }


@pytest.mark.parametrize("channels_last", [False, True])
def test_opcheck(channels_last):
    calls = list_calls(channels_last)
    registered = [n for n in torch._C._dispatch_get_all_op_names() if n.startswith("pane::")]
    assert sorted(registered) == sorted(f"pane::{name}" for name in calls)
    for name, arguments in calls.items():
        if "pool" in name or not channels_last:
            torch.library.opcheck(getattr(torch.ops.pane, name).default, arguments)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ["max_pool2d", "max_pool3d", "avg_pool2d", "avg_pool3d", *SCANS])
def test_autocast_gives_the_types_that_pytorch_gives(name, device):
    x = make_input((2, 6, 12, 13), torch.bfloat16, device)
    with torch.autocast(device, torch.bfloat16), ops_of_pane() as names:
        result, wanted = getattr(pane.torch, name)(x, 2), own(name)(x, 2)
    assert names
    torch.testing.assert_close(result, wanted)


def test_what_pane_does_not_cover_runs_in_pytorch():
    class Marked(torch.Tensor):
        pass

    x = torch.randn(2, 3, 8, 9)
    pool, wanted = (
        functools.partial(f, kernel_size=2) for f in (pane.torch.max_pool2d, own("max_pool2d"))
    )
    with ops_of_pane() as names:
        for given in (x.long(), x[:0], x.to("meta"), x[..., :2, :2]):
            torch.testing.assert_close(pool(given), wanted(given))
        z, out = torch.complex(x, x), torch.empty(0)
        torch.testing.assert_close(pane.torch.cumsum(z, 1), z.cumsum(1))
        assert pane.torch.cumsum(x, 1, out=out) is out and torch.equal(out, x.cumsum(1))
        assert pane.torch.cumsum(x, 1, dtype=torch.int8).dtype == torch.int8
        assert pane.torch.cumsum(torch.tensor(2.0), 0) == 2
    assert not names
    marked = pool(x.requires_grad_().as_subclass(Marked))
    assert type(marked) is Marked and "pane" not in marked.grad_fn.next_functions[0][0].name()


def test_small_tensors_stay_in_pytorch(monkeypatch):
    monkeypatch.undo()
    for shape, expected in [
        ((1, 3, 8, 8), []),
        ((4 * torch.get_num_threads(), 16, 64, 64), ["max_pool_values"]),
    ]:
        with ops_of_pane() as names:
            pane.torch.max_pool2d(torch.randn(shape), 3, 2, 1)
        assert names == expected


def test_functorch_transforms_work():
    x = torch.randn(2, 3, 4, 9)
    for transform in (torch.func.vmap, torch.func.jacrev, torch.func.jacfwd):
        results = (
            transform(lambda x, f=f: f(x, 2))(x) for f in (pane.torch.max_pool2d, own("max_pool2d"))
        )
        torch.testing.assert_close(*results)


def test_a_tangent_is_not_dropped_in_silence():
    x = torch.randn(3, 9, requires_grad=True)
    y = pane.torch.cumsum(x, 1)
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="carries a tangent"):
        torch.autograd.grad(y, x, forward_ad.make_dual(torch.ones(3, 9), torch.ones(3, 9)))


@pytest.mark.parametrize(
    "name, arguments",
    [
        ("max_pool2d", (3, 1, 2)),
        ("max_pool2d", (0,)),
        ("max_pool2d", (20,)),
        ("max_pool2d", ((2, 2, 2),)),
        ("max_pool2d", (2.0,)),
        ("max_pool2d", (2, 0)),
        ("max_pool1d", (2,)),
        ("avg_pool2d", (2, 2, 0, False, True, 0)),
        ("avg_pool3d", (5, 1, 2)),
        ("cumsum", (4,)),
    ],
)
def test_a_wrong_call_gets_the_error_of_pytorch(name, arguments):
    x = torch.randn(2, 3, 8, 9)
    with pytest.raises((RuntimeError, TypeError, IndexError)) as wanted:
        own(name)(x, *arguments)
    with pytest.raises(wanted.type) as raised:
        getattr(pane.torch, name)(x, *arguments)
    assert str(raised.value) == str(wanted.value)
