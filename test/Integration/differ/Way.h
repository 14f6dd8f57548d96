// One way to compile and call a program.

#ifndef PANE_TEST_DIFFER_WAY_H
#define PANE_TEST_DIFFER_WAY_H

#include "Driver/Emit.h"
#include "Rewrites.h"

namespace mlir::pane {

struct Way {
  /// Reads the form "cpu,chip=x86-64,guard".
  static llvm::Expected<Way> parse(llvm::StringRef text);

  CompileOptions options;
  /// The stage whose text is written and read again, with `rewrites` between.
  std::optional<Stage> stage;
  Rewrites rewrites;
  bool donates = false, takesScalarsByValue = false;
  int threads = 1;
  uint64_t threadOrder = 1;
  /// The chip that qemu emulates. If empty, the code runs here.
  std::string emulatedChip;
};

} // namespace mlir::pane

#endif // PANE_TEST_DIFFER_WAY_H
