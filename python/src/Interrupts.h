// Stops a long call for Ctrl-C, or for the exit of the process.

#ifndef PANE_PYTHON_SRC_INTERRUPTS_H
#define PANE_PYTHON_SRC_INTERRUPTS_H

#include <nanobind/nanobind.h>

#include <chrono>
#include <memory>

namespace mlir::pane::python {

struct Interrupt;

/// While this lasts, the calls of its thread run Python's signal handlers, and
/// stop if one raises. It needs no GIL.
class Interruptible {
public:
  enum class Caller { Python, Xla };

  explicit Interruptible(Caller caller);
  Interruptible(const Interruptible &) = delete;
  /// What a handler raised and nobody has rethrown is raised when Python next
  /// runs, since XLA cannot pass it on.
  ~Interruptible();

  bool hasRaised() const { return raised != nullptr; }
  [[noreturn]] void rethrow();

private:
  bool shouldStop();

  std::chrono::seconds grace{0};
  bool stopsAtExit = true;
  std::chrono::steady_clock::time_point deadline;
  std::unique_ptr<Interrupt> raised;
};

/// Learns which thread handles signals.
void findMainThread();

} // namespace mlir::pane::python

#endif // PANE_PYTHON_SRC_INTERRUPTS_H
