# REQUIRES: pytest
# RUN: %pytest %s
"""A program at a limit runs. One past it gets a message and exit code 2 from every tool."""

import importlib.util
import subprocess

import pytest

RUNNER = ["pane-runner", "--target=interpreter", "--random-inputs"]
COMPILER = ["pane-compile", "--emit=pane"]
OPTIMIZER = ["pane-opt", "--pane-import-pipeline"]
LARGEST = 2**63 - 1


def identity(tensor, before="", attributes=""):
    head = f"func.func @main(%x: {tensor}) -> {tensor} attributes {{{attributes}}}"
    return f"{before}\n{head} {{ return %x : {tensor} }}"


def annotated(attribute, before=""):
    return identity("i32", before, f"note = {attribute}")


def aliases(count, first, step):
    """Defines each alias by the one before, whose number is {0} in `step`."""
    sigil = "!" if "!" in step else "#"
    steps = (f"{sigil}a{n + 1} = {step.format(n)}\n" for n in range(count))
    return f"{sigil}a0 = {first}\n{''.join(steps)}"


def calls(length, each):
    names = ["main", *(f"f{n}" for n in range(length))]
    bodies = [f"call @{name}() : () -> ()\n" * each for name in names[1:]] + [""]
    return "".join(map("func.func @{}() {{\n{}return\n}}\n".format, names, bodies))


def branches(depth):
    return f"func.func @main(%c: i1) {{ {'scf.if %c { ' * depth}{'} ' * depth} return }}"


def hlo(*lines):
    add = "add { a = s8[] parameter(0) b = s8[] parameter(1) c = add(a, b) }"
    return "\n".join(["HloModule m", add, "e { z = s8[] constant(0)", *lines, "}"])


def tuples(count, members):
    steps = (f"t{n + 1} = tuple({', '.join([f't{n}'] * members)})" for n in range(count))
    return hlo("t0 = s8[] parameter(0)", *steps)


def window(fields, shape="2"):
    reduce = f"y = reduce-window(x, z), window={{{fields}}}, to_apply=add"
    return hlo(f"x = s8[{shape}] parameter(0)", reduce)


def pane_window(fields):
    return f"""func.func @main(%x: tensor<2xi8>, %z: i8) {{
      %y = pane.reduce_window %x init %z {fields} : tensor<2xi8> -> tensor<2xi8> {{
      ^bb0(%a: i8, %b: i8): pane.yield %a : i8 }}
      return }}"""


WITHIN = {
    "rank": identity(f"tensor<{'1x' * 64}f32>"),
    "empty": identity(f"tensor<0x{2**46}xf32>"),
    "brackets": annotated("[" * 255 + "]" * 255),
    "regions": branches(254),
    "calls": calls(126, 1),
    "aliases": annotated("#a4000", aliases(4000, "0", "[#a{0}]")),
    "operators": annotated(f"affine_map<(i) -> ({'- ' * 4000}i)>"),
    "float": hlo(f"x = f64[] constant(1.{'1' * 4089}e-323)"),
    "comparison": annotated("affine_set<(i) : (i <= 5)>"),
    "tuple depth": tuples(256, 1),
    "tuple size": tuples(3, 8),
    "stride": window(f"size=2 stride={2**60}"),
}

RANK = "passes the limit of 64"
BYTES = "is larger than any memory: the limit is 2^48 bytes"
LENGTH = "in dimension 0 is longer than the limit of 2^60"
DEPTH = "aliases and operators nest deeper than the limit of 4096"
TOKENS = "have more tokens than the limit of 1000000"
DIGITS = "a number or shape is longer than the limit of 4096 characters"
PAST = {
    "rank": (identity(f"tensor<{'1x' * 65}f32>"), RANK),
    "long shape": (identity(f"tensor<{'1x' * 500_000}f32>"), DIGITS),
    "long float": (annotated("1." + "1" * 100_000), DIGITS),
    "long integer": (annotated("1" * 300_000), DIGITS),
    "HLO float": (hlo(f"x = f64[] constant(1.{'1' * 100_000})"), DIGITS),
    "result": (identity("i8").replace("n %x", f"n %x#{2**31}"), "results than the limit of 65536"),
    "HLO rank": (hlo(f"x = s8[{'1,' * 65}] parameter(0)"), RANK),
    "bytes": (identity(f"tensor<{2**46 + 1}xf32>"), BYTES),
    "wrapping bytes": (identity(f"tensor<{2**32}x{2**32}xi8>"), BYTES),
    "empty": (identity(f"tensor<0x{2**62}x{2**62}xi8>"), BYTES),
    "HLO bytes": (hlo(f"x = c128[{2**44 + 1}] parameter(0)"), BYTES),
    "inferred bytes": (window(f"size=1 pad=0_{2**59}"), BYTES),
    "brackets": (annotated("[" * 100_000), "brackets nest deeper than the limit of 256"),
    "comment": (annotated("//\r" + "[" * 100_000), "brackets nest deeper than the limit of 256"),
    "regions": (branches(256), "brackets nest deeper than the limit of 256"),
    "calls": (calls(5000, 1), "calls and regions nest deeper than the limit of 256"),
    "inlining": (calls(60, 2), "more ops than the limit of 1000000"),
    "negations": (annotated(f"affine_map<(i) -> ({'-' * 100_000}i)>"), DEPTH),
    "sum": (annotated(f"affine_map<(i) -> ({'i + ' * 100_000}i)>"), DEPTH),
    "aliases": (annotated("#a5000", aliases(5000, "0", "[#a{0}]")), DEPTH),
    "doubling aliases": (annotated("#a60", aliases(60, "0", "[#a{0}, #a{0}]")), TOKENS),
    "doubling types": (identity("!a60", aliases(60, "i8", "tuple<!a{0}, !a{0}>")), TOKENS),
    "tuple types": (identity("!a257", aliases(257, "i8", "tuple<!a{0}>")), "tuples nest deeper"),
    "tuple depth": (tuples(257, 1), "tuples nest deeper than the limit of 256"),
    "tuple size": (tuples(60, 2), "more members than the limit of 65536"),
    "indices": (annotated("array<index: 1>"), "cannot hold indices"),
    "aliased indices": (annotated("array<!i: 1>", "!i = index"), "cannot hold indices"),
    "size": (window(f"size={LARGEST}"), LENGTH),
    "stride": (window(f"size=1 stride={LARGEST}"), LENGTH),
    "padding": (window(f"size=1 pad={-LARGEST - 1}_{LARGEST}"), LENGTH),
    "base dilation": (window(f"size=1 lhs_dilate={LARGEST}"), LENGTH),
    "window dilation": (pane_window(f"window [3] window_dilations [{2**62}]"), LENGTH),
    "window": (window(f"size={2**32}x{2**32}", "2,2"), "more elements than the limit of 2^60"),
    "interior": (
        hlo("x = s8[3] parameter(0)", f"y = pad(x, z), padding=0_0_{LARGEST}"),
        "padding in dimension 0 passes the limit of 2^60",
    ),
    "dimension size": (
        hlo(f"x = s8[0,{2**31}] parameter(0)", "y = get-dimension-size(x), dimensions={1}"),
        "cannot give the size 2147483648 as an i32",
    ),
}


def run(command, text=""):
    return subprocess.run([*command, "-"], input=text, capture_output=True, text=True)


@pytest.mark.parametrize("name", WITHIN)
def test_within(name):
    done = run(["pane-runner", "--target=cpu", "--random-inputs"], WITHIN[name])
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", PAST)
def test_past(name):
    text, message = PAST[name]
    for command in [RUNNER, COMPILER if text.startswith("HloModule") else OPTIMIZER]:
        done = run(command, text)
        assert (done.returncode, done.stdout) == (2, "")
        assert done.stderr.startswith("<stdin>:")
        assert message in done.stderr


@pytest.mark.skipif(not importlib.util.find_spec("pane"), reason="the package is not built")
def test_past_from_python():
    pane = pytest.importorskip("pane", exc_type=ImportError)
    for text, message in PAST.values():
        with pytest.raises(pane.BadInputError) as raised:
            pane.compile(text, target="cpu")
        assert message in str(raised.value)
    with pytest.raises(pane.BadInputError, match="memory"):
        pane.compile(hlo(f"y = s8[{2**47}] iota(), iota_dimension=0"), target="cpu")()


@pytest.mark.parametrize("command", [RUNNER, COMPILER, OPTIMIZER])
def test_long_file(tmp_path, command):
    with open(tmp_path / "sparse.mlir", "wb") as file:
        file.truncate(2**32)
    done = subprocess.run([*command, file.name], capture_output=True, text=True)
    assert done.returncode == 2
    assert "sparse.mlir: it passes the limit of 4 GiB for a program" in done.stderr


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("1x" * 65 + "i32=1", RANK),
        (f"0x{2**62}x{2**62}xi32=", BYTES),
        (f"{2**64}xi32=1", "is not of the form 2x3xf32"),
        pytest.param("f32=1." + "1" * 100_000, DIGITS, id="long float"),
        ("@/dev/zero", "is not a .npy file"),
        ("@/", "cannot be read: Is a directory"),
        ("i32=+-5", "holds '+-5', which is not a value of i32"),
        ("f32=+-inf", "holds '+-inf', which is not a value of f32"),
    ],
)
def test_bad_value(value, message):
    done = run([*RUNNER, f"--input={value}"], identity("i32"))
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(("index", "chosen"), [(0, 0), (1234, 1234), (-1, 2999), (3000, 2999)])
def test_many_branches(index, chosen):
    branch = "{{ %c = stablehlo.constant dense<{}> : !t stablehlo.return %c : !t }}"
    regions = ", ".join(branch.format(n) for n in range(3000))
    text = f"""!t = tensor<i32>
      func.func @main(%i: !t) -> !t {{
      %y = "stablehlo.case"(%i) ({regions}) : (!t) -> !t
      return %y : !t }}"""
    assert run([*RUNNER, f"--input=i32={index}"], text).stdout == f"result 0: i32={chosen}\n"
