// Shape rules of gather and scatter.

#include "Rules.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane::stablehlo;

static IndexMapping readMapping(GatherNumbersAttr numbers) {
  return {
      numbers.getOffsetDims(),          numbers.getCollapsedSliceDims(),
      numbers.getOperandBatchingDims(), numbers.getStartIndicesBatchingDims(),
      numbers.getStartIndexMap(),       numbers.getIndexVectorDim()};
}

IndexMapping GatherOp::getMapping() {
  return readMapping(getDimensionNumbers());
}

IndexMapping DynamicGatherOp::getMapping() {
  return readMapping(getDimensionNumbers());
}

IndexMapping ScatterOp::getMapping() {
  ScatterNumbersAttr numbers = getScatterDimensionNumbers();
  return {numbers.getUpdateWindowDims(),
          numbers.getInsertedWindowDims(),
          numbers.getInputBatchingDims(),
          numbers.getScatterIndicesBatchingDims(),
          numbers.getScatterDimsToOperandDims(),
          numbers.getIndexVectorDim()};
}

static SmallVector<int64_t> join(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  return llvm::to_vector(llvm::concat<const int64_t>(a, b));
}

SmallVector<int64_t> IndexMapping::getSpannedDims(int64_t operandRank) const {
  return getOtherDims(operandRank, join(collapsedDims, operandBatchDims));
}

SmallVector<int64_t> IndexMapping::getListDims(int64_t indicesRank) const {
  return getOtherDims(indicesRank, indexVectorDim);
}

static LogicalResult verifyBatches(Operation *op, const IndexMapping &mapping,
                                   RankedTensorType operand,
                                   RankedTensorType indices) {
  if (failed(verifyDims(op, "the indices' batching", mapping.indicesBatchDims,
                        indices.getRank())))
    return failure();
  if (mapping.operandBatchDims.size() != mapping.indicesBatchDims.size())
    return op->emitOpError()
           << "has " << mapping.operandBatchDims.size()
           << " batching dimensions in the operand, but "
           << mapping.indicesBatchDims.size() << " in the indices";
  if (llvm::is_contained(mapping.indicesBatchDims, mapping.indexVectorDim))
    return op->emitOpError() << "index_vector_dim " << mapping.indexVectorDim
                             << " is also a batching dimension";
  for (auto [inOperand, inIndices] :
       llvm::zip(mapping.operandBatchDims, mapping.indicesBatchDims))
    if (failed(verifyCompatibleDims(
            {operand.getDimSize(inOperand), indices.getDimSize(inIndices)})))
      return op->emitOpError() << "batching dimension " << inOperand << " of "
                               << operand << " differs in size from dimension "
                               << inIndices << " of " << indices;
  return success();
}

/// The shape of the tensor of windows, where `size` gives a window's own
/// sizes.
static FailureOr<SmallVector<int64_t>> inferWindows(
    Operation *op, const IndexMapping &mapping, RankedTensorType operand,
    RankedTensorType indices,
    function_ref<int64_t(int64_t windowDim, int64_t operandDim)> size) {
  int64_t vectorDim = mapping.indexVectorDim;
  if (vectorDim < 0 || vectorDim > indices.getRank())
    return op->emitOpError() << "index_vector_dim " << vectorDim
                             << " is not within 0 to " << indices.getRank();
  int64_t components =
      vectorDim < indices.getRank() ? indices.getDimSize(vectorDim) : 1;
  if (failed(
          verifyCompatibleDims({std::ssize(mapping.indexedDims), components})))
    return op->emitOpError()
           << "maps " << mapping.indexedDims.size()
           << " index components, but the indices have " << components;
  if (failed(verifyDims(op, "the index map, with the batching,",
                        join(mapping.indexedDims, mapping.operandBatchDims),
                        operand.getRank())) ||
      failed(verifyDims(op, "the collapsing, with the batching,",
                        join(mapping.collapsedDims, mapping.operandBatchDims),
                        operand.getRank())) ||
      failed(verifyBatches(op, mapping, operand, indices)))
    return failure();

  SmallVector<int64_t> spanned = mapping.getSpannedDims(operand.getRank());
  SmallVector<int64_t> listed = mapping.getListDims(indices.getRank());
  int64_t rank = spanned.size() + listed.size();
  if (mapping.windowDims.size() != spanned.size())
    return op->emitOpError()
           << "has " << mapping.windowDims.size()
           << " window dimensions, but a window spans " << spanned.size();
  if (failed(verifyDims(op, "the window", mapping.windowDims, rank)))
    return failure();
  if (!llvm::is_sorted(mapping.windowDims))
    return op->emitOpError()
           << "window dimensions [" << mapping.windowDims << "] are not sorted";

  SmallVector<int64_t> shape(rank);
  for (auto [d, operandDim] : llvm::zip(mapping.windowDims, spanned))
    shape[d] = size(d, operandDim);
  for (auto [d, indicesDim] :
       llvm::zip(getOtherDims(rank, mapping.windowDims), listed))
    shape[d] = indices.getDimSize(indicesDim);
  return shape;
}

template <typename Op>
static LogicalResult inferGather(Op op, ArrayRef<int64_t> sizes,
                                 SmallVectorImpl<Type> &types) {
  RankedTensorType input = op.getInput().getType();
  IndexMapping mapping = op.getMapping();
  if (failed(verifyFits(op, "slice", sizes, input)))
    return failure();
  auto shape = inferWindows(op, mapping, input, op.getIndices().getType(),
                            [&](int64_t, int64_t d) { return sizes[d]; });
  if (failed(shape))
    return failure();
  for (int64_t d : join(mapping.collapsedDims, mapping.operandBatchDims))
    if (sizes[d] > 1)
      return op.emitOpError() << "cannot collapse dimension " << d
                              << ", whose slice size is " << sizes[d];
  types.push_back(input.clone(*shape));
  return success();
}

LogicalResult GatherOp::inferTypes(SmallVectorImpl<Type> &types) {
  if (failed(verifySliceSizes(*this, getSliceSizes())))
    return failure();
  return inferGather(*this, getSliceSizes(), types);
}

LogicalResult DynamicGatherOp::inferTypes(SmallVectorImpl<Type> &types) {
  auto sizes =
      readKnownSizes(*this, getSliceSizes(), typeOf(getInput()).getRank());
  return failed(sizes) ? failure() : inferGather(*this, *sizes, types);
}

LogicalResult ScatterOp::inferTypes(SmallVectorImpl<Type> &types) {
  if (!getNumResults() || getNumOperands() != 2 * getNumResults() + 1)
    return emitOpError() << "needs indices, and an input and an update for "
                         << "each of its " << getNumResults()
                         << " results, but has " << getNumOperands()
                         << " operands";
  RankedTensorType input = typeOf(getInputs().front());
  RankedTensorType update = typeOf(getUpdates().front());
  RankedTensorType indices = typeOf(getIndices());
  if (!isa<IntegerType>(indices.getElementType()))
    return emitOpError() << "indices " << indices << " are not integers";
  // A window as large as the update's, where the operand has room for it.
  auto shape = inferWindows(
      *this, getMapping(), input, indices, [&](int64_t d, int64_t operandDim) {
        int64_t room = input.getDimSize(operandDim);
        return d < update.getRank() ? std::min(update.getDimSize(d), room)
                                    : room;
      });
  if (failed(shape))
    return failure();
  for (auto [i, tensor, updates] : llvm::enumerate(getInputs(), getUpdates()))
    if (failed(verifyType(*this, "update " + Twine(i), updates,
                          typeOf(tensor).clone(*shape))))
      return failure();
  return inferCombined(*this, getBody(), getInputs(), input.getShape(), types);
}
