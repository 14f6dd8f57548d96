// Programs that pane-compile wrote at a later form, and that go on from there.

#ifndef PANE_LIB_DRIVER_RESUME_H
#define PANE_LIB_DRIVER_RESUME_H

#include "Target/Common/Pipelines.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::pane {

/// Where the compilation of a module goes on, and for which chip.
struct Resumption {
  Form form;
  /// Empty if the module names none.
  std::string chip;
  /// Nothing if it has no target.
  std::optional<bool> isForGpu;

  /// The chip to compile for, given the one that was asked for, if any.
  llvm::Expected<std::string> chooseChip(Vendor vendor, StringRef asked) const;
};

/// Nothing for a program that holds no decision of the compiler.
std::optional<Resumption> findResumption(func::FuncOp entry);

/// The type on tensors of a function in the kernel form, if its buffers fit it.
FailureOr<FunctionType> readKernelSignature(func::FuncOp entry);

} // namespace mlir::pane

#endif // PANE_LIB_DRIVER_RESUME_H
