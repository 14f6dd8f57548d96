// Converts structured ops to the one kind of linalg.generic in the core form.

#include "Dialect/Pane/Utils/Structured.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::pane;

Sizes pane::getLoopSizes(linalg::LinalgOp op) {
  Sizes loops(SmallVector<int64_t>(op.getNumLoops(), 0));
  // The outputs come last, so their sizes stay.
  for (OpOperand &operand : op->getOpOperands())
    if (isa<RankedTensorType>(operand.get().getType()))
      for (auto [result, size] :
           llvm::zip_equal(op.getMatchingIndexingMap(&operand).getResults(),
                           getSizes(operand.get())))
        if (auto loop = dyn_cast<AffineDimExpr>(result))
          loops[loop.getPosition()] = size;
  return loops;
}

static Values buildFolds(CoreBuilder &b, linalg::LinalgOp op, AffineMap written,
                         int64_t mostUnrolled) {
  Sizes folded = getLoopSizes(op);
  for (AffineExpr result : written.getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(result))
      folded[loop.getPosition()] = 1;
  // As an unsigned number, a `?` is more than is ever unrolled.
  uint64_t steps = 1;
  for (int64_t size : folded.getShape())
    steps = llvm::SaturatingMultiply<uint64_t>(steps, size);
  auto fold = [&](ValueRange position) {
    auto step = [&](ValueRange counters, ValueRange soFar) {
      Values at = counters;
      for (auto [result, coordinate] :
           llvm::zip(written.getResults(), position))
        if (auto loop = dyn_cast<AffineDimExpr>(result))
          at[loop.getPosition()] = coordinate;
      return inlineElement(b, op, at, soFar);
    };
    Values state;
    for (Value output : op.getDpsInits())
      state.push_back(b.read(output, position));
    if (steps > static_cast<uint64_t>(mostUnrolled))
      return buildLoopNest(b, folded, state, step);
    for (int64_t number : llvm::seq<int64_t>(steps))
      state =
          step(buildIndices(b, mlir::delinearize(
                                   number, computeStrides(folded.getShape()))),
               state);
    return state;
  };
  Value output = op.getDpsInits().front();
  if (llvm::all_of(op.getDpsInits(), [](Value init) {
        return getTensorType(init).hasStaticShape();
      }))
    return b.generate(op->getResultTypes(), fold);
  Values results = buildMap(b, getSizes(output), fold);
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    result = castToType(b, result, type);
  return results;
}

/// A 0 in the map stands for a reduced dimension that is kept with size 1.
static bool writesWholeOutputs(linalg::LinalgOp op, AffineMap written) {
  return written.isProjectedPermutation(/*allowZeroInResults=*/true) &&
         llvm::all_of(op.getDpsInits(), [&](Value output) {
           return llvm::equal(written.getResults(),
                              getTensorType(output).getShape(),
                              [](AffineExpr result, int64_t size) {
                                return isa<AffineDimExpr>(result) || size == 1;
                              });
         });
}

LogicalResult pane::lowerStructured(RewriterBase &rewriter, linalg::LinalgOp op,
                                    int64_t mostUnrolled) {
  if (!op->getNumResults() || isCoreGeneric(op))
    return rewriter.notifyMatchFailure(op, "is on buffers, or a map already");
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  ArrayRef<AffineMap> outputs = ArrayRef(maps).take_back(op.getNumDpsInits());
  if (!llvm::all_equal(outputs) || !writesWholeOutputs(op, outputs[0]))
    return rewriter.notifyMatchFailure(op, "writes its outputs in other ways");
  replaceByCoreForm(rewriter, op, [&](CoreBuilder &b) {
    return buildFolds(b, op, outputs[0], mostUnrolled);
  });
  return success();
}
