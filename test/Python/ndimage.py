# REQUIRES: pytest, scipy
# RUN: %pytest %s
"""`pane.ndimage` against SciPy."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import cases, draw_layout, draw_shapes, draw_values, pick
from scipy import ndimage

import pane

MODES = ("reflect", "mirror", "nearest", "wrap", "constant")
SYNONYMS = ("grid-mirror", "grid-wrap", "grid-constant")
FLAT = [
    name for name in pane.ndimage.__all__ if not name.startswith("uniform") and "1d" not in name
]
DTYPES = ("u1", "u1", "i1", "u2", "i2", "i4", "i8", "f4", "f8")


def draw_origins(random, sizes):
    if random.random() < 0.5:
        return 0
    return [int(random.integers(-(size // 2), (size + 1) // 2)) for size in sizes]


def draw_options(random, rank, is_box):
    """All but the size, which is given beside them."""
    options = {"mode": pick(random, *MODES, *MODES, *SYNONYMS), "cval": pick(random, 0, 7, 100)}
    if random.random() < 0.3:
        rank = int(random.integers(1, (whole := rank) + 1))
        axes = random.permutation(whole)[:rank].tolist()
        # SciPy takes a footprint's axes in ascending order, whatever `axes` says.
        options["axes"] = tuple(axes if is_box else sorted(axes))
    if is_box and random.random() < 0.3:
        options["mode"] = [pick(random, *MODES) for _ in range(rank)]
    sizes = [pick(random, 1, 2, 3, 4, 5, 8, 21 if rank < 3 else 3) for _ in range(rank)]
    return tuple(sizes), options | {"origin": draw_origins(random, sizes)}


def compare(random, target, name, rank, dtype, *arguments, **options):
    layout = draw_layout(random)
    for shape in draw_shapes(random, rank):
        x = draw_values(random, shape, dtype)
        reach = max(np.shape(options.get("footprint", [1]))) - 1
        if options.get("mode") in ("reflect", "grid-mirror") and 0 < 4 * min(shape) <= reach:
            continue  # SciPy reads outside the array.
        result = getattr(pane.ndimage, name)(layout(x), *arguments, **options, target=target)
        expected = getattr(ndimage, name)(x, *arguments, **options)
        if name.startswith("uniform") and expected.dtype.kind == "f":
            tolerance = 500 * np.finfo(expected.dtype).eps
            scale = max(abs(x.astype(float)).max(initial=0) / 20, 1)
            assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
            assert_allclose(result, expected, tolerance, tolerance * scale)
        else:
            assert_array_equal(result, expected, strict=True)


@cases(14, 2)
def test_boxes(random, target):
    name, rank = pick(random, *FLAT), pick(random, 1, 2, 2, 3)
    dtype = pick(random, *DTYPES, *["?"] * (name != "morphological_gradient"))
    size, options = draw_options(random, rank, is_box=True)
    options["cval"] = options["cval"] % 2 if dtype == "?" else options["cval"]
    compare(random, target, name, rank, dtype, size, **options)


@cases(8, 1)
def test_footprints(random, target):
    name, rank = pick(random, *FLAT), pick(random, 1, 2, 2, 3)
    size, options = draw_options(random, rank, is_box=False)
    footprint = random.random(size) < (pick(random, 0.3, 0.9) if np.prod(size) < 100 else 0.97)
    footprint.flat[random.integers(footprint.size)] = True
    compare(random, target, name, rank, pick(random, *DTYPES), footprint=footprint, **options)


@cases(8, 1)
def test_uniform_filter(random, target):
    rank = pick(random, 1, 2, 2, 3)
    size, options = draw_options(random, rank, is_box=True)
    output = pick(random, None, None, np.float64, np.float32)
    compare(random, target, "uniform_filter", rank, pick(random, *DTYPES), size, output, **options)


@cases(6)
def test_filters_along_one_axis(random):
    name = pick(random, "minimum_filter1d", "maximum_filter1d", "uniform_filter1d")
    rank, size = pick(random, 1, 2, 3), pick(random, 1, 2, 7, 40, 101)
    origin = int(random.integers(-(size // 2), (size + 1) // 2))
    arguments = size, int(random.integers(-rank, rank)), None, pick(random, *MODES), 3, origin
    compare(random, "cpu", name, rank, pick(random, *DTYPES), *arguments)


IMAGE = np.random.default_rng(0).integers(0, 256, (70, 90), np.uint8)


@pytest.mark.parametrize("radius", [3, 15])
def test_opening_by_a_disk(radius):
    disk = np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) <= radius
    result = pane.ndimage.grey_opening(IMAGE, footprint=disk)
    assert_array_equal(result, ndimage.grey_opening(IMAGE, footprint=disk), strict=True)


@pytest.mark.parametrize("name", ["maximum_filter", "white_tophat", "morphological_gradient"])
def test_a_wider_output_holds_what_the_input_cannot(name):
    x, options = IMAGE.view(np.int8), {"size": 3, "mode": "constant", "cval": 127}
    output, expected = np.empty(x.shape, np.int16), np.empty(x.shape, np.int16)
    assert getattr(pane.ndimage, name)(x, output=output, **options) is output
    getattr(ndimage, name)(x, output=expected, **options)
    assert_array_equal(output, expected)


def test_a_footprint_that_is_reflected_many_times():
    x, footprint = np.arange(2.0), np.arange(17) == 0
    result = pane.ndimage.maximum_filter(x, footprint=footprint)
    assert_array_equal(result, np.pad(x, 8, "symmetric")[:2])


def test_a_fill_that_only_the_output_holds():
    options = {"size": 3, "output": np.float32, "mode": "constant", "cval": -0.5}
    expected = ndimage.minimum_filter(IMAGE, **options)
    assert_array_equal(pane.ndimage.minimum_filter(IMAGE, **options), expected, strict=True)


def test_each_zero_is_a_fill_of_its_own():
    for cval in 0.0, -0.0, 0.0:
        edge = pane.ndimage.maximum_filter(-np.ones(5), 3, mode="constant", cval=cval)[0]
        assert edge.hex() == cval.hex()


def test_the_output_may_be_the_input():
    x = IMAGE.copy()
    assert pane.ndimage.maximum_filter(x, 5, output=x) is x
    assert_array_equal(x, ndimage.maximum_filter(IMAGE, 5))


def test_a_footprint_wins_over_a_size():
    with pytest.warns(UserWarning, match="ignoring size"):
        result = pane.ndimage.maximum_filter(IMAGE, 3, np.ones((5, 5)))
    assert_array_equal(result, ndimage.maximum_filter(IMAGE, 5))


@pytest.mark.parametrize("name", pane.ndimage.__all__)
def test_parameters_are_those_of_scipy(name):
    def describe(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [
            (each.name, each.kind, each.default) for each in parameters if each.name != "target"
        ]

    assert describe(pane.ndimage) == describe(ndimage)


def test_deliberate_differences():
    x = np.float64([1, np.nan, 2, 3, 4, np.inf, 5, 6, 7])
    nan, inf = np.nan, np.inf
    assert_array_equal(pane.ndimage.minimum_filter(x, 3), [nan, nan, nan, 2, 3, 4, 5, 5, 6])
    means = [nan, nan, nan, 3, inf, inf, inf, 6, 20 / 3]
    assert_array_equal(pane.ndimage.uniform_filter(x, 3), means)
    assert pane.ndimage.minimum_filter(np.uint8([9, 9]), 3, mode="constant", cval=-1).max() == 0
    assert pane.ndimage.maximum_filter(np.int16([300]), 3, output=np.float16).dtype == np.float16
    assert pane.ndimage.maximum_filter(np.float32([300]), 3, output=np.uint8) == 255
    assert pane.ndimage.maximum_filter(np.int64([2**60 + 1, 0]), 3).tolist() == [2**60 + 1] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either a size or a footprint"),
        ({"structure": np.ones((3, 3))}, "structure is not supported"),
        ({"size": (3, 3, 3)}, r"size is \(3, 3, 3\), but the array has 2 dimensions"),
        ({"size": 0}, "size is 0"),
        ({"size": 3, "mode": "neerest"}, "unknown mode 'neerest'; did you mean 'nearest'"),
        ({"size": 3, "mode": "edge"}, "did you mean 'nearest'"),
        ({"size": 3, "mode": ["wrap"]}, "must have 2 entries"),
        ({"size": 3, "origin": 2}, "origin 2 lies outside a filter of size 3"),
        ({"size": 3, "axes": (0, -2)}, "name one axis twice"),
        ({"size": 3, "axes": 2}, "there is no axis 2"),
        ({"footprint": np.zeros((3, 3))}, "no element that is set"),
        ({"size": (3,)}, r"has 2 dimensions; for the first ones, pass axes=\(0,\)"),
        ({"footprint": np.ones(3)}, "footprint's shape is .3,., but the array has 2"),
        ({"size": 3, "output": np.empty((2, 2))}, r"is \(2, 2\) of float64"),
    ],
)
def test_bad_input(options, message):
    pytest.raises(pane.BadInputError, pane.ndimage.grey_erosion, IMAGE, **options).match(message)


def test_other_filters_are_refused_by_name():
    with pytest.raises(AttributeError, match="has no 'gaussian_filter'.*scipy.ndimage"):
        pane.ndimage.gaussian_filter(IMAGE, 2)
