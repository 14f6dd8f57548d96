// Stops a long call for Ctrl-C, or for the exit of the process.

#include "Interrupts.h"
#include "Runtime/Runtime.h"

#include <atomic>

#include <pthread.h>

using namespace mlir::pane::python;
namespace nb = nanobind;

static std::atomic<bool> hasPythonEnded = false;
static unsigned long mainThread = 0;

Interruptible::Interruptible() {
  paneSetInterruptCheck(
      [](void *self) {
        return static_cast<Interruptible *>(self)->shouldStop();
      },
      this);
}

Interruptible::~Interruptible() {
  paneSetInterruptCheck(nullptr, nullptr);
  if (!raised)
    return;
  auto raise = [](void *pending) {
    std::unique_ptr<nb::python_error> error(
        static_cast<nb::python_error *>(pending));
    error->restore();
    return -1;
  };
  Py_AddPendingCall(raise, raised.release());
}

void Interruptible::rethrow() {
  std::unique_ptr<nb::python_error> error = std::move(raised);
  throw std::move(*error);
}

bool Interruptible::shouldStop() {
  if (hasPythonEnded || raised)
    return true;
  if (PyThread_get_thread_ident() != mainThread)
    return false;
  nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0)
    raised = std::make_unique<nb::python_error>();
  return raised != nullptr;
}

void mlir::pane::python::prepareInterrupts() {
  mainThread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(nullptr, nullptr,
                 [] { mainThread = PyThread_get_thread_ident(); });
  Py_AtExit([] { hasPythonEnded = true; });
}
