// Copies a kernel into a function of its own, for a GPU or a CPU.

#include "Dialect/Kernel/Utils/Outline.h"
#include "Utils/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

SmallVector<Value> pane::getKernelOperands(kernel::LaunchOp kernel) {
  return llvm::filter_to_vector(getInputs(kernel), [](Value input) {
    return !matchPattern(input, m_Constant());
  });
}

void pane::copyKernel(kernel::LaunchOp kernel, Block &body) {
  auto b = OpBuilder::atBlockBegin(&body);
  IRMapping mapping;
  mapping.map(getKernelOperands(kernel), body.getArguments());
  for (Value input : getInputs(kernel))
    if (!mapping.contains(input))
      b.clone(*input.getDefiningOp(), mapping);
  b.clone(*kernel, mapping);
}
