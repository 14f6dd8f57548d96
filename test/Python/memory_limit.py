# REQUIRES: pytest
# UNSUPPORTED: sanitizers
# RUN: %pytest %s
"""Compiling under a limit on memory works or raises, and Python goes on either way."""

import subprocess
import sys

import pytest

SCRIPT = """if True:
    import faulthandler, re, resource, sys
    import numpy as np, pane
    faulthandler.enable()
    limit, usage, kind, target = sys.argv[1:]
    tensor = "tensor<8xf32>"
    if kind == "ops":
        count = 20_000
        body = [f"%v{i + 1} = stablehlo.negate %v{i} : {tensor}" for i in range(count)]
        body = "\\n".join(body[:-1]) + f"\\n%r = stablehlo.negate %v{count - 1} : {tensor}"
    else:
        table = "tensor<2000000xf32>"
        bits = np.arange(2_000_000, dtype=np.float32).tobytes().hex()
        body = f'''%table = stablehlo.constant dense<"0x{bits}"> : {table}
            %first = stablehlo.slice %v0 [0:1] : ({tensor}) -> tensor<1xf32>
            %scalar = stablehlo.reshape %first : (tensor<1xf32>) -> tensor<f32>
            %at = stablehlo.convert %scalar : (tensor<f32>) -> tensor<i32>
            %r = stablehlo.dynamic_slice %table, %at, sizes = [8]
                : ({table}, tensor<i32>) -> {tensor}'''
    text = f"func.func @main(%v0: {tensor}) -> {tensor} {{ {body} return %r : {tensor} }}".encode()
    x = np.arange(8, dtype=np.float32)

    for spare in [2, 18, 24, 32, 48, 64, 96, 128, 256, 1024]:
        used = int(re.search(usage + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
        resource.setrlimit(getattr(resource, limit), (used + (spare << 20), resource.RLIM_INFINITY))
        try:
            function = pane.compile(text, target)
        except pane.BadInputError as error:
            assert "memory" in str(error), error
            print("refused")
        else:
            assert function(x).tolist() == x.tolist()
            print("compiled")
            break
    try:
        pane.compile("func.func @main() { no.such_op }")
    except pane.BadInputError as error:
        print(str(error).splitlines()[0])
"""


@pytest.mark.parametrize(
    "case",
    [
        "RLIMIT_AS VmSize ops cpu",
        "RLIMIT_AS VmSize constant cpu",
        "RLIMIT_DATA VmData constant cpu",
        "RLIMIT_AS VmSize constant cuda-sim",
    ],
)
def test_limits_that_rise_until_the_program_fits(case):
    run = subprocess.run([sys.executable, "-c", SCRIPT, *case.split()], capture_output=True)
    assert (run.returncode, run.stderr.decode()) == (0, "")
    *refusals, success, diagnostic = run.stdout.decode().splitlines()
    assert len(refusals) > 1 and set(refusals) == {"refused"}
    assert success == "compiled"
    assert diagnostic.startswith("<program>:1:21: error:")
