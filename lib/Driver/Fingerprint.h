// Texts that change whenever a file or Pane's build does.

#ifndef PANE_LIB_DRIVER_FINGERPRINT_H
#define PANE_LIB_DRIVER_FINGERPRINT_H

#include "llvm/ADT/StringRef.h"

namespace mlir::pane {

/// Goes by the file's path, size and time, and does not read it.
std::string fingerprintFile(llvm::StringRef path);

/// Covers the compiler, the runtime, MLIR and LLVM, as this process loaded
/// them.
llvm::StringRef fingerprintBuild();

} // namespace mlir::pane

#endif // PANE_LIB_DRIVER_FINGERPRINT_H
