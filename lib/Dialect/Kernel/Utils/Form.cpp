// What the passes on kernels need, beyond what the ops verify.

#include "Dialect/Kernel/Utils/Form.h"
#include "Dialect/Kernel/IR/KernelOps.h"
#include "Utils/Types.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::pane;

static bool isFlat(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer)
    return !isa<UnrankedMemRefType>(type);
  Type element = buffer.getElementType();
  return buffer.getRank() == 1 && buffer.getLayout().isIdentity() &&
         (isElementType(element) || element.isIndex());
}

static LogicalResult requireFlat(Operation *op) {
  SmallVector<Type> types(op->getResultTypes());
  for (Region &region : op->getRegions()) {
    if (!region.empty() && !region.hasOneBlock())
      return emitError(op->getLoc(),
                       "the kernel form has no regions of several "
                       "blocks; use scf ops for control flow");
    llvm::append_range(types, region.getArgumentTypes());
  }
  if (const Type *type = llvm::find_if_not(types, isFlat); type != types.end())
    return emitError(op->getLoc()) << "a buffer of the kernel form has one "
                                      "dimension and plain elements, unlike "
                                   << *type;
  if (isa<memref::DimOp>(op))
    return op->emitOpError("is not part of the kernel form, where a function's "
                           "last arguments give the bytes of its buffers");
  return success();
}

LogicalResult pane::requireFlatBuffers(Operation *root) {
  WalkResult walk = root->walk<WalkOrder::PreOrder>([](Operation *op) {
    return isa<gpu::GPUModuleOp>(op) ? WalkResult::skip()
                                     : WalkResult(requireFlat(op));
  });
  return failure(walk.wasInterrupted());
}

static LogicalResult requireScalar(Operation *op) {
  bool mayNameBuffer =
      isa<memref::LoadOp, memref::StoreOp, kernel::ScratchOp>(op);
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Type type : types) {
    bool isScalar = isa<kernel::FoldOp>(op) && !type.isIndex()
                        ? type.isIntOrFloat() && isElementType(type)
                        : type.isSignlessIntOrIndexOrFloat();
    if (!isScalar && !(mayNameBuffer && isa<MemRefType>(type)))
      return op->emitOpError()
             << "cannot have a " << type << " in lanes; run "
             << "--pane-bufferize and --pane-legalize-scalars";
  }
  return success();
}

LogicalResult pane::requireLegalScalars(Operation *root) {
  WalkResult walk = root->walk<WalkOrder::PreOrder>([](Operation *op) {
    auto loop = dyn_cast<kernel::ParallelOp>(op);
    if (loop && loop.getLanes())
      return WalkResult::skip();
    return WalkResult(op->getParentOfType<kernel::LaunchOp>()
                          ? requireScalar(op)
                          : success());
  });
  return walk.wasInterrupted() ? failure() : requireFlatBuffers(root);
}
