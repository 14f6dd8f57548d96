// Stops a long call for Ctrl-C, or for the exit of the process.

#include "Interrupts.h"
#include "Runtime/Runtime.h"

#include <pthread.h>

using namespace mlir::pane::python;
namespace nb = nanobind;

static unsigned long mainThread = 0;

static int raiseInPython(void *pending) {
  // An audit hook or a debugger's function would swallow the exception.
  if (PyThreadState_Get()->tracing)
    return Py_AddPendingCall(raiseInPython, pending);
  std::unique_ptr<nb::python_error> error(
      static_cast<nb::python_error *>(pending));
  error->restore();
  return -1;
}

Interruptible::Interruptible(Caller caller) {
  if (caller == Caller::Xla) {
    // JAX reports a stopped kernel with an error of its own, and loses the
    // step's donated arrays. So one that is merely slow gets time to end.
    grace = std::chrono::seconds(2);
    // The exit waits for XLA's own threads. A daemon thread is left behind, and
    // would abort if it returned into JAX.
    stopsAtExit = !PyGILState_GetThisThreadState();
  }
  paneSetInterruptCheck(
      [](void *self) {
        return static_cast<Interruptible *>(self)->shouldStop();
      },
      this);
}

Interruptible::~Interruptible() {
  paneSetInterruptCheck(nullptr, nullptr);
  if (raised)
    Py_AddPendingCall(raiseInPython, raised.release());
}

void Interruptible::rethrow() {
  std::unique_ptr<nb::python_error> error = std::move(raised);
  throw std::move(*error);
}

bool Interruptible::shouldStop() {
  // Python counts as ended once its `atexit` functions have run. No other
  // thread can use a result after that.
  bool isMain = PyThread_get_thread_ident() == mainThread;
  if (!Py_IsInitialized())
    return stopsAtExit && !isMain;
  if (isMain && !raised) {
    nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) {
      raised = std::make_unique<nb::python_error>();
      deadline = std::chrono::steady_clock::now() + grace;
    }
  }
  return raised && std::chrono::steady_clock::now() >= deadline;
}

void mlir::pane::python::findMainThread() {
  mainThread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(nullptr, nullptr,
                 [] { mainThread = PyThread_get_thread_ident(); });
}
