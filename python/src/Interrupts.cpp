// Stops a long call for Ctrl-C, or for the exit of the process.

#include "Interrupts.h"
#include "Runtime/Runtime.h"

#include <algorithm>
#include <optional>

#include <pthread.h>

using namespace mlir::pane::python;
namespace nb = nanobind;
using Clock = std::chrono::steady_clock;

static unsigned long mainThread = 0;

/// This thread's frames, from the innermost.
static nb::list listFrames() {
  nb::list frames;
  if (auto *innermost = reinterpret_cast<PyObject *>(PyEval_GetFrame()))
    for (nb::object frame = nb::borrow(innermost); !frame.is_none();
         frame = frame.attr("f_back"))
      frames.append(frame);
  return frames;
}

/// What a signal handler has just raised.
struct mlir::pane::python::Interrupt {
  nb::python_error error;
  /// The frames that wait for the interrupted call.
  nb::set callers{listFrames()};
  std::optional<Clock::time_point> firstTry;
};

/// An audit hook or a finalizer would swallow the exception, so this waits for
/// a caller's own frame. Such functions are brief; a longer one is the user's.
static int raiseInPython(void *pending) {
  constexpr std::chrono::milliseconds longestWait(100);
  std::unique_ptr<Interrupt> interrupt(static_cast<Interrupt *>(pending));
  auto isCaller = [&](nb::handle frame) {
    return interrupt->callers.contains(frame);
  };
  nb::list frames = listFrames();
  // JAX's own error has ended them all, so nothing is left to interrupt.
  if (std::none_of(frames.begin(), frames.end(), isCaller))
    return 0;
  interrupt->firstTry = interrupt->firstTry.value_or(Clock::now());
  if (!isCaller(frames[0]) && Clock::now() < *interrupt->firstTry + longestWait)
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
      deadline = Clock::now() + grace;
    }
  }
  return raised && Clock::now() >= deadline;
}

void mlir::pane::python::findMainThread() {
  mainThread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(nullptr, nullptr,
                 [] { mainThread = PyThread_get_thread_ident(); });
}
