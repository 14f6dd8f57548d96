"""The scenarios of XLA's window tests that are written in HLO text, and its AddOfDUS.

REQUIRES: numpy
RUN: %each_target %python %s
"""

import numpy as np
from programs import check, report

random = np.random.default_rng(7)
faults = []


def run(name, body, inputs, want, reducer=""):
    text = f"HloModule {name}\n{reducer}\nENTRY test {{\n{body}\n}}\n"
    faults.extend(check(text, inputs, [(name, want, 0)]))


def reducer(kind, root):
    return f"""fold {{
      held = {kind}[] parameter(0)
      fresh = {kind}[] parameter(1)
      {root}
    }}"""


def powers_of_two(*shape):
    """Their products are exact in any order."""
    return np.ldexp(random.choice([-1, 1], shape), random.integers(-3, 4, shape)).astype("f4")


PRODUCT = reducer("f32", "ROOT product = f32[] multiply(held, fresh)")

for name, layout in ("R2General256x384", "{1,0}"), ("R2General256x384Layout01", "{0,1}"):
    x = powers_of_two(256, 384)
    padded = np.pad(x, [(0, 1), (1, 1)], constant_values=1)
    want = np.lib.stride_tricks.sliding_window_view(padded, (2, 3)).prod((2, 3))
    body = f"""x = f32[256,384]{layout} parameter(0)
      one = f32[] constant(1)
      ROOT y = f32[256,384]{layout} reduce-window(x, one),
        window={{size=2x3 pad=0_1x1_1}}, to_apply=fold"""
    run(name, body, [x], want, PRODUCT)

x = powers_of_two(2, 5)
body = """x = f32[2,5]{1,0} parameter(0)
  one = f32[] constant(1)
  ROOT y = f32[3,5]{1,0} reduce-window(x, one), window={size=2x1 pad=0_2x0_0}, to_apply=fold"""
run("R2General2x5", body, [x], np.stack([x[0] * x[1], x[1], np.ones(5, "f4")]), PRODUCT)

for rank in 2, 3:
    x = powers_of_two(*[1] * rank)
    shape = f"f32[{','.join('1' * rank)}]"
    window = f"size={'x'.join('1' * rank)} pad={'x'.join(['0_0'] * rank)}"
    body = f"""x = {shape} parameter(0)
      minus = {shape} negate(x)
      one = f32[] constant(1)
      ROOT y = {shape} reduce-window(minus, one), window={{{window}}}, to_apply=fold"""
    run(f"R{rank}EffectiveScalar", body, [x], -x, PRODUCT)

# These two keep the last element, or the init where the window holds only padding.
x = powers_of_two(1, 32, 64)
body = """x = f32[1,32,64]{2,1,0} parameter(0)
  zero = f32[] constant(0)
  ROOT y = f32[1,33,64]{2,1,0} reduce-window(x, zero),
    window={size=1x1x1 pad=0_0x1_0x0_0}, to_apply=fold"""
run("ReduceWindowIdentity", body, [x], np.pad(x, [(0, 0), (1, 0), (0, 0)]), reducer("f32", ""))

x = random.integers(-99, 99, (81, 8), np.int32)
body = """x = s32[81,8]{1,0} parameter(0)
  init = s32[] parameter(1)
  ROOT y = s32[82,8]{1,0} reduce-window(x, init), window={size=1x1 pad=0_1x0_0}, to_apply=fold"""
want = np.pad(x, [(0, 1), (0, 0)], constant_values=123)
run("ReduceWindowS32", body, [x, np.int32(123)], want, reducer("s32", ""))

body = """at = s32[] parameter(0)
  update = s32[2] parameter(1)
  from = s32[] parameter(2)
  base = s32[6] constant({2, 3, 4, 5, 6, 7})
  updated = s32[6] dynamic-update-slice(base, update, at)
  sum = s32[6] add(updated, updated)
  ROOT y = s32[2] dynamic-slice(sum, from), dynamic_slice_sizes={2}"""
run("AddOfDUS", body, [np.int32(2), np.int32([30, 40]), np.int32(3)], np.int32([80, 12]))

report(faults)
