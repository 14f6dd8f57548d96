"""Configures lit. Run tests with build/bin/pane-lit, which passes the parameters read here.

Substitutions
  %python   the Python with the test packages: $PANE_PYTHON, or that of build/venv
  %pytest   pytest in that Python
  %runtime  libpane_runtime.so
  %sim      the folder of the simulated drivers
  %source, %build, %cc, %cxx, %cmake
  %cuda_include, %hip_include   the folders that hold cuda.h and hip/

Features
  cuda, rocm                    a device that works
  sm_80, gfx942, ...            that device runs code for this chip
  ptxas, libdevice, rocm-device-libs, cuda-headers, hip-headers
  numpy, jax, torch, pytest, ...   that Python has the package
  python-package                `import pane` works
  sanitizers                    the build has them
  avx2, avx512f, f16c, x86_64   the host has it
  large-memory                  10 GiB of memory are available

`expect-exit CODE COMMAND...` asserts an exact exit code.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
lit_config = globals()["lit_config"]
if "build" not in lit_config.params:
    lit_config.fatal("run the tests with build/bin/pane-lit")

tests = Path(__file__).resolve().parent
build = Path(lit_config.params["build"])
features = config.available_features

config.name = "Pane"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".hlo", ".test"]
config.excludes = ["Inputs", "Support"]
if "aarch64" not in lit_config.params:
    config.excludes.append("AArch64")
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")

venv = build / "venv/bin/python"
python = os.environ.get("PANE_PYTHON") or (str(venv) if venv.exists() else sys.executable)
folders = [build / "bin", tests / "Support", lit_config.params["llvm_tools"]]
folders += [Path(python).parent, os.environ["PATH"]]
config.environment["PATH"] = os.pathsep.join(map(str, folders))
config.environment["PYTHONPATH"] = os.pathsep.join([str(build / "python"), str(tests / "Support")])
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["JAX_PLATFORMS"] = "cpu"
config.environment["PANE_CACHE"] = "off"
for name, value in os.environ.items():
    if re.match("HOME$|LLVM_PROFILE_FILE$|(CUDA|ROCM|ROCR|HIP|CCACHE)_", name):
        config.environment[name] = value


def output_of(*command):
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


probe = "import importlib.util as u, sys; print(*filter(u.find_spec, sys.argv[1:]))"
packages = "dask flax jax numpy pandas polars pytest scipy torch xarray".split()
features.update(output_of(python, "-c", probe, *packages).split())

if (build / "python/pane/_core.abi3.so").exists():
    features.add("python-package")


def preload(program, runtime):
    """A script on the PATH that runs `program` with the sanitizers' runtime loaded first."""
    script = build / "test/preloaded" / Path(program).name
    script.parent.mkdir(parents=True, exist_ok=True)
    script.write_text(
        f"#!/bin/sh\nLD_PRELOAD='{runtime} libstdc++.so.6' "
        f'ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 exec {program} "$@"\n'
    )
    script.chmod(0o755)
    return str(script)


cache = (build / "CMakeCache.txt").read_text()
if runtime := re.search(r"^PANE_SANITIZER_RUNTIME:\w+=(.+)", cache, re.MULTILINE):
    features.add("sanitizers")
    # The first three are as in tools/common/SanitizerOptions.cpp. The last is for the tests'
    # own programs, which link Pane's libraries. No tool's exit code is 99.
    config.environment["ASAN_OPTIONS"] = (
        "allow_user_poisoning=0:detect_container_overflow=0:allocator_may_return_null=1:"
        "exitcode=99:verify_asan_link_order=0"
    )
    config.environment["UBSAN_OPTIONS"] = "print_stacktrace=1:exitcode=99"
    for tool in ("mlir-opt", "mlir-runner"):
        preload(Path(lit_config.params["llvm_tools"], tool), runtime[1])
    config.environment["PATH"] = f"{build}/test/preloaded{os.pathsep}{config.environment['PATH']}"
    if "python-package" in features:
        python = preload(python, runtime[1])

features.add(platform.machine())
features.update({"avx2", "avx512f", "f16c"} & set(Path("/proc/cpuinfo").read_text().split()))
available = re.search(r"MemAvailable:\s*(\d+) kB", Path("/proc/meminfo").read_text())
if available and int(available[1]) >= 10 << 20:
    features.add("large-memory")

targets = output_of(str(build / "bin/pane-runner"), "--list-targets")
for target, chip in re.findall(r"^(cuda|rocm) +yes +(\w+)", targets, re.MULTILINE):
    features.update([target, chip])
    if target == "cuda":
        capability = int(re.sub(r"\D", "", chip))
        features.update(f"sm_{n}" for n in (70, 75, 80, 86, 89, 90, 100) if n <= capability)


def find_in_toolkit(variables, defaults, file):
    """The first toolkit folder that holds `file`."""
    roots = [*filter(None, map(os.environ.get, variables)), *defaults]
    return next((Path(root) for root in roots if Path(root, file).exists()), None)


cuda_roots = (["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"], ["/usr/local/cuda", "/usr"])
hip_roots = (["ROCM_PATH"], ["/opt/rocm", "/usr"])
if toolkit := find_in_toolkit(*cuda_roots, "bin/ptxas"):
    config.environment["PATH"] += os.pathsep + str(toolkit / "bin")
if shutil.which("ptxas", path=config.environment["PATH"]):
    features.add("ptxas")
if find_in_toolkit(*cuda_roots, "nvvm/libdevice/libdevice.10.bc"):
    features.add("libdevice")
if find_in_toolkit(*hip_roots, "amdgcn/bitcode/ocml.bc") or any(
    any(Path("/usr/lib").glob(f"{folder}/amdgcn/bitcode/ocml.bc"))
    for folder in ("*", "llvm-*/lib/clang/*")
):
    features.add("rocm-device-libs")
for vendor, toolkit in [
    ("cuda", find_in_toolkit(*cuda_roots, "include/cuda.h")),
    ("hip", find_in_toolkit(*hip_roots, "include/hip/hip_runtime_api.h")),
]:
    if toolkit:
        features.add(f"{vendor}-headers")
        config.substitutions.append((f"%{vendor}_include", str(toolkit / "include")))

config.substitutions += [
    ("%pytest", f"{python} -m pytest -q --tb=short -p no:cacheprovider"),
    ("%python", python),
    ("%runtime", str(build / "lib/libpane_runtime.so")),
    ("%sim", str(build / "lib/sim")),
    ("%source", str(tests.parent)),
    ("%build", str(build)),
    *((f"%{tool}", lit_config.params[tool]) for tool in ("cc", "cxx", "cmake")),
]
