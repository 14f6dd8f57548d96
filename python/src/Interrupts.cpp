// Stops a long call for Ctrl-C, or for the exit of the process.

#include "Interrupts.h"
#include "Runtime/Runtime.h"

#include <pthread.h>

using namespace mlir::pane::python;
namespace nb = nanobind;

static unsigned long mainThread = 0;

/// What a signal handler has just raised.
struct mlir::pane::python::Interrupt {
  Interrupt() {
    for (nb::object frame = getFrame(); !frame.is_none();
         frame = frame.attr("f_back"))
      callers.add(frame);
  }

  static nb::object getFrame() {
    auto *frame = reinterpret_cast<PyObject *>(PyEval_GetFrame());
    return frame ? nb::borrow(frame) : nb::none();
  }

  nb::python_error error;
  /// The frames that wait for the interrupted call.
  nb::set callers;
};

static int raiseInPython(void *pending) {
  std::unique_ptr<Interrupt> interrupt(static_cast<Interrupt *>(pending));
  // Another frame may be an audit hook or a finalizer, which would swallow it.
  if (!interrupt->callers.contains(Interrupt::getFrame()))
    return Py_AddPendingCall(raiseInPython, interrupt.release());
  interrupt->error.restore();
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
  nb::gil_scoped_acquire gil;
  std::unique_ptr<Interrupt> interrupt = std::move(raised);
  throw std::move(interrupt->error);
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
      raised = std::make_unique<Interrupt>();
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
