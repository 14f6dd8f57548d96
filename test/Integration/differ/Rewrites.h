// What a user might do to the text of a stage, before it is compiled further.

#ifndef PANE_TEST_INTEGRATION_DIFFER_REWRITES_H
#define PANE_TEST_INTEGRATION_DIFFER_REWRITES_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::pane {

struct Rewrites {
  /// Runs --pane-import-pipeline.
  bool imports = false;
  /// Runs --canonicalize --cse.
  bool canonicalizes = false;
  /// Gives each `sched.window` a random schedule that verifies.
  std::optional<uint64_t> scheduleSeed;
  /// Tiles are drawn this many times smaller, as powers of two.
  unsigned shrinkage = 0;

  llvm::Expected<std::string> apply(StringRef text) const;
};

} // namespace mlir::pane

#endif // PANE_TEST_INTEGRATION_DIFFER_REWRITES_H
