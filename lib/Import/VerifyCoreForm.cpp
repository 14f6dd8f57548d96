// Rejects what the conversions could not bring into the core form.

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Import/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::pane;

static bool makesTensor(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

static bool isCoreOp(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  if (dialect == "arith" || dialect == "math" || dialect == "complex")
    return !makesTensor(op) || isa<arith::ConstantOp>(op);
  return dialect == "pane" || isStorageCast(op) || isCoreGeneric(op) ||
         isa<ModuleOp, func::FuncOp, func::ReturnOp, cf::AssertOp,
             linalg::IndexOp, linalg::YieldOp, sched::ScatterOp, sched::YieldOp,
             scf::ConditionOp, scf::ForOp, scf::IfOp, scf::WhileOp,
             scf::YieldOp, tensor::CastOp, tensor::CollapseShapeOp,
             tensor::DimOp, tensor::EmptyOp, tensor::ExpandShapeOp,
             tensor::ExtractOp, tensor::FromElementsOp, tensor::InsertOp>(op);
}

/// The op whose region holds `op` and must be scalar code, or null.
static Operation *findScalarScope(Operation *op) {
  do
    op = op->getParentOp();
  while (op && !isa<linalg::GenericOp, ReduceWindowOp, sched::ScatterOp>(op));
  return op;
}

/// Says which forms are converted, of an op that is supported at all.
static StringRef explainLeftover(Operation *op) {
  if (isa<tensor::ExtractSliceOp, tensor::InsertSliceOp>(op))
    return "needs constant, positive strides and sizes that fit";
  if (isa<linalg::LinalgOp>(op))
    return "must write all its tensors through one projected permutation";
  if (isa<quant::QuantizeCastOp, quant::DequantizeCastOp>(op))
    return "needs a tensor, which may have rank 0";
  return "is not in the core form";
}

static LogicalResult verifyCoreForm(ModuleOp module) {
  SmallVector<Operation *> found;
  Operation *misplaced = nullptr;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!misplaced && (makesTensor(op) || isa<cf::AssertOp>(op)) &&
        findScalarScope(op))
      misplaced = op;
    if (isCoreOp(op))
      return WalkResult::advance();
    found.push_back(op);
    return WalkResult::skip();
  });
  if (!found.empty()) {
    InFlightDiagnostic error = emitError(found.front()->getLoc());
    for (Operation *op : found)
      (op == found.front() ? *error.getUnderlyingDiagnostic()
                           : error.attachNote(op->getLoc()))
          << "'" << op->getName() << "' " << explainLeftover(op);
    return error;
  }
  if (misplaced) {
    InFlightDiagnostic error =
        emitError(misplaced->getLoc())
        << "a region that runs for each element may only compute on scalars "
           "and rank-0 tensors, and holds no checks";
    error.attachNote(findScalarScope(misplaced)->getLoc())
        << "the region belongs to this op";
    return error;
  }
  return requireSupportedTypes(module);
}

namespace mlir::pane {
#define GEN_PASS_DEF_VERIFYCOREFORM
#include "Import/Passes.h.inc"

namespace {
struct VerifyCoreForm : impl::VerifyCoreFormBase<VerifyCoreForm> {
  void runOnOperation() override {
    if (failed(verifyCoreForm(getOperation())))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
} // namespace mlir::pane
