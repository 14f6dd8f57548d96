// Lets other Python threads run during Pane's work, also while Python exits.

#ifndef PANE_PYTHON_SRC_GIL_H
#define PANE_PYTHON_SRC_GIL_H

#include <Python.h>

namespace mlir::pane::python {

/// nanobind's own guard aborts in a daemon thread that outlives the
/// interpreter.
class ReleasedGil {
public:
  ReleasedGil();
  ReleasedGil(const ReleasedGil &) = delete;
  ~ReleasedGil();

private:
  PyThreadState *state;
};

template <typename Work> auto withoutGil(Work work) {
  ReleasedGil released;
  return work();
}

/// Makes the process finish such work before it destroys LLVM's globals.
void awaitWorkAtExit();

} // namespace mlir::pane::python

#endif // PANE_PYTHON_SRC_GIL_H
