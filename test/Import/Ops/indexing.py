"""Random gathers, scatters, pads and pooling gradients, against loops over single elements.

REQUIRES: numpy
RUN: %each_target %python %s
"""

import numpy as np
from programs import Program, report

random = np.random.default_rng(4)


def array_attribute(values):
    return f"array<i64{': ' if len(values) else ''}{', '.join(map(str, values))}>"


def region(op):
    """A region on two i32, whose result `op` gives."""
    result = "tensor<i1>" if "compare" in op else "tensor<i32>"
    return f"""{{
    ^bb0(%a: tensor<i32>, %b: tensor<i32>):
      %r = {op}
      stablehlo.return %r : {result}
    }}"""


# 2a - b tells every order of the updates from every other.
FOLD = region("stablehlo.subtract %twice, %b : tensor<i32>").replace(
    "%r =", "%twice = stablehlo.add %a, %a : tensor<i32>\n%r ="
)


def values(shape):
    return random.integers(-50, 50, shape).astype(np.int32)


def subset(items):
    return [item for item in items if random.random() < 0.5]


class Indexing:
    """Random dimension numbers, with an operand and indices that suit them."""

    def __init__(self):
        self.operand = values(random.integers(1, 5, random.integers(1, 4)))
        dims = range(self.operand.ndim)
        self.batch = subset(dims[:-1])[:1]
        rest = [d for d in dims if d not in self.batch]
        self.collapsed = subset(rest)
        self.spanned = [d for d in rest if d not in self.collapsed]
        self.indexed = random.permutation(subset(rest) or rest).tolist()
        self.sizes = [
            random.integers(1, n + 1) if d in self.spanned else 1
            for d, n in enumerate(self.operand.shape)
        ]
        listed = random.integers(1, 4, random.integers(0, 3)).tolist()
        self.place = random.integers(0, len(listed) + 1)
        listed[self.place : self.place] = [self.operand.shape[d] for d in self.batch]
        dtype = random.choice(["int8", "uint8", "int32", "uint64"])
        self.vectors = random.integers(-1, 4, [*listed, len(self.indexed)]).astype(dtype)
        self.vector_dim = random.integers(0, len(listed) + 1)
        self.indices = np.moveaxis(self.vectors, -1, self.vector_dim).copy()
        if len(self.indexed) == 1 and self.vector_dim == len(listed):
            self.indices = self.indices[..., 0]
        rank = len(listed) + len(self.spanned)
        self.window_dims = sorted(random.permutation(rank)[: len(self.spanned)].tolist())

    def numbers(self, names):
        in_indices = [int(self.place + (self.place >= self.vector_dim)) for _ in self.batch]
        lists = self.window_dims, self.collapsed, self.batch, in_indices, self.indexed
        fields = [f"{name} = {value}" for name, value in zip(names.split(), lists, strict=True)]
        return f"<{', '.join(fields)}, index_vector_dim = {self.vector_dim}>"

    def starts(self):
        for at in np.ndindex(self.vectors.shape[:-1]):
            start = [0] * self.operand.ndim
            for d, component in zip(self.indexed, self.vectors[at], strict=True):
                start[d] = int(component)
            for d in self.batch:
                start[d] = at[self.place]
            yield at, start

    def clamp(self, start):
        return [
            max(0, min(s, n - k))
            for s, n, k in zip(start, self.operand.shape, self.sizes, strict=True)
        ]

    def window(self, start):
        return tuple(
            slice(s, s + self.sizes[d]) if d in self.spanned else s for d, s in enumerate(start)
        )

    def empty_windows(self):
        return values([*self.vectors.shape[:-1], *(self.sizes[d] for d in self.spanned)])

    def arrange(self, windows):
        return np.moveaxis(windows, range(-len(self.spanned), 0), self.window_dims).copy()


def add_gather(program):
    case = Indexing()
    windows = case.empty_windows()
    for at, start in case.starts():
        windows[at] = case.operand[case.window(case.clamp(start))]
    numbers = case.numbers(
        "offset_dims collapsed_slice_dims operand_batching_dims "
        "start_indices_batching_dims start_index_map"
    )
    sizes = array_attribute(case.sizes)
    tail = f"{{dimension_numbers = #stablehlo.gather{numbers}, slice_sizes = {sizes}}}"
    program.add("stablehlo.gather", [case.operand, case.indices], case.arrange(windows), tail)


def add_scatter(program):
    case = Indexing()
    windows, want = case.empty_windows(), case.operand.copy()
    for at, start in case.starts():
        if start == case.clamp(start):
            want[case.window(start)] = 2 * want[case.window(start)] - windows[at]
    numbers = case.numbers(
        "update_window_dims inserted_window_dims input_batching_dims "
        "scatter_indices_batching_dims scatter_dims_to_operand_dims"
    )
    tail = f"({FOLD}) {{scatter_dimension_numbers = #stablehlo.scatter{numbers}}}"
    operands = [case.operand, case.indices, case.arrange(windows)]
    program.add("stablehlo.scatter", operands, want, tail)


def add_select_and_scatter(program):
    rank = random.integers(1, 4)
    operand = values(random.integers(3, 7, rank)) // 20
    sizes, strides = random.integers(1, 4, (2, rank))
    padding = random.integers(-1, 3, (rank, 2))
    counts = np.maximum((operand.shape + padding.sum(1) - sizes) // strides + 1, 0)
    source, want = values(counts), np.full_like(operand, 5)
    for window in np.ndindex(source.shape):
        places = (window * strides - padding[:, 0] + offset for offset in np.ndindex(*sizes))
        real = [tuple(at) for at in places if ((at >= 0) & (at < operand.shape)).all()]
        if real:
            chosen = max(real, key=lambda at: operand[at])
            want[chosen] = 2 * want[chosen] - source[window]
    select = region("stablehlo.compare GE, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>")
    tail = f"""({select}, {FOLD}) {{window_dimensions = {array_attribute(sizes)},
      window_strides = {array_attribute(strides)},
      padding = dense<{padding.tolist()}> : tensor<{rank}x2xi64>}}"""
    operands = [operand, source, np.array(5, np.int32)]
    program.add("stablehlo.select_and_scatter", operands, want, tail)


def add_pad(program):
    rank = random.integers(1, 3)
    operand = values(random.integers(0, 5, rank))
    low, high = random.integers(-2, 4, (2, rank))
    interior = random.integers(0, 3, rank)
    shape = low + high + operand.shape + np.maximum(np.array(operand.shape) - 1, 0) * interior
    high -= np.minimum(shape, 0)
    want = np.full(np.maximum(shape, 0), 99, np.int32)
    for at in np.ndindex(operand.shape):
        to = low + at * (interior + 1)
        if ((to >= 0) & (to < shape)).all():
            want[tuple(to)] = operand[at]
    tail = f"""{{edge_padding_low = {array_attribute(low)},
      edge_padding_high = {array_attribute(high)},
      interior_padding = {array_attribute(interior)}}}"""
    program.add("stablehlo.pad", [operand, np.array(99, np.int32)], want, tail)


program = Program()
for add in add_gather, add_scatter, add_select_and_scatter, add_pad:
    for _ in range(16):
        add(program)
report(program.check())
