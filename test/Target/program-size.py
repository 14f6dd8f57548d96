# RUN: %pytest %s
# REQUIRES: pytest
"""What keeps compile time linear: code grows with the ops, no function does, nor with sizes."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "bench"))
from compile_time import (
    BY_OPS,
    BY_SIZE,
    INDEX,
    LARGE_SIZE,
    MATRIX,
    SMALL_SIZE,
    function,
    repeat,
    resized,
)


def run(tool, program, *flags):
    return subprocess.check_output([tool, "-", *flags], input=program, text=True)


def gpu_form(program):
    return run("pane-compile", program, "--emit=gpu")


def kernels(program):
    return re.findall(r"gpu\.func .*?gpu\.return", gpu_form(program), re.DOTALL)


def lines(text):
    return text.count("\n")


@pytest.mark.parametrize("name", ["diamonds", "reshapes", "updates", "loop"])
def test_code_grows_linearly(name):
    few, many = (lines(gpu_form(BY_OPS[name](ops))) for ops in (60, 240))
    assert many < 4.5 * few


@pytest.mark.parametrize("name", BY_SIZE)
def test_code_does_not_grow_with_sizes(name):
    small, large = (len(gpu_form(BY_SIZE[name](size))) for size in (SMALL_SIZE, LARGE_SIZE))
    assert large < 2 * small


def test_a_long_chain_is_a_few_kernels_of_bounded_size():
    found = kernels(BY_OPS["elementwise"](2000))
    assert 1 < len(found) < 10
    assert max(map(lines, found)) < 1200


def test_branches_do_not_nest_without_end():
    form = run("pane-compile", BY_OPS["pads"](40), "--emit=linalg")
    assert max(map(len, re.findall(r"^( *)%.* = scf\.if", form, re.MULTILINE))) < 30


def test_cpu_kernels_leave_a_large_function():
    code = run("pane-opt", BY_OPS["diamonds"](60), "--pane-cpu-pipeline")
    (main,) = (body for body in code.split("llvm.func") if body.startswith(" @main"))
    assert "llvm.fadd" not in main
    assert main.count("@pane_kernel") == 30


@pytest.mark.parametrize("target", ["cpu", "cuda-sim"])
@pytest.mark.parametrize(("name", "ops"), [("elementwise", 700), ("diamonds", 40), ("loop", 90)])
def test_split_programs_are_right(name, ops, target):
    program = resized(BY_OPS[name](ops))(24)
    run("pane-runner", program, f"--target={target}", "--random-inputs", "--compare")


def test_kernels_repeat_only_a_short_chain_of_starts():
    def step(old, new, n):
        return f"""%at{n + 1} = stablehlo.multiply %at{n}, %i : {INDEX}
        {new} = stablehlo.dynamic_update_slice {old}, %row, %at{n + 1}, %zero
            : ({MATRIX}, tensor<1x256xf32>, {INDEX}, {INDEX}) -> {MATRIX}"""

    body = f"""%at0 = stablehlo.negate %i : {INDEX}
    %row = stablehlo.slice %y [0:1, 0:256] : ({MATRIX}) -> tensor<1x256xf32>
    {repeat(step, 100)}"""
    program = function(body, "%last", "{tf.aliasing_output = 0 : i32}")
    assert max(kernel.count("arith.muli") for kernel in kernels(program)) < 40


@pytest.mark.parametrize("length", [31, 32, 33])
def test_a_kernel_uses_both_ends_of_a_chain_of_scalars(length):
    """The first value lies just inside or outside of what the kernel repeats for the last."""
    chain = repeat(
        lambda old, new, n: f"{new} = stablehlo.multiply {old}, %i : {INDEX}", length, "%first"
    )
    vector = "tensor<8xi32>"
    program = f"""func.func @main(%x: {vector}, %i: {INDEX}, %j: {INDEX}) -> {vector} {{
      %first = stablehlo.multiply %j, %j : {INDEX}
      {chain}
      %lasts = stablehlo.broadcast_in_dim %last, dims = [] : ({INDEX}) -> {vector}
      %firsts = stablehlo.broadcast_in_dim %first, dims = [] : ({INDEX}) -> {vector}
      %y = stablehlo.multiply %x, %lasts : {vector}
      %z = stablehlo.add %y, %firsts : {vector}
      return %z : {vector}
    }}"""
    inputs = ["--input=8xi32=2", "--input=i32=3", "--input=i32=5"]
    run("pane-runner", program, "--target=cuda-sim", *inputs, "--compare", "--verify-each")


def test_a_kernel_takes_no_more_arguments_than_a_launch_can_pass():
    vector, count = "tensor<8xf32>", 700
    arguments = ", ".join(f"%x{n}: {vector}" for n in range(count + 1))
    sums = repeat(
        lambda old, new, n: f"{new} = arith.addf {old}, %x{n} : {vector}", count, f"%x{count}"
    )
    program = f"func.func @main({arguments}) -> {vector} {{\n{sums}\nreturn %last : {vector}\n}}"
    assert max(k.splitlines()[0].count("memref<") for k in kernels(program)) < 300


def test_equal_index_chains_are_compared_once():
    def shuffled(name):
        def step(old, new, n):
            return f"""{new}.high = arith.divui {old}, %three : index
            {new}.sum = arith.addi {old}, {new}.high : index
            {new} = arith.remui {new}.sum, %eight : index"""

        chain = repeat(step, 50, "%i").replace("%v", "%w").replace("%last", "%at")
        return f"""%{name} = tensor.generate {{
        ^bb0(%i: index):
          {chain}
          %read = tensor.extract %e[%at] : tensor<8xf32>
          %{name}.own = math.{name} %read : f32
          tensor.yield %{name}.own : f32
        }} : tensor<8xf32>"""

    program = f"""func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {{
      %three = arith.constant 3 : index
      %eight = arith.constant 8 : index
      %e = math.exp %x : tensor<8xf32>
      {shuffled("sin")}
      {shuffled("cos")}
      %y = arith.addf %sin, %cos : tensor<8xf32>
      return %y : tensor<8xf32>
    }}"""
    assert run("pane-compile", program, "--emit=linalg").count("linalg.generic") == 1


@pytest.mark.parametrize(("op", "count"), [("subi %seven, {0}", 5000), ("addi {0}, {0}", 70)])
def test_a_long_index_chain_takes_little_stack_and_time(op, count):
    """Reversing an index keeps it in bounds, and doubling it 64 times gives 0."""
    chain = repeat(lambda old, new, n: f"{new} = arith.{op.format(old)} : index", count, "%i")
    program = f"""func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {{
      %seven = arith.constant 7 : index
      %y = tensor.generate {{
      ^bb0(%i: index):
        {chain}
        %read = tensor.extract %x[%last] : tensor<8xf32>
        tensor.yield %read : f32
      }} : tensor<8xf32>
      return %y : tensor<8xf32>
    }}"""
    command = "ulimit -s 512; pane-runner - --target=cuda-sim --random-inputs --compare"
    subprocess.run(command, shell=True, input=program, text=True, check=True)


LONG_SUM = repeat(lambda old, new, n: f"{new} = arith.addi {old}, %b : i32", 5000, "%a")
LONG_CHAINS = {
    "reducer": f"""func.func @main(%x: tensor<8xi32>, %init: i32) -> tensor<7xi32> {{
      %y = pane.reduce_window %x init %init window [2] : tensor<8xi32> -> tensor<7xi32> {{
      ^bb0(%a: i32, %b: i32):
        {LONG_SUM}
        pane.yield %last : i32
      }}
      return %y : tensor<7xi32>
    }}""",
    "starts": f"""func.func @main(%x: tensor<8xf32>, %a: i32, %b: i32) -> tensor<4xf32> {{
      {LONG_SUM}
      %next = arith.addi %last, %b : i32
      %map = arith.negf %x : tensor<8xf32>
      %p = pane.dynamic_slice %map[%last] sizes [4] : tensor<8xf32>[i32] -> tensor<4xf32>
      %q = pane.dynamic_slice %map[%next] sizes [4] : tensor<8xf32>[i32] -> tensor<4xf32>
      %y = arith.addf %p, %q : tensor<4xf32>
      return %y : tensor<4xf32>
    }}""",
}


@pytest.mark.parametrize("name", LONG_CHAINS)
def test_other_long_chains_take_little_stack(name):
    command = "ulimit -s 512; pane-runner - --target=cpu --random-inputs --compare"
    subprocess.run(command, shell=True, input=LONG_CHAINS[name], text=True, check=True)
