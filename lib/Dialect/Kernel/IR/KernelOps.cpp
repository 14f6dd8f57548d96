// Verifiers and folds.

#include "Dialect/Kernel/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::pane::kernel;

static LogicalResult verifyBox(ParallelOp op) {
  constexpr uint64_t mostPoints = uint64_t{1} << 56;
  ArrayRef<int64_t> extents = op.getStaticExtents(), limits = op.getLimits();
  if (extents.empty() || limits.size() != extents.size() ||
      op.getIndices().size() != extents.size() ||
      llvm::count_if(extents, ShapedType::isDynamic) !=
          std::ssize(op.getDynamicExtents()))
    return op.emitOpError("needs an index, an extent and a limit for each of "
                          "one or more dimensions");
  uint64_t points = 1;
  for (auto [d, extent, limit] : llvm::enumerate(extents, limits)) {
    if (!op.getIndices()[d].getType().isIndex())
      return op.emitOpError() << "index " << d << " must have the type index";
    if (ShapedType::isStatic(extent) && limit != extent)
      return op.emitOpError() << "has the limit " << limit << " in dimension "
                              << d << ", whose extent is " << extent;
    if (ShapedType::isDynamic(limit))
      continue;
    if (limit < 1)
      return op.emitOpError() << "extent " << limit << " in dimension " << d
                              << " is not positive";
    points = llvm::SaturatingMultiply<uint64_t>(points, limit);
  }
  if (points > mostPoints)
    return op.emitOpError("has more points than the limit of 2^56");
  return success();
}

static LogicalResult verifyYield(Operation *op, Region &region, StringRef name,
                                 TypeRange arguments, TypeRange results) {
  if (region.getArgumentTypes() != arguments)
    return op->emitOpError() << name << " takes (" << region.getArgumentTypes()
                             << "), but must take (" << arguments << ")";
  TypeRange yielded = region.front().back().getOperandTypes();
  if (yielded != results)
    return op->emitOpError() << name << " yields (" << yielded
                             << "), but must yield (" << results << ")";
  return success();
}

/// A run-time extent that is a constant -> a static one.
template <typename Op>
static LogicalResult foldExtents(Op op, ArrayRef<Attribute> constants) {
  SmallVector<int64_t> extents(op.getStaticExtents()), limits(op.getLimits());
  SmallVector<Value> kept;
  size_t next = 0;
  for (auto [extent, limit] : llvm::zip_equal(extents, limits)) {
    if (ShapedType::isStatic(extent))
      continue;
    auto constant = dyn_cast_or_null<IntegerAttr>(constants[next]);
    // Without a limit, it might make more points than are allowed.
    if (constant && constant.getInt() >= 1 && constant.getInt() <= limit)
      extent = limit = constant.getInt();
    else
      kept.push_back(op.getDynamicExtents()[next]);
    ++next;
  }
  if (kept.size() == constants.size())
    return failure();
  op.getDynamicExtentsMutable().assign(kept);
  op.setStaticExtents(extents);
  op.setLimits(limits);
  return success();
}

/// Whether any thread of a CPU or a GPU can run `op`, apart from its regions.
static bool isKernelCode(Operation *op) {
  if (isa<ScratchOp, StageOp, FoldOp, scf::IfOp, scf::ForOp, scf::WhileOp,
          memref::LoadOp, memref::StoreOp, memref::PrefetchOp, vector::LoadOp,
          vector::MaskedLoadOp, vector::MaskedStoreOp, vector::StoreOp>(op))
    return true;
  return op->getNumRegions() == 0 && op->getNumSuccessors() == 0 &&
         isMemoryEffectFree(op);
}

LogicalResult LaunchOp::verify() { return verifyBox(*this); }

LogicalResult LaunchOp::verifyRegions() {
  WalkResult walk = getBody()->walk([](Operation *op) -> WalkResult {
    if (isKernelCode(op))
      return success();
    return op->emitOpError("cannot run in a kernel, which holds only "
                           "arithmetic, loads, stores, branches and loops");
  });
  if (walk.wasInterrupted())
    return failure();
  size_t folds = llvm::range_size(getOps<FoldOp>());
  if (folds > (getTiled() ? 0 : 1))
    return emitOpError("may hold one fold, or none if it is tiled");
  return verifyYield(*this, getRegion(), "body", getBody()->getArgumentTypes(),
                     {});
}

LogicalResult LaunchOp::fold(FoldAdaptor adaptor,
                             SmallVectorImpl<OpFoldResult> &) {
  return foldExtents(*this, adaptor.getDynamicExtents());
}

LogicalResult StageOp::verify() {
  auto launch = dyn_cast_or_null<LaunchOp>(
      (*this)->getParentOfType<ParallelOp>().getOperation());
  if (!launch || !launch.getTiled())
    return emitOpError("must be in a tiled launch, and in no other stage");
  if (ShapedType::isDynamicShape(getLimits()))
    return emitOpError("needs a `max` for each extent that is a value");
  return verifyBox(*this);
}

LogicalResult StageOp::verifyRegions() {
  return verifyYield(*this, getRegion(), "body", getBody()->getArgumentTypes(),
                     {});
}

LogicalResult StageOp::fold(FoldAdaptor adaptor,
                            SmallVectorImpl<OpFoldResult> &) {
  return foldExtents(*this, adaptor.getDynamicExtents());
}

LogicalResult ScratchOp::verify() {
  if (!(*this)->getParentOfType<LaunchOp>().getTiled())
    return emitOpError("must be in a tiled launch");
  return success();
}

LogicalResult FoldOp::verifyRegions() {
  if (getInits().empty())
    return emitOpError("needs at least one init");
  TypeRange state = getResultTypes();
  Type position = getLength().getType();
  SmallVector<Type> pair(state), written = {position};
  llvm::append_range(pair, state);
  llvm::append_range(written, state);
  if (failed(verifyYield(*this, getRead(), "read", position, state)) ||
      failed(verifyYield(*this, getCombine(), "combine", pair, state)) ||
      (!getWrite().empty() &&
       failed(verifyYield(*this, getWrite(), "write", written, {}))))
    return failure();
  // Lanes repeat these two, also for positions that have no use.
  for (Region *region : {&getRead(), &getCombine()})
    if (region
            ->walk([](Operation *op) {
              return WalkResult(
                  failure(isa<memref::StoreOp, vector::StoreOp>(op)));
            })
            .wasInterrupted())
      return emitOpError("may store only in its write region");
  return success();
}
