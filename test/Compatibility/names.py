# REQUIRES: pytest
# RUN: env PANE_RUNTIME=%runtime %pytest %s
"""The names that users rely on are there. One leaves only with an upgrade step in the changelog."""

import inspect
import operator
import os
import re
import subprocess

import pytest

FLAGS = {
    "pane-runner": """
        --atol --benchmark --chip --compare --entry --expected-output --guard-pages --help
        --input --json --keep-dynamic --list-targets --output --random-inputs --remarks --rtol
        --stats --target --thread-order --threads --verify-each --version --window-method
        =after =before
    """,
    "pane-compile": """
        --chip --emit --entry --help --input-type --name --remarks --target --verify-each
        --version --window-method -o =asm =binary =gpu =linalg =llvm =nvvm =object =pane =rocdl
        =kernel =shared =vector
    """,
    "pane-opt": """
        --convert-host-to-llvm --convert-kernels-to-threads --convert-pane-to-linalg
        --convert-stablehlo-to-pane --convert-upstream-to-core --convert-schedule-to-kernel
        --convert-schedule-to-pane --pane-canonicalize-ops --pane-infer-indexing-maps
        --pane-keep-exact --pane-kernel-pipeline --pane-schedule-pipeline --pane-tile-windows
        --pane-align-gpu-accesses --pane-bufferize --pane-check-support --pane-clamp-indices
        --pane-cpu-pipeline --pane-flatten-tuples --pane-fuse-maps --pane-gpu-pipeline
        --pane-gpu-to-runtime --pane-gpu-to-simulator-pipeline
        --pane-import-pipeline --pane-inline-calls --pane-kernels-to-gpu
        --pane-kernels-to-gpu-pipeline --pane-legalize-scalars --pane-linalg-pipeline
        --pane-lower-exact-gpu-ops --pane-narrow-gpu-indices --pane-normalize-reducers
        --pane-nvvm-pipeline --pane-plan-memory
        --pane-print-supported-ops --pane-refine-shapes --pane-rocdl-pipeline
        --pane-separate-windows --pane-simplify-scalars --pane-sink-scalars --pane-split-loops
        --pane-vectorize --pane-verify-core-form
    """,
}

RUNTIME = """
    mgpuLaunchKernel mgpuModuleGetFunction mgpuModuleLoad mgpuModuleLoadJIT mgpuModuleUnload
    paneAbiVersion paneAllocate paneBeginCallAbi2 paneCallStatus paneDeviceAllocate
    paneDeviceChip paneDeviceConstant paneDeviceCopy paneDeviceEnter paneDeviceFree
    paneDeviceProbe paneDeviceReleaseConstant paneDeviceSelect paneDeviceSetOrdinal
    paneDeviceSetStream paneDeviceStartTimer paneDeviceStopTimer paneDeviceStream
    paneDeviceSynchronize paneEndCall paneFail paneFindShapes paneFree paneLastError
    paneMemoryLimit panePoll paneReleaseMemory paneRunTasks paneSetGuardPages
    paneSetInterruptCheck paneSetThreads paneSetWorkers paneSimulatorConfigure
    paneSimulatorTakeStatistics paneDeviceAllocateTemporary paneDeviceExchangeSettings
    paneDeviceFreeTemporary paneDeviceFreeWhenIdle paneDeviceInfo
    paneThreadScratch paneTryAllocate
"""

# The parameters in their order, and after the star those that only have a name.
FUNCTIONS = {
    "compile": "program target * chip entry threads",
    "convert": "x dtype * truncate saturate target",
    "dynamic_slice": "x starts sizes * target",
    "dynamic_update_slice": "x update starts * donate target",
    "jax.kernel": "function *",
    "jit": "function * static_argnums donate_argnums target threads",
    "reduce_window": (
        "x reducer window strides padding * init dtype base_dilation window_dilation target"
    ),
}
OTHER_NAMES = """
    BadInputError CheckError Error Function UnavailableError available_targets release_memory
"""


def find_missing(names, *command):
    found = re.findall(r"[-=\w]\w*(?:-+\w+)*", subprocess.check_output(command, text=True))
    return set(names.split()) - set(found)


@pytest.mark.parametrize("tool", FLAGS)
def test_flags(tool):
    assert not find_missing(FLAGS[tool], tool, "--help")


def test_runtime():
    assert not find_missing(RUNTIME, "llvm-nm", "-D", "--defined-only", os.environ["PANE_RUNTIME"])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_python_function(name):
    pytest.importorskip("jax")
    function = operator.attrgetter(name)(pytest.importorskip("pane"))
    ordered, named = (part.split() for part in FUNCTIONS[name].split("*"))
    signature = inspect.signature(function)
    bound = signature.bind(*ordered, **{word: word for word in named})
    assert bound.arguments == {word: word for word in ordered + named}


def test_other_python_names():
    assert set(OTHER_NAMES.split()) <= set(dir(pytest.importorskip("pane")))
