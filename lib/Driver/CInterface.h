// How a program compiled ahead of time describes itself to its callers.

#ifndef PANE_DRIVER_CINTERFACE_H
#define PANE_DRIVER_CINTERFACE_H

#include "Driver/Program.h"

namespace mlir::pane {

struct CInterface {
  llvm::StringRef symbol;
  llvm::StringRef target;
  llvm::StringRef chip;
  bool onDevice;
  const Signature &signature;
  /// For each result, the argument whose buffer it may share.
  llvm::ArrayRef<std::optional<unsigned>> aliases;

  std::string formatHeader() const;
  std::string formatJson() const;
};

/// Fails unless C and C++ programs can define a function called `symbol`.
llvm::Error checkSymbol(llvm::StringRef symbol);

} // namespace mlir::pane

#endif // PANE_DRIVER_CINTERFACE_H
