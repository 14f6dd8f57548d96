"""Steps that reduce: windows of every geometry, whole axes, and the gradient of a pool."""

import math

from reference.elements import COMPLEX
from reference.windows import Axis

from . import reducers
from .builder import array, names, types
from .extents import Extent, lift

WIDER = {"i1": "i32", "i8": "i32", "ui8": "ui16", "i16": "i64", "f16": "f32", "f8E5M2": "bf16"}
WIDER |= {"bf16": "f32", "f32": "f64", "complex<f32>": "complex<f64>"}
# The interpreter folds every window, so this bounds its time.
MOST_FOLDS, MOST_FOLDS_FOR_EACH_ELEMENT = 150_000, 6
# These suit an axis of any size.
LONGEST = 2**48
WHOLE = Axis(LONGEST, 2 * LONGEST, high=LONGEST)
FORWARD_SCAN, BACKWARD_SCAN = Axis(LONGEST, low=LONGEST - 1), Axis(LONGEST, high=LONGEST - 1)


def choose_axis(b, n, most):
    """An axis that makes about `most` folds for each of its `n` elements, or fewer."""
    tape = b.tape
    kind = tape.pick({"one": 22, "slide": 38, "pool": 12, "scan": 9, "whole": 8, "wild": 11})
    if kind == "one":
        return Axis(stride=tape.pick({1: 8, 2: 1, 3: 0.3}))
    if kind == "whole":
        return Axis(max(n - tape.pick({0: 6, 1: 1, 5: 1}), 1))
    if kind == "scan":
        size = max(n + tape.pick({0: 6, 1: 1, -1: 1}), 1)
        padding = {tape.pick({"low": 2, "high": 1}): size - 1 + tape.pick({0: 8, 2: 1, -1: 1})}
        return Axis(size, tape.pick({1: 6, 2: 1}), **padding)
    if kind == "wild":
        size = tape.between(1, min(24, most))
        steps = [tape.pick([1, 1, 2, 3, 4]) for _ in range(3)]
        low, high = (tape.between(0, 2 * size) - tape.pick({0: 3, 4: 1}) for _ in range(2))
        return Axis(size, *steps, low, high)
    longest = n + 2 if kind == "pool" else min(n + 2, most)
    size = b.length(longest if tape.chance(0.55) else min(longest, 5), least=2)
    stride = size if kind == "pool" else tape.pick({1: 12, 2: 4, 3: 1, 4: 1, 9: 0.5})
    dilation = tape.pick({1: 14, 2: 1, 3: 1})
    reach = (size - 1) * dilation
    low, high = tape.pick([(0, 0), (reach // 2, reach - reach // 2), (reach, 0), (0, 0), (1, 2)])
    return Axis(size, stride, 1, dilation, low, max(high, reach + 1 - n - low))


def count_folds(axes, shape):
    """The interpreter continues the fold before only in a forward scan along the first axis."""
    folds, is_first = 1, True
    for axis, n in zip(axes, shape, strict=True):
        windows = axis.count_windows(n)
        is_plain = axis.base_dilation == axis.window_dilation == 1
        continues = is_first and is_plain and axis.low >= (windows - 1) * axis.stride
        folds *= windows + n if continues else windows * max(min(axis.size, n), 1)
        is_first &= axis.size == 1
    return folds


def choose_axes(b, shape):
    size = max(math.prod(shape), 1)
    budget = max(MOST_FOLDS, MOST_FOLDS_FOR_EACH_ELEMENT * size) // b.trips
    budget *= 8 if b.tape.chance(0.1) else 1
    axes, order = [Axis()] * len(shape), list(range(len(shape)))
    for d in b.tape.each(order[::-1] if b.tape.chance(0.5) else order):
        tried = list(axes)
        tried[d] = choose_axis(b, shape[d], max(budget // max(count_folds(axes, shape), 1), 2))
        results = math.prod(result_shape(tried, shape))
        # A general lowering visits padding too, and each axis may be a table of its own.
        positions = results * math.prod(axis.size for axis in tried)
        is_scan = sum(axis.size > 1 for axis in tried) == 1
        fits = count_folds(tried, shape) <= budget and (is_scan or positions <= 4 * budget)
        if fits and results <= 3 * size + 100 and (results or b.tape.chance(0.1)):
            axes = tried
    return axes


def result_shape(axes, shape):
    pairs = zip(axes, shape, strict=True)
    return [1 if axis == WHOLE else lift(axis.count_windows, n) for axis, n in pairs]


def write_region(b, reducer, inits, terminator):
    arguments = [b.like(init) for init in inits * 2]
    scalars = reducers.Scalars(b)
    with b.tape.group():
        return b.region(arguments, terminator, lambda *values: reducer.combine(scalars, *values))


def prepare(b, reducer, element, shape, as_tensors):
    """The inits and the results."""
    elements = [element, *(x.element for x in reducer.inputs[1:])]
    inits = [reducers.make_init(b, e, as_tensors) for e in b.tape.each(elements)]
    bounds = reducer.bounds or [math.inf] * len(inits)
    results = [
        b.new(e, shape, bound=bound + 2 * init.bound)
        for e, bound, init in zip(elements, bounds, inits, strict=True)
    ]
    return inits, results


def padding_attribute(axes):
    pairs = str([[axis.low, axis.high] for axis in axes]) if axes else ""
    return f"dense<{pairs}> : tensor<{len(axes)}x2xi64>"


def write_window(b, reducer, element, axes):
    inputs = reducer.inputs
    for_stablehlo = b.tape.chance(0.3) and not reducer.associative and element == inputs[0].element
    inits, results = prepare(
        b, reducer, element, result_shape(axes, inputs[0].shape), for_stablehlo
    )
    clauses = {
        "window_dimensions": [axis.size for axis in axes],
        "window_strides": [axis.stride for axis in axes],
        "base_dilations": [axis.base_dilation for axis in axes],
        "window_dilations": [axis.window_dilation for axis in axes],
    }
    if for_stablehlo:
        region = write_region(b, reducer, inits, "stablehlo.return")
        attributes = {name: array(numbers) for name, numbers in clauses.items()}
        attributes["padding"] = padding_attribute(axes)
        return b.generic("reduce_window", results, inputs + inits, [region], **attributes)
    text = f"pane.reduce_window {names(inputs)} init {names(inits)}"
    keywords = ["window", "strides", "base_dilations", "window_dilations"]
    for keyword, numbers in zip(keywords, clauses.values(), strict=True):
        if keyword == "window" or set(numbers) - {1}:
            text += f" {keyword} {numbers}"
    if any(axis.low or axis.high for axis in axes):
        text += f" padding {[[axis.low, axis.high] for axis in axes]}"
    text += " associative" * reducer.associative + f"\n    : {types(inputs)} -> {types(results)} "
    return b.emit(results, text + write_region(b, reducer, inits, "pane.yield"))


def count_taps(axes, shape):
    return math.prod(max(min(axis.size, n), 1) for axis, n in zip(axes, shape, strict=True))


def pick_result(b, results):
    """The last is the one that shows the order of a selection or a composition."""
    b.visible += results
    return b.tape.pick(dict.fromkeys(results, 1) | {results[-1]: 3})


def window(b, x):
    x = b.plain(x)
    axes = choose_axes(b, x.shape)
    element = WIDER.get(x.element, x.element) if b.tape.chance(0.12) else x.element
    reducer = reducers.choose(b, x, element, count_taps(axes, x.shape))
    return pick_result(b, write_window(b, reducer, element, axes))


def rounding_window(b, x):
    return write_window(b, reducers.rounding(b, x), x.element, choose_axes(b, x.shape))[0]


def long_scan(b, x):
    """The interpreter is quick on a long scan from the far end only if its reducer commutes."""
    x = b.plain(x)
    if max(x.shape, default=0) <= 4096:
        return window(b, x)
    n = max(x.shape)
    axes = [Axis()] * x.rank
    axes[x.shape.index(n)] = Axis(n, high=n - 1)
    return write_window(b, reducers.single(b, x, x.element, n), x.element, axes)[0]


def reduce(b, x):
    x = b.plain(x)
    axes = [d for d in b.tape.each(range(x.rank)) if b.tape.chance(0.55)]
    reducer = reducers.choose(b, x, x.element, max(math.prod(x.shape[d] for d in axes), 1))
    shape = [n for d, n in enumerate(x.shape) if d not in axes]
    inits, results = prepare(b, reducer, x.element, shape, as_tensors=True)
    region = write_region(b, reducer, inits, "stablehlo.return")
    b.generic("reduce", results, reducer.inputs + inits, [region], dimensions=array(axes))
    return pick_result(b, results)


def select_and_scatter(b, x):
    x = b.plain(x)
    if x.element in COMPLEX or x.size > 20_000:
        return x
    axes = []
    for n in b.tape.each(x.shape):
        size = b.tape.between(1, 3 if len(axes) < 2 else 1)
        low, high = b.tape.between(0, size - 1), b.tape.between(0, size - 1)
        axes.append(
            Axis(
                size,
                b.tape.between(1, 3),
                low=low,
                high=high if isinstance(n, Extent) else max(high, size - n - low),
            )
        )
    return scatter_to_chosen(b, x, axes)


def scatter_to_chosen(b, x, axes):
    s = reducers.Scalars(b)
    source, init = b.tensor(result_shape(axes, x.shape), x.element), b.tensor((), x.element)
    direction = b.tape.pick(["ge", "le", "gt"])
    regions = [
        b.region([b.like(init), b.like(init)], "stablehlo.return", build)
        for build in (
            lambda left, right: [s.compare(direction, left, right)],
            lambda left, right: [s.apply("add", left, right)],
        )
    ]
    return b.generic(
        "select_and_scatter",
        b.like(x),
        [x, source, init],
        regions,
        window_dimensions=array([axis.size for axis in axes]),
        window_strides=array([axis.stride for axis in axes]),
        padding=padding_attribute(axes),
    )


STEPS = {window: 40, long_scan: 4, reduce: 4, select_and_scatter: 1}
