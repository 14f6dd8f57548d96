// A compiled program, in this process or under an emulator.

#ifndef PANE_TEST_DIFFER_CALLEE_H
#define PANE_TEST_DIFFER_CALLEE_H

#include "Runtime/GuardPages.h"
#include "Way.h"

namespace mlir::pane {

using Arrays = std::vector<Array>;

class Callee {
public:
  virtual ~Callee() = default;

  /// `results` are allocated, as the interpreter has them.
  virtual llvm::Error call(Arrays &arguments, Arrays &results,
                           PaneGuardPages guard) const = 0;
  /// For shapes that do not fit. This gives the program no memory for its
  /// results, so it would crash if it wrote any.
  virtual llvm::Error callWithoutResults(Arrays &arguments) const = 0;

  /// For each result, the argument whose buffer it may share.
  std::vector<std::optional<unsigned>> aliases;
};

llvm::Expected<std::unique_ptr<Callee>> compileForHost(const Program &program,
                                                       const Way &way);
/// This needs the `PATH` that test/AArch64 sets.
llvm::Expected<std::unique_ptr<Callee>> compileForQemu(const Program &program,
                                                       const Way &way);

} // namespace mlir::pane

#endif // PANE_TEST_DIFFER_CALLEE_H
