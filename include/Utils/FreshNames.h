// Names for the symbols that a pass adds to a module.

#ifndef PANE_UTILS_FRESHNAMES_H
#define PANE_UTILS_FRESHNAMES_H

#include "mlir/IR/SymbolTable.h"

namespace mlir::pane {

/// Counts on from the last name, where `SymbolTable` would start again at 0.
class FreshNames {
public:
  FreshNames(Operation *module, StringRef stem) : taken(module), stem(stem) {}

  std::string getNext() {
    std::string name;
    do
      name = (stem + "_" + Twine(count++)).str();
    while (taken.lookup(name));
    return name;
  }

private:
  SymbolTable taken;
  StringRef stem;
  size_t count = 0;
};

} // namespace mlir::pane

#endif // PANE_UTILS_FRESHNAMES_H
