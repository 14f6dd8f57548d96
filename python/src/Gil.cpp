// Lets other Python threads run during Pane's work, also while Python exits.

#include "Gil.h"

#include <atomic>

#include <cxxabi.h>
#include <pthread.h>
#include <unistd.h>

using namespace mlir::pane::python;

static std::atomic<int> working = 0;

ReleasedGil::ReleasedGil() {
  ++working;
  state = PyEval_SaveThread();
}

ReleasedGil::~ReleasedGil() {
  --working;
  working.notify_all();
  try {
    PyEval_RestoreThread(state);
  } catch (abi::__forced_unwind &) {
    // Python ends the thread here, but its callers would need the GIL to
    // unwind.
    while (true)
      pause();
  }
}

void mlir::pane::python::awaitWorkAtExit() {
  Py_AtExit([] {
    while (int count = working)
      working.wait(count);
  });
  // A child has none of its parent's other threads.
  pthread_atfork(nullptr, nullptr, [] { working = 0; });
}
