# REQUIRES: pytest
# RUN: %pytest %s
"""A call whose loop never ends yields to signals, and to the exit of the process."""

import subprocess
import sys

import pytest

# A float32 stops growing at 2^24, so the loop ends only for a limit below that.
PRELUDE = '''
import os, signal, threading, time
import numpy as np, pane
signal.signal(signal.SIGINT, signal.default_int_handler)
TEXT = """func.func @main(%limit: tensor<f32>) -> tensor<f32> {
  %one = stablehlo.constant dense<1.0> : tensor<f32>
  %last = stablehlo.while(%v = %one) : tensor<f32>
  cond {
    %below = stablehlo.compare LT, %v, %limit : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %below : tensor<i1>
  } do {
    %next = stablehlo.add %v, %one : tensor<f32>
    stablehlo.return %next : tensor<f32>
  }
  return %last : tensor<f32>
}"""

def await_work():
    start = time.process_time()
    while time.process_time() < start + 0.3:
        time.sleep(0.01)

def send_during_work(number):
    threading.Thread(target=lambda: (await_work(), os.kill(os.getpid(), number))).start()

def as_kernel(pause=None):
    import jax
    @jax.jit
    @pane.jax.kernel
    def loop(limit):
        return jax.lax.while_loop(lambda v: v < limit, lambda v: v + 1, 1.0)

    def count(limit):
        try:
            return float(loop(limit))
        except (ValueError, jax.errors.JaxRuntimeError) as error:
            # JAX's own error comes first.
            assert "interrupted" in str(error)
            while True:
                pause() if pause else time.sleep(0.01)

    return count
'''
INTERRUPT = """
assert count(5.0) == 5
for _ in range(2):
    send_during_work(signal.SIGINT)
    try:
        count(1e9)
    except KeyboardInterrupt:
        print("stopped", count(3.0))
"""
LEAVE = """
assert count(5.0) == 5
threading.Thread(target=count, args=[1e9], daemon=True).start()
await_work()
"""


def run(script):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + script], capture_output=True, timeout=300
    )
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return done.stdout.decode()


@pytest.fixture(params=["cpu", "cuda-sim", "interpreter", "kernel"])
def definition(request):
    if request.param != "kernel":
        return f"count = pane.compile(TEXT, {request.param!r})"
    pytest.importorskip("jax")
    return "count = as_kernel()"


def test_ctrl_c_stops_a_call(definition):
    assert run(definition + INTERRUPT) == "stopped 3.0\n" * 2


def test_an_audit_hook_does_not_swallow_ctrl_c():
    pytest.importorskip("jax")
    script = "import sys; sys.addaudithook(lambda *event: None); count = as_kernel()"
    assert run(script + INTERRUPT) == "stopped 3.0\n" * 2


def test_ctrl_c_reaches_a_function_that_handles_the_error_of_jax():
    pytest.importorskip("jax")
    script = """
def wait():
    while True:
        time.sleep(0.01)
count = as_kernel(wait)
"""
    assert run(script + INTERRUPT) == "stopped 3.0\n" * 2


def test_exit_does_not_wait_for_a_daemon_thread(definition):
    assert run(definition + LEAVE) == ""


def test_exit_does_not_wait_for_a_kernel_in_the_background():
    pytest.importorskip("jax")
    script = """
import jax
loop = pane.jax.kernel(lambda end: jax.lax.while_loop(lambda v: v < end, lambda v: v + 1, 1.0))
step = jax.jit(lambda matrix: loop((matrix @ matrix).sum()))
result = step(jax.numpy.full((300, 300), 100.0))
await_work()
"""
    assert run(script) == ""


def test_a_handler_may_call_pane_and_raise_anything():
    script = """
count = pane.compile(TEXT)
def handle(number, frame):
    if number == signal.SIGUSR2:
        raise TimeoutError
    print(count(4.0))
    send_during_work(signal.SIGUSR2)
signal.signal(signal.SIGUSR1, handle)
signal.signal(signal.SIGUSR2, handle)
send_during_work(signal.SIGUSR1)
try:
    count(1e9)
except TimeoutError:
    print("stopped")
"""
    assert run(script).split() == ["4.0", "stopped"]
