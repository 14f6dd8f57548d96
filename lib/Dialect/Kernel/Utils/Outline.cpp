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

std::string pane::describeKernel(kernel::LaunchOp kernel) {
  // Names, types and attributes are unique in their context, so their addresses
  // stand for them.
  std::string text;
  auto add = [&](auto word) {
    text.append(reinterpret_cast<const char *>(&word), sizeof word);
  };
  DenseMap<Value, size_t> numbers;
  auto define = [&](ValueRange values) {
    add(values.size());
    for (Value value : values) {
      numbers.try_emplace(value, numbers.size());
      add(value.getType());
    }
  };
  define(getKernelOperands(kernel));
  kernel->walk([&](Operation *op, const WalkStage &stage) {
    add(op->getName());
    if (stage.isBeforeAllRegions()) {
      add(op->getAttrDictionary());
      add(op->getNumOperands());
      for (Value operand : op->getOperands()) {
        Attribute constant;
        matchPattern(operand, m_Constant(&constant));
        add(constant);
        add(constant ? 0 : numbers.lookup(operand));
      }
      define(op->getResults());
    }
    if (!stage.isAfterAllRegions())
      define(op->getRegion(stage.getNextRegion()).getArguments());
  });
  return text;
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
