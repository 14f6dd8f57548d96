// Converts gather to a linalg.generic and scatter to a scatter loop.

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/StableHLO/Ops.h"
#include "Patterns.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pane::stablehlo {

/// The operand's position for `position` in the tensor of windows.
/// `fit(start, dim)` may move the start that the indices give.
static Values locate(CoreBuilder &b, const IndexMapping &mapping,
                     int64_t operandRank, Value indices, ValueRange position,
                     function_ref<Value(Value start, int64_t dim)> fit) {
  int64_t indicesRank = getTensorType(indices).getRank();
  Values inIndices(indicesRank);
  for (auto [d, indicesDim] :
       llvm::zip(getOtherDims(position.size(), mapping.windowDims),
                 mapping.getListDims(indicesRank)))
    inIndices[indicesDim] = position[d];

  Values at(operandRank, Index(b, 0));
  for (auto [d, indicesDim] :
       llvm::zip(mapping.operandBatchDims, mapping.indicesBatchDims))
    at[d] = inIndices[indicesDim];
  for (auto [component, d] : llvm::enumerate(mapping.indexedDims)) {
    if (mapping.indexVectorDim < indicesRank)
      inIndices[mapping.indexVectorDim] = Index(b, component);
    Value start = b.read(indices, inIndices);
    Type index = b.getIndexType();
    at[d] = fit(isUnsigned(indices.getType())
                    ? b.make<arith::IndexCastUIOp>(index, start)
                    : b.make<arith::IndexCastOp>(index, start),
                d);
  }
  for (auto [d, operandDim] :
       llvm::zip(mapping.windowDims, mapping.getSpannedDims(operandRank)))
    at[operandDim] = b.make<arith::AddIOp>(at[operandDim], position[d]);
  return at;
}

/// The sizes of the tensor of windows, each of which has `window` in the
/// operand's dimensions. This checks the indices, and that a window fits.
static Sizes getWindowsSizes(CoreBuilder &b, const IndexMapping &mapping,
                             const Sizes &operand, Value indices,
                             const Sizes &window) {
  Sizes lists = getSizes(indices), sizes;
  if (mapping.indexVectorDim < std::ssize(lists))
    b.requireEqual(lists[mapping.indexVectorDim],
                   std::ssize(mapping.indexedDims),
                   "an index needs one component for each indexed dimension");
  for (auto [d, indicesDim] :
       llvm::zip(mapping.operandBatchDims, mapping.indicesBatchDims))
    b.requireEqual(operand[d], lists[indicesDim],
                   "the operand and the indices differ in batching dimension " +
                       Twine(d));
  for (int64_t d : mapping.getListDims(lists.size()))
    sizes.push_back(lists[d]);
  for (auto [at, d] :
       llvm::zip(mapping.windowDims, mapping.getSpannedDims(operand.size()))) {
    b.requireAtMost(window[d], operand[d],
                    "a window exceeds the operand in dimension " + Twine(d));
    sizes.insert(sizes.begin() + at, window[d]);
  }
  return sizes;
}

template <typename Op>
static Value buildGather(CoreBuilder &b, Op op, Sizes window) {
  Sizes input = getSizes(op.getInput());
  IndexMapping mapping = op.getMapping();
  SizedType type(getWindowsSizes(b, mapping, input, op.getIndices(), window),
                 op.getType().getElementType());
  if (llvm::is_contained(input, Size(0)))
    return b.fill(type, b.zero(getStorageType(type.element)));
  for (int64_t d : mapping.collapsedDims)
    b.requireAtMost(window[d] = 1, input[d],
                    "the operand has no element in dimension " + Twine(d));
  auto clamp = [&](Value start, int64_t d) {
    if (!isUnsigned(op.getIndices().getType()))
      start = Index(b, start).max(0);
    return b.createOrFold<arith::MinUIOp>(start,
                                          Index(b, input[d]) - window[d]);
  };
  return b.generate(type, [&](ValueRange position) {
    return b.read(op.getInput(), locate(b, mapping, input.size(),
                                        op.getIndices(), position, clamp));
  });
}

static Value lowerGather(CoreBuilder &b, GatherOp op) {
  return buildGather(b, op, op.getSliceSizes());
}

static Value lowerDynamicGather(CoreBuilder &b, DynamicGatherOp op) {
  return buildGather(b, op, readSizes(op.getSliceSizes()));
}

namespace {
/// The loops over the dimensions of the updates, outermost first.
struct LoopOrder {
  SmallVector<int64_t> dims;
  size_t parallelCount = 0;
};
} // namespace

/// A dimension is parallel if no two of its positions can meet at one element.
/// The others visit the windows in row-major order.
static LoopOrder orderLoops(ScatterOp op, const Sizes &room) {
  IndexMapping mapping = op.getMapping();
  ArrayRef<int64_t> shape = getTensorType(op.getUpdates().front()).getShape();
  bool unique = op.getUniqueIndices().value_or(false);
  SmallVector<int64_t> parallel, sequential;
  for (auto [d, indicesDim] :
       llvm::zip(getOtherDims(shape.size(), mapping.windowDims),
                 mapping.getListDims(getTensorType(op.getIndices()).getRank())))
    if (shape[d] != 1)
      (unique || llvm::is_contained(mapping.indicesBatchDims, indicesDim)
           ? parallel
           : sequential)
          .push_back(d);
  bool windowsMayOverlap = !sequential.empty();
  for (auto [d, operandDim] :
       llvm::zip(mapping.windowDims, mapping.getSpannedDims(room.size()))) {
    bool slides = room[operandDim] != 0 &&
                  llvm::is_contained(mapping.indexedDims, operandDim);
    if (shape[d] != 1)
      (windowsMayOverlap && slides ? sequential : parallel).push_back(d);
  }
  llvm::sort(parallel);
  LoopOrder order{parallel, parallel.size()};
  order.dims.append(sequential);
  return order;
}

/// As in XLA, a window that sticks out of the operand is dropped whole.
static Values lowerScatter(CoreBuilder &b, ScatterOp op) {
  Values tensors, updates;
  for (auto [input, update, result] :
       llvm::zip(op.getInputs(), op.getUpdates(), op.getResults())) {
    tensors.push_back(b.convert(input, getElementTypeOrSelf(result)));
    updates.push_back(b.convert(update, getElementTypeOrSelf(result)));
  }
  Sizes operand = getSizes(tensors.front()),
        windows = getSizes(updates.front());
  for (auto [tensor, update] : llvm::zip(tensors, updates)) {
    b.requireSameSizes(operand, getSizes(tensor), "its inputs");
    b.requireSameSizes(windows, getSizes(update), "its updates");
  }
  IndexMapping mapping = op.getMapping();
  Sizes window = SmallVector<int64_t>(operand.size(), 1);
  for (auto [d, operandDim] :
       llvm::zip(mapping.windowDims, mapping.getSpannedDims(operand.size())))
    window[operandDim] = windows[d];
  b.requireSameSizes(
      windows, getWindowsSizes(b, mapping, operand, op.getIndices(), window),
      "the updates and the indices");
  if (llvm::is_contained(windows, Size(0)) ||
      llvm::is_contained(operand, Size(0)))
    return tensors;
  for (Value &tensor : tensors)
    tensor = b.storage(tensor);

  // The last start at which a window fits, in each dimension.
  Sizes room;
  for (auto [size, taken] : llvm::zip(operand, window))
    room.push_back(size == taken ? 0 : (Index(b, size) - taken).toSize());
  Values hasElements;
  for (int64_t d : mapping.collapsedDims)
    if (!operand[d].isStatic() && !llvm::is_contained(mapping.indexedDims, d))
      hasElements.push_back(Index(b, operand[d]).isAtLeast(1));

  Values position(windows.size(), Index(b, 0));
  auto scatterOne = [&](ValueRange soFar) {
    Values fits = hasElements;
    Values at = locate(b, mapping, room.size(), op.getIndices(), position,
                       [&](Value start, int64_t d) {
                         fits.push_back(
                             Index(b, start).isWithin(Index(b, room[d]) + 1));
                         return start;
                       });
    auto store = [&] {
      Values pairs;
      for (Value tensor : soFar)
        pairs.push_back(b.read(tensor, at));
      for (Value update : updates)
        pairs.push_back(b.read(update, position));
      Values next = applyRegion(b, op.getBody(), pairs);
      for (auto [value, tensor] : llvm::zip(next, soFar))
        value = b.make<tensor::InsertOp>(value, tensor, at);
      return next;
    };
    return buildWhen(b, fits, store, soFar);
  };

  // A single update still gets a loop, for only a loop may insert.
  LoopOrder order = orderLoops(op, room);
  Values counts = llvm::map_to_vector(
      order.dims, [&](int64_t d) -> Value { return Index(b, windows[d]); });
  if (counts.empty())
    counts.push_back(Index(b, 1));
  scf::LoopNest nest = scf::buildLoopNest(
      b, b.getLoc(), Values(counts.size(), Index(b, 0)), counts,
      Values(counts.size(), Index(b, 1)), tensors,
      [&](OpBuilder &, Location, ValueRange counters, ValueRange soFar) {
        for (auto [d, counter] : llvm::zip(order.dims, counters))
          position[d] = counter;
        return scatterOne(soFar);
      });
  for (scf::ForOp loop : ArrayRef(nest.loops).take_front(order.parallelCount))
    loop->setAttr(pane::attrs::parallel, b.getUnitAttr());
  Values results;
  for (auto [stored, result] : llvm::zip(nest.results, op.getResults()))
    results.push_back(
        b.typed(stored, getTensorType(result).clone(getShape(stored))));
  return results;
}

void addIndexingPatterns(RewritePatternSet &patterns) {
  addLowering(patterns, lowerGather);
  addLowering(patterns, lowerDynamicGather);
  addLowering(patterns, lowerScatter);
}

} // namespace mlir::pane::stablehlo
