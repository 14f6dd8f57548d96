// Turns the affine reads of a linalg.generic into operands with indexing maps.

#include "Analysis/LinearForm.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Dialect/Pane/Utils/Structured.h"
#include "Utils/Simplify.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pane {
#define GEN_PASS_DEF_INFERINDEXINGMAPS
#include "Dialect/Pane/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// `index` in terms of the loops of `op`, or null.
static AffineExpr toAffine(Value index, linalg::GenericOp op, int depth = 0) {
  // Each reshape adds a level of quotients and remainders.
  constexpr int maxDepth = 8;
  LinearForm form = LinearForm::of(index);
  AffineExpr sum = getAffineConstantExpr(0, op.getContext());
  for (auto [term, factor] : form.terms) {
    Operation *source = term.getDefiningOp();
    AffineExpr part;
    if (auto loop = dyn_cast_if_present<linalg::IndexOp>(source)) {
      if (loop->getParentOfType<linalg::LinalgOp>() == op)
        part = getAffineDimExpr(loop.getDim(), op.getContext());
    } else if (isa_and_present<arith::DivUIOp, arith::RemUIOp>(source) &&
               depth < maxDepth) {
      AffineExpr dividend = toAffine(source->getOperand(0), op, depth + 1);
      int64_t divisor = getConstantIntValue(source->getOperand(1)).value_or(0);
      if (dividend && isNotNegative(dividend) && divisor > 0)
        part = isa<arith::DivUIOp>(source) ? dividend.floorDiv(divisor)
                                           : dividend % divisor;
    }
    if (!part)
      return nullptr;
    sum = sum + part * factor;
  }
  return sum + form.constant;
}

/// The indexing map of `read`, or null. A read in a branch that never runs may
/// be out of bounds, which linalg's verifier would find at a corner.
static AffineMap findMap(tensor::ExtractOp read, linalg::GenericOp op,
                         ArrayRef<int64_t> loops) {
  ArrayRef<int64_t> shape = getShape(read.getTensor());
  SmallVector<AffineExpr> results;
  for (auto [d, index] : llvm::enumerate(read.getIndices())) {
    // Where both have one element, the loop reads better than 0.
    bool isOwn = shape.size() == op.getNumParallelLoops() && shape[d] == 1 &&
                 loops[d] == 1;
    results.push_back(isOwn ? getAffineDimExpr(d, op.getContext())
                            : toAffine(index, op));
    if (!results.back())
      return {};
  }
  auto map = AffineMap::get(loops.size(), 0, results, op.getContext());
  for (auto [result, size] : llvm::zip_equal(results, shape))
    if (auto loop = dyn_cast<AffineDimExpr>(result);
        loop && ShapedType::isStatic(size) && loops[loop.getPosition()] > size)
      return {};
  if (results.empty() || ShapedType::isDynamicShape(loops))
    return map;
  SmallVector<int64_t> first(loops.size(), 0);
  auto last = llvm::map_to_vector(loops, [](int64_t size) { return size - 1; });
  for (ArrayRef<int64_t> corner : {ArrayRef(first), ArrayRef(last)})
    for (auto [position, size] : llvm::zip_equal(map.compose(corner), shape))
      if (position < 0 || (ShapedType::isStatic(size) && position >= size))
        return {};
  return map;
}

/// Linalg takes a loop's size from each dimension that the loop indexes alone.
static Value cropToLoops(ImplicitLocOpBuilder &b, Value tensor, AffineMap map,
                         const Sizes &loops) {
  Sizes whole = getSizes(tensor), sizes = whole;
  for (auto [size, result] : llvm::zip_equal(sizes, map.getResults()))
    if (auto loop = dyn_cast<AffineDimExpr>(result))
      size = loops[loop.getPosition()];
  if (sizes == whole)
    return tensor;
  SmallVector<OpFoldResult> zeros(sizes.size(), b.getIndexAttr(0));
  SmallVector<OpFoldResult> ones(sizes.size(), b.getIndexAttr(1));
  return tensor::ExtractSliceOp::create(b, tensor, zeros,
                                        sizes.getMixed(b.getContext()), ones);
}

static void inferMaps(linalg::GenericOp op) {
  if (!op.hasPureTensorSemantics())
    return;
  Sizes loops = getLoopSizes(op);
  if (llvm::is_contained(loops, 0))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Block *body = op.getBody();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  // A read inside a branch or a loop is left there.
  for (auto read : llvm::to_vector(body->getOps<tensor::ExtractOp>())) {
    AffineMap map = findMap(read, op, loops.getShape());
    if (!map || read.getTensor().getParentBlock() == body)
      continue;
    unsigned number = op.getNumDpsInputs();
    op.getInputsMutable().append(cropToLoops(b, read.getTensor(), map, loops));
    maps.insert(maps.begin() + number, map);
    read.replaceAllUsesWith(
        body->insertArgument(number, read.getType(), read.getLoc()));
    read.erase();
  }
  op.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
}

namespace {
struct InferIndexingMapsPass
    : pane::impl::InferIndexingMapsBase<InferIndexingMapsPass> {
  void runOnOperation() override {
    if (failed(resolveShapes(getOperation())))
      return signalPassFailure();
    getOperation()->walk(inferMaps);
    simplify(getOperation());
  }
};
} // namespace
