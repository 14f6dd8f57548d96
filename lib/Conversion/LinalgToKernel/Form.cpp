// What bufferization takes.

#include "Form.h"
#include "Analysis/Aliasing.h"
#include "Dialect/Kernel/IR/KernelOps.h"
#include "Dialect/Pane/Transforms/Maps.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::pane;

static bool canBufferize(Operation *op) {
  if (auto update = dyn_cast<tensor::InsertSliceOp>(op))
    return update.hasUnitStride() &&
           update.getStaticSizes() == getShape(update.getSource());
  if (isa<tensor::DimOp>(op))
    return findExtentOps(op->getResults()).has_value();
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return isa<DenseElementsAttr>(constant.getValue());
  // Only the kernels of windows make these, from flat buffers of their own.
  if (auto tensor = dyn_cast<bufferization::ToTensorOp>(op))
    return tensor.getBuffer().getDefiningOp<memref::AllocOp>() &&
           getShape(tensor.getBuffer()).size() == 1;
  return isView(op) || isCoreGeneric(op) ||
         isa<tensor::EmptyOp, tensor::FromElementsOp, tensor::InsertOp,
             scf::IfOp, scf::ForOp, scf::WhileOp, scf::YieldOp,
             scf::ConditionOp, func::ReturnOp>(op);
}

LogicalResult pane::requireMaps(ModuleOp module) {
  WalkResult walk =
      module.walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
        if (isa<func::FuncOp>(op) && op->getParentOp() == module)
          return success();
        bool hasTensors = llvm::any_of(op->getOperands(), isTensor) ||
                          llvm::any_of(op->getResults(), isTensor);
        bool isHostOnly =
            !isMemoryEffectFree(op) && op->getParentOfType<linalg::GenericOp>();
        if (isHostOnly || (hasTensors && !isa<tensor::ExtractOp>(op) &&
                           !(isInHostCode(op) && canBufferize(op))))
          return op->emitOpError(
              "is not in the core form; run --pane-linalg-pipeline");
        return success();
      });
  return failure(walk.wasInterrupted());
}
