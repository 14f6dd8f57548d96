// Gives each kernel of a large program a function of its own.
//
// LLVM's time grows with the square of a function's size, above all where it
// takes OpenMP regions out of one.

#include "Conversion/Kernels/Loops.h"
#include "Conversion/Kernels/Outline.h"
#include "Target/CPU/Pipeline.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;
using namespace mlir::pane;

/// So few are quick to compile together, and save the calls.
static constexpr size_t mostInlineKernels = 16;

static void outline(scf::ParallelOp kernel, const Twine &name,
                    SymbolTable &symbols) {
  SmallVector<Value> operands = getKernelOperands(kernel);
  ImplicitLocOpBuilder b(kernel.getLoc(), kernel.getContext());
  auto function = func::FuncOp::create(
      b, name.str(), b.getFunctionType(ValueRange(operands).getTypes(), {}));
  function.setPrivate();
  symbols.insert(function);
  b.setInsertionPointToStart(function.addEntryBlock());
  func::ReturnOp::create(b);
  copyKernel(kernel, function.front());

  b.setInsertionPoint(kernel);
  func::CallOp::create(b, function, operands);
  kernel.erase();
}

namespace {
struct OutlineKernelsPass
    : PassWrapper<OutlineKernelsPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OutlineKernelsPass)

  StringRef getName() const override { return "OutlineKernels"; }
  StringRef getArgument() const override { return "pane-outline-kernels"; }
  StringRef getDescription() const override {
    return "Gives each CPU kernel of a large program a function of its own";
  }

  void runOnOperation() override {
    SmallVector<scf::ParallelOp> kernels = findKernels(getOperation());
    if (kernels.size() <= mostInlineKernels)
      return;
    SymbolTable symbols(getOperation());
    for (auto [number, kernel] : llvm::enumerate(kernels))
      outline(kernel, "pane_kernel_" + Twine(number), symbols);
  }
};
} // namespace

std::unique_ptr<Pass> pane::createOutlineKernelsPass() {
  return std::make_unique<OutlineKernelsPass>();
}
