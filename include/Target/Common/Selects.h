// Keeps LLVM's back ends from taking a choice between floats for an extremum.

#ifndef PANE_TARGET_COMMON_SELECTS_H
#define PANE_TARGET_COMMON_SELECTS_H

#include "llvm/IR/Function.h"

namespace mlir::pane {

/// A back end may turn `x < bound ? x : bound` and its like into a minimum or a
/// maximum, if the bound is a constant. Where `isAtRisk(bound)`, this makes the
/// choice between integers, which it leaves alone. An optimiser would undo it.
void selectAsIntegers(llvm::Function &function,
                      llvm::function_ref<bool(llvm::Constant &)> isAtRisk);

} // namespace mlir::pane

#endif // PANE_TARGET_COMMON_SELECTS_H
