"""Prints the milliseconds that a peer takes for a workload: peers.py jax|torch WORKLOAD TARGET."""

import importlib
import os
import sys
import time
from collections.abc import Callable
from typing import Any

from run import median_ms


def time_until(finish: Callable[[], object], call: Callable[[], object]) -> float:
    def time_ms(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        finish()
        return (time.perf_counter() - start) * 1e3

    time_ms(call)
    return median_ms(time_ms, call)


def time_jax(workload: Any, platform: str) -> float:
    jax = importlib.import_module("jax")
    arrays = jax.device_put(workload.inputs(), jax.devices(platform)[0])
    compiled = workload.jit().lower(*arrays).compile()
    latest = [None]

    def call() -> None:
        latest[0] = compiled(*arrays)
        if workload.donates:
            arrays[0] = latest[0]

    return time_until(lambda: jax.block_until_ready(latest[0]), call)


def time_torch(workload: Any, platform: str) -> float:
    torch = importlib.import_module("torch")
    arrays = [
        torch.from_numpy(array.view("int16")).view(torch.bfloat16)
        if array.dtype.name == "bfloat16"
        else torch.from_numpy(array)
        for array in workload.inputs()
    ]
    arrays = [array.to("cpu" if platform == "cpu" else "cuda") for array in arrays]
    finish = torch.cpu.synchronize if platform == "cpu" else torch.cuda.synchronize
    return time_until(finish, lambda: workload.peers["torch"](torch, *arrays))


def main() -> None:
    peer, name, target = sys.argv[1:]
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    workload = next(w for w in importlib.import_module("workloads").WORKLOADS if w.name == name)
    platform = "cpu" if target == "cpu" else "gpu"
    if peer == "jax":
        print(time_jax(workload, platform))
    elif peer in workload.peers:
        print(time_torch(workload, platform))


if __name__ == "__main__":
    main()
