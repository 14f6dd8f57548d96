# REQUIRES: numpy, pytest
# RUN: %pytest %s
"""The default check accepts what rounding explains in each element, and nothing else."""

import math
import subprocess

import numpy as np
import pytest

EPSILON = 2.0**-23


def function(argument, result, body, donated=False):
    """`body` makes %y from %x, where !x and !y are their types."""
    mark = "{jax.buffer_donor = true}" * donated
    return f"""!x = tensor<{argument}>
        !y = tensor<{result}>
        func.func @main(%x: !x {mark}) -> !y {{
          {body}
          return %y : !y
        }}"""


def window(n, element, init, body, clauses="", results=1, source="%x"):
    """Makes %y by a reducer whose `body` makes %c from %a and %b."""
    return f"""%init = arith.constant {init} : {element}
        %y = pane.reduce_window {source} init %init window [{n}] {clauses}
            : !x -> tensor<{results}x{element}> {{
        ^bb0(%a: {element}, %b: {element}):
          {body}
          pane.yield %c : {element}
        }}"""


def total(n, element="f32", op="addf", init="0.0"):
    body = window(n, element, init, f"%c = arith.{op} %a, %b : {element}")
    return function(f"{n}x{element}", f"1x{element}", body)


def same(kind, body):
    return function(kind, kind, body)


def after_exp(body, result="1xf32"):
    """`body` makes %y from %e, which is exp(%x), and %one."""
    start = "%e = math.exp %x : !x\n%one = arith.constant dense<1.0> : !x\n"
    return function("1xf32", result, start + body)


def run(program, given, *flags, target="cpu"):
    command = ["pane-runner", "-", f"--target={target}", f"--input={given}", *flags]
    return subprocess.run(command, input=program, capture_output=True, text=True, check=False)


LOG_ADD_EXP = """%larger = arith.maximumf %a, %b : f32
    %gap = arith.subf %a, %b : f32
    %undefined = arith.cmpf une, %gap, %gap : f32
    %sum = arith.addf %a, %b : f32
    %distance = math.absf %gap : f32
    %negated = arith.negf %distance : f32
    %ratio = math.exp %negated : f32
    %excess = math.log1p %ratio : f32
    %total = arith.addf %larger, %excess : f32
    %c = arith.select %undefined, %sum, %total : f32"""

# The product hides the sum from the recogniser, so that only the mark frees it.
MARKED_SUM = """%negated = arith.negf %b : f32
    %c = arith.subf %a, %negated : f32"""


def marked_sum(n):
    return function(f"{n}xf32", "1xf32", window(n, "f32", "0.0", MARKED_SUM, "associative"))


STEPS = 500


def descend():
    x = 50.0
    for _ in range(STEPS):
        x -= math.tanh(x - 20) / 10
    return x


UNROLLED_DESCENT = "\n".join(
    [
        "%goal = arith.constant dense<20.0> : !x",
        "%ten = arith.constant dense<10.0> : !x",
        "%x0 = tensor.cast %x : !x to !x",
        *(
            f"""%gap{i} = arith.subf %x{i}, %goal : !x
            %pull{i} = math.tanh %gap{i} : !x
            %move{i} = arith.divf %pull{i}, %ten : !x
            %x{i + 1} = arith.subf %x{i}, %move{i} : !x"""
            for i in range(STEPS)
        ),
        f"%y = tensor.cast %x{STEPS} : !x to !y",
    ]
)

# Each case has a program, an input, results that are right, and results that are wrong.
CASES = {
    "small beside large": (
        same("4xf32", "%y = math.exp %x : !x"),
        "4xf32=0,1,10,30",
        ["4xf32=1.0000008,2.7182803,22026.48,1.0686481e13"],
        ["4xf32=-500,0,-22026,1.0686475e13", "4xf32=1.000002,2.7182817,22026.465,1.0686475e13"],
    ),
    "underflow": (
        same("3xf32", "%y = math.exp %x : !x"),
        "3xf32=-100,-200,0",
        ["3xf32=4.6e-44,8e-45,1"],
        ["3xf32=0,0,1", "3xf32=3.8e-44,1e-40,1"],
    ),
    "bf16 away from a tie": (
        same("1xbf16", "%y = math.exp %x : !x"),
        "1xbf16=1",
        ["1xbf16=2.71875"],
        ["1xbf16=2.734375", "1xbf16=2.703125"],
    ),
    "bf16 at a tie": (
        total(3, "bf16"),
        "3xbf16=256,1,0.00001",
        ["1xbf16=256", "1xbf16=258"],
        ["1xbf16=255", "1xbf16=260"],
    ),
    "cancelling sum": (
        total(3),
        "3xf32=1e8,1,-1e8",
        ["1xf32=0", "1xf32=1"],
        ["1xf32=100", "1xf32=nan"],
    ),
    "overflowing partial sum": (
        total(3),
        "3xf32=3e38,3e38,-3e38",
        ["1xf32=3e38", "1xf32=inf"],
        ["1xf32=2e38", "1xf32=-inf", "1xf32=nan"],
    ),
    "partial sum that overflows the other way": (
        total(6, "f64"),
        "6xf64=1e308,1e308,-1e308,-1e308,-1e308,-1e308",
        ["1xf64=inf", "1xf64=-inf", "1xf64=nan"],
        [],
    ),
    "marked sum that overflows": (marked_sum(3), "3xf32=3e38,3e38,-3e38", ["1xf32=3e38"], []),
    "long sum": (total(1000000), "1000000xf32=1", ["1xf32=1000002"], ["1xf32=1000010"]),
    "each window by itself": (
        function(
            "6xf32",
            "2xf32",
            window(3, "f32", "0.0", "%c = arith.addf %a, %b : f32", "strides [3]", 2),
        ),
        "6xf32=1e9,1e9,1e9,1,2,3",
        ["2xf32=3.0000003e9,6"],
        ["2xf32=3e9,6.001"],
    ),
    "product": (
        total(40, "f64", "mulf", "1.0"),
        "40xf64=1.1",
        [f"1xf64={1.1**40 * (1 + 3e-15)}"],
        [f"1xf64={1.1**40 * (1 + 1e-14)}"],
    ),
    "product that underflows on the way": (
        total(3, op="mulf", init="1.0"),
        "3xf32=1e-30,1e-30,1e30",
        ["1xf32=0", "1xf32=1e-30"],
        ["1xf32=1e-20"],
    ),
    "log-add-exp of a tiny share": (
        function("2xf32", "1xf32", window(2, "f32", "0xFF800000", LOG_ADD_EXP)),
        "2xf32=0,-10",
        ["1xf32=4.539895e-5"],
        ["1xf32=4.54e-5", "1xf32=0"],
    ),
    "marked associative": (marked_sum(3), "3xf32=1e8,1,-1e8", ["1xf32=1"], ["1xf32=1000"]),
    "left fold": (
        function("3xf32", "1xf32", window(3, "f32", "0.0", MARKED_SUM)),
        "3xf32=1e8,1,-1e8",
        ["1xf32=0"],
        ["1xf32=1"],
    ),
    "cancellation after a function": (
        after_exp("%y = arith.subf %e, %one : !x"),
        "1xf32=1e-5",
        ["1xf32=0.95e-5", "1xf32=1.05e-5"],
        ["1xf32=1.2e-5"],
    ),
    "root near zero": (
        after_exp("%d = arith.subf %e, %one : !x\n%y = math.sqrt %d : !x"),
        "1xf32=1e-7",
        ["1xf32=0", "1xf32=nan", "1xf32=9e-4"],
        ["1xf32=2e-3", "1xf32=-1e-4"],
    ),
    "sine of a large value": (
        after_exp("%y = math.sin %e : !x"),
        "1xf32=20",
        ["1xf32=-1", "1xf32=0.3", "1xf32=1"],
        ["1xf32=1.1", "1xf32=nan"],
    ),
    "tangent across its pole": (
        after_exp("%y = math.tan %e : !x"),
        f"1xf32={math.log(math.pi / 2)}",
        ["1xf32=-2e7", "1xf32=2e7"],
        ["1xf32=nan"],
    ),
    "remainder at its jump": (
        after_exp("%y = arith.remf %e, %one : !x"),
        f"1xf32={math.log(3)}",
        ["1xf32=0", "1xf32=0.99999976"],
        ["1xf32=1.5", "1xf32=-0.1"],
    ),
    "comparison at its edge": (
        after_exp("%y = arith.cmpf oeq, %e, %one : !x", "1xi1"),
        "1xf32=3e-7",
        ["1xi1=0", "1xi1=1"],
        [],
    ),
    "comparison away from it": (
        after_exp("%y = arith.cmpf ogt, %e, %one : !x", "1xi1"),
        "1xf32=1e-3",
        ["1xi1=1"],
        ["1xi1=0"],
    ),
    "integer at its edge": (
        after_exp("%y = pane.convert %e : !x -> !y", "1xui8"),
        f"1xf32={math.log(128)}",
        ["1xui8=127", "1xui8=128"],
        ["1xui8=126", "1xui8=129", "1xui8=0"],
    ),
    "exact element beside a free one": (
        after_exp("%y = tensor.concat dim(0) %e, %x : (!x, !x) -> !y", "2xf32"),
        "1xf32=1",
        ["2xf32=2.718283,1"],
        ["2xf32=2.7182817,1.0000001"],
    ),
    "select": (
        same(
            "2xf32",
            """%e = math.exp %x : !x
            %zero = arith.constant dense<0.0> : !x
            %negative = arith.cmpf olt, %x, %zero : !x
            %y = arith.select %negative, %e, %x : tensor<2xi1>, !x""",
        ),
        "2xf32=-1,1",
        ["2xf32=0.3678796,1"],
        ["2xf32=0.36787945,1.0000001"],
    ),
    "branch at its edge": (
        after_exp(
            """%above = stablehlo.compare GT, %e, %one : (!x, !x) -> tensor<1xi1>
            %first = arith.constant 0 : index
            %is = tensor.extract %above[%first] : tensor<1xi1>
            %y = scf.if %is -> !y { scf.yield %one : !y } else { scf.yield %x : !y }"""
        ),
        "1xf32=2e-7",
        ["1xf32=1", "1xf32=2e-7"],
        ["1xf32=2", "1xf32=0"],
    ),
    "loop that damps errors": (
        same(
            "1xf32",
            f"%trips = arith.constant {STEPS} : index\n"
            """%c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            %goal = arith.constant dense<20.0> : !x
            %ten = arith.constant dense<10.0> : !x
            %y = scf.for %i = %c0 to %trips step %c1 iter_args(%now = %x) -> !x {
              %gap = arith.subf %now, %goal : !x
              %pull = math.tanh %gap : !x
              %move = arith.divf %pull, %ten : !x
              %next = arith.subf %now, %move : !x
              scf.yield %next : !x
            }""",
        ),
        "1xf32=50",
        [f"1xf32={descend()}"],
        [f"1xf32={descend() + 0.001}"],
    ),
    "the same loop, unrolled": (
        same("1xf32", UNROLLED_DESCENT),
        "1xf32=50",
        [f"1xf32={descend()}"],
        [f"1xf32={descend() + 0.001}"],
    ),
    "donated argument": (
        function(
            "1xf32",
            "1xf32",
            "%e = math.exp %x : !x\n%y = arith.maximumf %e, %x : !x",
            donated=True,
        ),
        "1xf32=1",
        ["1xf32=2.718283"],
        ["1xf32=15.154262"],
    ),
    "complex part against the modulus": (
        same("2xcomplex<f64>", "%y = stablehlo.exponential %x : !x"),
        f"2xcomplex<f64>=(0,{math.pi})(30,0)",
        [f"2xcomplex<f64>=(-1,0)({math.exp(30)},0)"],
        [f"2xcomplex<f64>=(-1,1e-13)({math.exp(30)},0)"],
    ),
    "complex power of an integer": (
        same(
            "complex<f32>",
            """%z = tensor.extract %x[] : !x
            %three = arith.constant 3 : i32
            %cube = complex.powi %z, %three : complex<f32>, i32
            %y = tensor.from_elements %cube : !y""",
        ),
        "complex<f32>=(1,2)",
        ["complex<f32>=(-11,-2)"],
        ["complex<f32>=(-11,-2.001)"],
    ),
    "complex product is exact": (
        same("1xcomplex<f32>", "%y = stablehlo.multiply %x, %x : !x"),
        "1xcomplex<f32>=(1,2)",
        ["1xcomplex<f32>=(-3,4)"],
        ["1xcomplex<f32>=(-3,4.0000005)"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_right_and_wrong_results(name):
    program, given, right, wrong = CASES[name]
    checks = dict.fromkeys(right, 0) | dict.fromkeys(wrong, 1)
    for expected, code in checks.items():
        done = run(program, given, "--compare", f"--expected-output={expected}")
        assert done.returncode == code, (expected, done.stdout, done.stderr)
        assert "does not match the interpreter" not in done.stderr


def test_report_gives_the_range():
    program, given, _, wrong = CASES["integer at its edge"]
    done = run(program, given, f"--expected-output={wrong[0]}")
    assert done.stderr.endswith("; rounding allows the first 127 to 128\n")


def interpret(program, given):
    return float(run(program, given, target="interpreter").stdout.split("=")[1])


TENTH = float(np.float32(0.1))


@pytest.mark.parametrize(
    "program, given, exact, epsilon",
    [
        (total(10000), "10000xf32=0.1", 10000 * TENTH, EPSILON),
        (total(10000, "f64"), "10000xf64=0.1", math.fsum([0.1] * 10000), 0),
        (total(3), "3xf32=1e8,1,-1e8", 1, 0),
        (
            total(8192, op="mulf", init="1.0"),
            "8192xf32=1.0009765625",
            (1 + 2**-10) ** 8192,
            EPSILON,
        ),
        (marked_sum(10000), "10000xf32=0.1", 10000 * TENTH, 2 * EPSILON),
        (
            function("100000xf32", "1xf32", window(100000, "f32", "0xFF800000", LOG_ADD_EXP)),
            "100000xf32=0",
            math.log(100000),
            EPSILON,
        ),
    ],
    ids=["f32", "f64", "cancelling", "product", "marked", "log-add-exp"],
)
def test_interpreter_is_the_accurate_side(program, given, exact, epsilon):
    assert abs(interpret(program, given) - exact) <= epsilon * exact


@pytest.mark.parametrize("target", ["cpu", "cuda-sim"])
@pytest.mark.parametrize("terms, results", [(10000, 1), (1000, 1000), (10000, 10000)])
def test_terms_that_round_one_way(target, terms, results):
    padding = f"padding [[{results - 1}, 0]]"
    body = window(terms, "f32", "0.0", "%c = arith.addf %a, %b : f32", padding, results)
    program = function(f"{terms}xf32", f"{results}xf32", body)
    done = run(program, f"{terms}xf32=0.1", "--compare", target=target)
    assert done.returncode == 0, done.stderr
