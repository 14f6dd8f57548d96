// Short ways to build kernels.

#include "Dialect/Kernel/IR/Builders.h"
#include "Utils/Types.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::kernel;

Extent::Extent(Value size, int64_t limit) : size(size), limit(limit) {
  std::optional<int64_t> known = getConstantIntValue(size);
  if (known && *known >= 1 && *known <= limit)
    *this = Extent(*known);
}

Extent Extent::inGroups(Value groups, int64_t count) const {
  return {groups, hasLimit() ? llvm::divideCeilSigned(limit, count) : limit};
}

Sizes kernel::getBounds(ImplicitLocOpBuilder &b, ParallelOp op) {
  Sizes bounds;
  for (Extent extent : getExtents(op))
    bounds.push_back(extent.hasLimit() ? Size(extent.limit)
                                       : Size(extent.build(b).max(0)));
  return bounds;
}

SmallVector<Extent> kernel::getExtents(ParallelOp op) {
  SmallVector<Extent> extents;
  auto next = op.getDynamicExtents().begin();
  for (auto [size, limit] : llvm::zip(op.getStaticExtents(), op.getLimits()))
    extents.push_back(ShapedType::isStatic(size) ? Extent(size)
                                                 : Extent(*next++, limit));
  return extents;
}

Value kernel::buildIsInside(ImplicitLocOpBuilder &b, ParallelOp op,
                            ValueRange indices) {
  Values conditions;
  for (auto [index, extent] : llvm::zip(indices, getExtents(op)))
    if (extent.size && extent.hasLimit())
      conditions.push_back(Index(b, index).isBelow(extent.size));
  return buildAll(b, conditions);
}

template <typename Op>
static Op buildBox(ImplicitLocOpBuilder &b, ArrayRef<Extent> extents,
                   BodyBuilder body) {
  if (extents.empty())
    return buildBox<Op>(b, Extent(1), [&](ValueRange) { body({}); });
  Values dynamic;
  SmallVector<int64_t> sizes, limits;
  for (const Extent &extent : extents) {
    if (extent.size)
      dynamic.push_back(extent.size);
    sizes.push_back(extent.size ? ShapedType::kDynamic : extent.limit);
    limits.push_back(extent.limit);
  }
  auto op = Op::create(b, dynamic, sizes, limits, /*repeatable=*/false,
                       /*lanes=*/IntegerAttr());
  OpBuilder::InsertionGuard guard(b);
  Block *block = b.createBlock(&op.getRegion());
  for (size_t d = 0; d < extents.size(); ++d)
    block->addArgument(b.getIndexType(), b.getLoc());
  b.setInsertionPoint(YieldOp::create(b));
  body(block->getArguments());
  return op;
}

LaunchOp kernel::buildLaunch(ImplicitLocOpBuilder &b, const Sizes &shape,
                             BodyBuilder body) {
  return buildBox<LaunchOp>(b, SmallVector<Extent>(ArrayRef<Size>(shape)),
                            body);
}

StageOp kernel::buildStage(ImplicitLocOpBuilder &b, ArrayRef<Extent> extents,
                           BodyBuilder body) {
  return buildBox<StageOp>(b, extents, body);
}

ParallelOp kernel::buildLike(ImplicitLocOpBuilder &b, ParallelOp model,
                             ArrayRef<Extent> extents, BodyBuilder body) {
  ParallelOp op = isa<StageOp>(model)
                      ? ParallelOp(buildStage(b, extents, body))
                      : ParallelOp(buildBox<LaunchOp>(b, extents, body));
  op.setRepeatable(model.getRepeatable());
  op.setLanes(model.getLanes());
  return op;
}

Size kernel::buildSize(ImplicitLocOpBuilder &b, Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  if (type.hasStaticShape())
    return type.getNumElements();
  if (isa_and_present<memref::AllocOp, memref::ViewOp>(buffer.getDefiningOp()))
    return buffer.getDefiningOp()->getOperands().back();
  auto argument = dyn_cast<BlockArgument>(buffer);
  auto function = dyn_cast_if_present<FunctionOpInterface>(
      argument ? argument.getOwner()->getParentOp() : nullptr);
  if (function && argument.getArgNumber() < function.getNumArguments()) {
    // A GPU's function has its shared memory behind those.
    auto all = function.getArguments().take_front(function.getNumArguments());
    auto later = llvm::count_if(
        all.drop_front(argument.getArgNumber()), [](Value other) {
          auto type = dyn_cast<MemRefType>(other.getType());
          return type && !type.hasStaticShape();
        });
    if (Value bytes = all[all.size() - later]; bytes.getType().isIndex())
      return Value(Index(b, bytes) / getElementBytes(type.getElementType()));
  }
  return memref::DimOp::create(b, buffer, 0).getResult();
}

Value kernel::buildAlloc(ImplicitLocOpBuilder &b, Size elements, Type type) {
  return memref::AllocOp::create(b, MemRefType::get(elements.getNumber(), type),
                                 Sizes(elements).getValues());
}

void kernel::buildCopy(ImplicitLocOpBuilder &b, Value source, Value target) {
  Size size = buildSize(b, source);
  if (size == 0)
    return;
  buildLaunch(b, Sizes(size), [&](ValueRange at) {
    memref::StoreOp::create(b, memref::LoadOp::create(b, source, at), target,
                            at);
  }).setRepeatable(true);
}
