# REQUIRES: pytest
# RUN: %pytest %s
"""The four functions on seeded random views, and with `out`, against NumPy."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided, sliding_window_view
from numpy.testing import assert_array_equal

import pane

# A view on the host is copied for any target but the CPU, so the others need fewer cases.
CASES = [("cpu", seed) for seed in range(6)] + [
    (target, 6 + seed) for seed, target in enumerate(["cuda-sim", "rocm-sim", "interpreter"])
]
every_case = pytest.mark.parametrize(("target", "seed"), CASES)


def make_view(random, shape, dtype=np.int32):
    """Some view of random numbers, and its base."""
    order = random.permutation(len(shape)) if random.random() < 0.5 else np.arange(len(shape))
    steps = random.choice([1, 1, 1, -1, 2, -3], len(shape))
    margins = random.choice([0, 0, 3], len(shape))
    lengths = np.take(shape, order) * abs(steps) + margins
    base = random.integers(-99, 99, lengths).astype(dtype)
    view = base[tuple(slice(None, None, step) for step in steps)]
    view = view[tuple(slice(n - shape[axis], n) for n, axis in zip(view.shape, order, strict=True))]
    return view.transpose(np.argsort(order)), base


def make_shapes(seed):
    random = np.random.default_rng(seed)
    for _ in range(4):
        shape = random.choice([0, 1, 2, 3, 3, 5, 6, 9, 17, 40], 1 + seed % 3)
        yield random, tuple(shape.tolist())


def find_block(random, shape):
    sizes = [int(random.integers(min(n, 1), n + 1)) for n in shape]
    starts = [int(random.integers(-2, n + 2)) for n in shape]
    firsts = np.clip(starts, 0, np.subtract(shape, sizes))
    return starts, sizes, tuple(map(slice, firsts, firsts + sizes))


def check(random, call, expected):
    """Once for a new result, and once into a view whose gaps must stay."""
    assert_array_equal(call(None), expected, strict=True)
    out, base = make_view(random, expected.shape, expected.dtype)
    base[...] = 77
    assert call(out) is out
    assert_array_equal(out, expected)
    out[...] = 77
    assert (base == 77).all()


def window_sums(x, size, stride):
    """With the padding "same"."""
    for axis, length in enumerate(x.shape):
        count = -(-length // stride)
        total = max((count - 1) * stride + size - length, 0)
        pads = [(total // 2, size + stride) if each == axis else (0, 0) for each in range(x.ndim)]
        sums = sliding_window_view(np.pad(x, pads), size, axis).sum(-1, x.dtype)
        x = sums.take(np.arange(count) * stride, axis)
    return x


@every_case
def test_windows(target, seed):
    size, stride = 2 + seed % 4, 1 + seed % 2
    for random, shape in make_shapes(seed):
        x, _ = make_view(random, shape)

        def call(out, x=x):
            options = {"dtype": x.dtype, "out": out, "target": target}
            return pane.reduce_window(x, "add", size, stride, "same", **options)

        check(random, call, window_sums(x, size, stride))


@every_case
def test_converts(target, seed):
    for random, shape in make_shapes(seed):
        x, _ = make_view(random, shape, np.int16)
        check(random, lambda out, x=x: pane.convert(x, "f4", out=out, target=target), np.float32(x))


@every_case
def test_slices(target, seed):
    for random, shape in make_shapes(seed):
        (x, _), (starts, sizes, block) = make_view(random, shape), find_block(random, shape)

        def call(out, given=(x, starts, sizes)):
            return pane.dynamic_slice(*given, out=out, target=target)

        check(random, call, x[block])


@every_case
def test_updates(target, seed):
    for random, shape in make_shapes(seed):
        (x, base), (starts, sizes, block) = make_view(random, shape), find_block(random, shape)
        update, _ = make_view(random, sizes)
        before, expected = base.copy(), x.copy()
        old, expected[block] = x.copy(), update

        def call(out, given=(x, update, starts), donate=False):
            return pane.dynamic_update_slice(*given, donate=donate, out=out, target=target)

        check(random, call, expected)
        assert_array_equal(base, before)
        assert call(None, donate=True) is x
        assert_array_equal(x, expected)
        x[...] = old
        assert_array_equal(base, before)


IMAGE = np.random.default_rng(0).integers(0, 256, (20, 70, 3), np.uint8)
VIEWS = {
    "cropped": IMAGE[2:-1, 5:-3],
    "bgr": IMAGE[..., ::-1],
    "two colours": IMAGE[..., :2],
    "planes": IMAGE.transpose(2, 0, 1),
    "fortran": np.asfortranarray(IMAGE),
    "broadcast": np.broadcast_to(IMAGE[:, :1], IMAGE.shape),
    "overlapping": sliding_window_view(IMAGE[..., 0].copy(), 5, axis=1),
}


@pytest.mark.parametrize("x", VIEWS.values(), ids=list(VIEWS))
def test_a_view_is_not_copied_and_its_order_stays(x, monkeypatch):
    monkeypatch.delattr(pane._core.View, "pack")
    result = pane.reduce_window(x, "add", 2, padding="same", dtype=x.dtype)
    assert_array_equal(result, window_sums(x, 2, 1))
    if 0 not in x.strides:
        assert result.strides == np.empty_like(x).strides


def test_strides_that_are_no_multiple_of_the_element():
    records = np.zeros((5, 6), [("flag", "u1"), ("value", "f4")])
    values = records["value"].T
    pane.convert(np.arange(30).reshape(6, 5), np.float32, out=values)
    assert pane.dynamic_update_slice(values, np.float32([[-1]]), (0, 1), donate=True) is values
    assert pane.convert(values, np.int8).ravel().tolist() == [0, -1, *range(2, 30)]
    assert not records["flag"].any()


@pytest.mark.parametrize("target", ["cpu", "cuda-sim"])
@pytest.mark.parametrize("first", [0, 3, 10])
def test_out_may_overlap_an_input(first, target):
    def check_overlap(call, expected):
        memory = np.arange(400, dtype=np.int32)
        out = memory[first : first + len(expected)]
        assert_array_equal(call(memory[3:303], out=out, target=target), expected)

    x = np.arange(3, 303)
    check_overlap(lambda x, **rest: pane.reduce_window(x, "min", 5, **rest), x[:-4])
    check_overlap(lambda x, **rest: pane.convert(x[::-1], x.dtype, **rest), x[::-1])
    check_overlap(lambda x, **rest: pane.dynamic_slice(x, [1], [200], **rest), x[1:201])
    check_overlap(
        lambda x, **rest: pane.dynamic_update_slice(x, x[:250], [x[47]], **rest),
        np.r_[x[:50], x[:250]],
    )


def test_a_donation_changes_no_element_of_the_update():
    base = np.arange(12).reshape(3, 4)
    view = base[:, 1:]
    assert pane.dynamic_update_slice(view, base[:2, :1], (1, 0), donate=True) is view
    expected = [[0, 1, 2, 3], [4, 0, 6, 7], [8, 4, 10, 11]]
    assert base.tolist() == expected
    result = pane.dynamic_update_slice(view, base[:1, :2], (0, 0), donate=True)
    assert (result[0].tolist(), base.tolist()) == ([0, 1, 3], expected)


def test_a_view_whose_elements_share_memory_is_not_donated():
    base = np.arange(4)
    view = as_strided(base, (3, 2), (8, 8))
    result = pane.dynamic_update_slice(view, [[9]], (0, 1), donate=True)
    assert (result.tolist(), base.tolist()) == ([[0, 9], [1, 2], [2, 3]], [0, 1, 2, 3])


def test_out_may_be_a_memory_map_or_a_buffer(tmp_path):
    out = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", np.float32, (2, 3))
    assert pane.convert(np.arange(6).reshape(2, 3), np.float32, out=out) is out
    out.flush()
    assert np.load(tmp_path / "out.npy").tolist() == [[0, 1, 2], [3, 4, 5]]
    assert pane.convert([104.0, 105.0], np.uint8, out=bytearray(2)) == b"hi"


def frozen(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("out", "message"),
    [
        (np.zeros((3, 2), "f4"), r"out is \(3, 2\) of float32, but the result is \(2, 3\) of"),
        (np.zeros(6, "f4"), r"out is \(6,\) of float32"),
        (np.zeros((2, 3), "i4"), "of int32, but the result is .* of float32"),
        (np.zeros((2, 3), ">f4"), "of >f4"),
        (frozen(np.zeros((2, 3), "f4")), "read-only"),
        (as_strided(np.zeros(3, "f4"), (2, 3), (0, 4)), "broadcast"),
        (np.ma.zeros((2, 3), "f4"), "has a mask"),
    ],
)
def test_a_wrong_out_is_refused_before_anything_is_written(out, message):
    x = np.ones((2, 3), np.float32)
    for call in [
        lambda: pane.convert(x, np.float32, out=out),
        lambda: pane.reduce_window(x, "max", 1, out=out),
        lambda: pane.dynamic_slice(x, (0, 0), (2, 3), out=out),
        lambda: pane.dynamic_update_slice(x, x * 2, (0, 0), donate=True, out=out),
    ]:
        pytest.raises(pane.BadInputError, call).match(message)
    assert not out.any() and (x == 1).all()
    pytest.raises(TypeError, pane.convert, x, np.float32, out=x.tolist()).match("but is a list")


@pytest.mark.parametrize(
    ("update", "starts", "message"),
    [
        (np.ones((1, 9)), (0, 0), r"the update is \(1, 9\), and the array is \(4, 8\)"),
        (np.ones(8), (0, 0), "the update is 8xf64, but must have the rank and element type of 4x8"),
        (np.ones((1, 8), np.int64), (0, 0), "the update is 1x8xi64"),
        (np.ones((1, 8)), (0,), "the number of starts is 1"),
        (np.ones((1, 8)), (0, 0.0), "start 1 is f64, but must be an integer"),
        (np.ones((1, 8)), None, "starts is None"),
    ],
)
def test_a_wrong_append_writes_nothing(update, starts, message):
    cache = np.zeros((4, 8))
    with pytest.raises(pane.BadInputError, match=message):
        pane.dynamic_update_slice(cache, update, starts, donate=True)
    assert not cache.any()


def test_an_append_clamps_any_start():
    cache = np.zeros((6, 5), np.int8)
    for value, start in enumerate([-(10**30), True, np.uint8(2), 10**30], 1):
        pane.dynamic_update_slice(cache, np.full((1, 5), value, np.int8), [start, -1], donate=True)
    assert cache[:, 4].tolist() == [1, 2, 3, 0, 0, 4]


@pytest.mark.parametrize("dtype", ["?", "u2", "c16", "bfloat16", "float8_e5m2"])
def test_views_of_each_kind_of_element(dtype):
    base = (np.arange(63).reshape(7, 9) % 5).astype(dtype)
    expected = base.copy()
    for cut in (np.s_[1:, 2:], np.s_[::-2, ::2]):
        block = pane.dynamic_slice(base[cut], (np.uint64(2**63), 1), (2, 3))
        assert_array_equal(block, expected[cut][-2:, 1:4], strict=True)
        pane.dynamic_update_slice(base[cut], block, (np.int8(-1), 2), donate=True)
        expected[cut][:2, 2:5] = block
        assert_array_equal(base, expected)


@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 1 has at most 32 axes")
def test_a_view_of_the_highest_rank():
    x = np.arange(8).reshape((1,) * 63 + (8,))[..., ::2]
    assert pane.dynamic_slice(x, [1] * 64, (1,) * 63 + (2,)).ravel().tolist() == [2, 4]
