"""The checkout's tools and workloads."""

import ast
import math
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run_tool(tools: Path, name: str, *arguments: object) -> str:
    """The output of pane-NAME. If that fails, so does this process, with its exit code."""
    command = [str(tools / f"pane-{name}"), *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        print("failed:", *command, file=sys.stderr)
        sys.exit(done.returncode)
    return done.stdout


def find_workloads(pattern: str) -> list[Path]:
    programs = sorted((ROOT / "bench/programs").glob("*.mlir"))
    return [program for program in programs if re.search(pattern, program.stem)]


def multiply_out(product: ast.expr) -> int:
    if isinstance(product, ast.BinOp) and isinstance(product.op, ast.Mult):
        return multiply_out(product.left) * multiply_out(product.right)
    return int(ast.literal_eval(product))


def least_bytes(program: Path) -> int:
    """What a workload must read and write: its stated traffic, or all arguments and results."""
    # Importing the workloads would need JAX.
    for call in ast.walk(ast.parse((ROOT / "bench/workloads.py").read_text())):
        if isinstance(call, ast.Call) and call.args and isinstance(call.args[0], ast.Constant):
            for keyword in call.keywords:
                if call.args[0].value == program.stem and keyword.arg == "traffic":
                    return multiply_out(keyword.value)
    signature = re.findall(r"@main\(.*", program.read_text())[0]
    return sum(
        math.prod(map(int, re.findall(r"\d+", shape))) * math.ceil(int(bits) / 8)
        for shape, bits in re.findall(r"tensor<((?:\d+x)*)[a-z]+(\d+)", signature)
    )
