// The windows that one kernel computes, and where their results go.

#include "Chain.h"
#include "Analysis/Aliasing.h"
#include "Dialect/Pane/Transforms/Fusion.h"
#include "Dialect/Schedule/Transforms/Monoid.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::pane;

Chain::Chain(ArrayRef<ReduceWindowOp> windows, Machine machine) {
  ReduceWindowOp first = windows.front();
  inputShape = first.getInputShape();
  inputs = first.getInputs();
  identity = first.getInits();
  isIdempotent = first->hasAttr(marks::idempotent);
  if (auto flags = first->getAttrOfType<DenseI64ArrayAttr>(marks::presence))
    presence = flags;
  axes.resize(inputShape.size());
  for (ReduceWindowOp window : windows) {
    Step step{window, *getMethod(window), getActiveAxes(window), {}};
    for (size_t d : step.axes)
      axes[d] = window.getAxes()[d];
    if (step.method == Method::Doubling)
      step.ladder = FoldCosts(window, !machine.isGpu)
                        .planLadder(axes[step.axes.front()].size);
    steps.push_back(std::move(step));
    resultShape = window.getResultShape();
  }
}

Values Chain::withConstants(ImplicitLocOpBuilder &b, ValueRange state) const {
  Values known = state;
  for (int64_t i : presence)
    known[i] = arith::ConstantIntOp::create(b, identity[i].getType(), -1);
  return known;
}

Values Chain::getStart(ImplicitLocOpBuilder &b, const Step &step,
                       Values at) const {
  for (size_t d : step.axes)
    at[d] = Index(b, at[d]) * axes[d].stride;
  return at;
}

bool Chain::canRepeatEdge(size_t d) const {
  return isIdempotent && holdsEdges(axes[d], inputShape[d], resultShape[d]);
}

Values Chain::read(ImplicitLocOpBuilder &b, ValueRange at) const {
  return withConstants(b, buildExtracts(b, inputs, at));
}

Values Chain::readPadded(ImplicitLocOpBuilder &b, ValueRange at,
                         bool branches) const {
  Values inside, clamped = at;
  bool repeatsEdge = true;
  for (size_t d : steps.front().axes) {
    Padding padding = getPadding(d);
    Index index(b, at[d]);
    if (padding.before) {
      inside.push_back(index.isAtLeast(0));
      clamped[d] = index.max(0);
    }
    if (padding.after) {
      inside.push_back(index.isBelow(inputShape[d]));
      clamped[d] = Index(b, clamped[d]).min(inputShape[d] - 1);
    }
    repeatsEdge &= !padding.any() || canRepeatEdge(d);
  }
  if (branches)
    return buildIf(
        b, buildAll(b, inside), [&] { return read(b, at); },
        [&] { return hasConstants() ? read(b, clamped) : identity; });
  Values elements = read(b, clamped);
  return repeatsEdge ? elements
                     : buildSelect(b, buildAll(b, inside), elements, identity);
}

Values Chain::combine(ImplicitLocOpBuilder &b, ValueRange left,
                      ValueRange right) const {
  Values arguments = withConstants(b, left);
  arguments.append(withConstants(b, right));
  ReduceWindowOp window = steps.front().op;
  return withConstants(b,
                       inlineCopy(b, window.getReducer().front(), arguments));
}

Values Chain::foldDirect(ImplicitLocOpBuilder &b, const Step &step,
                         const Reader &source, ValueRange at) const {
  auto sizes =
      llvm::map_to_vector(step.axes, [&](size_t d) { return axes[d].size; });
  Values folded;
  for (int64_t tap : llvm::seq(ShapedType::getNumElements(sizes))) {
    Values position = at;
    for (size_t d : llvm::reverse(step.axes)) {
      position[d] =
          Index(b, at[d]) + tap % axes[d].size * axes[d].windowDilation;
      tap /= axes[d].size;
    }
    Values elements = source(position);
    folded = folded.empty() ? elements : combine(b, folded, elements);
  }
  return folded;
}

Values Chain::foldRung(ImplicitLocOpBuilder &b, const Rung &rung, size_t d,
                       const Reader &previous, const Reader &elements,
                       ValueRange at) const {
  Values folded;
  for (auto [taps, source] : {std::pair(&rung.longTaps, &previous),
                              std::pair(&rung.shortTaps, &elements)})
    for (int64_t tap : *taps) {
      Values position = at;
      position[d] = Index(b, at[d]) + tap * axes[d].windowDilation;
      Values piece = (*source)(position);
      folded = folded.empty() ? piece : combine(b, folded, piece);
    }
  return folded;
}

/// Whether `read` takes the element at the position of `map`, which has the
/// same shape but for dimensions of size 1.
static bool readsOwnPosition(tensor::ExtractOp read, linalg::GenericOp map) {
  SmallVector<std::pair<int64_t, int64_t>> used, own;
  for (auto [index, size] :
       llvm::zip_equal(read.getIndices(), getShape(read.getTensor()))) {
    auto dimension = index.getDefiningOp<linalg::IndexOp>();
    if (size != 1)
      used.emplace_back(dimension ? dimension.getDim() : -1, size);
  }
  for (auto [d, size] : llvm::enumerate(getShape(map.getResult(0))))
    if (size != 1)
      own.emplace_back(d, size);
  return used == own;
}

static linalg::GenericOp findEpilogue(ReduceWindowOp window) {
  linalg::GenericOp epilogue;
  for (Value result : window.getResults())
    for (OpOperand *use : getUsesThroughViews(result)) {
      auto read = dyn_cast<tensor::ExtractOp>(use->getOwner());
      auto map = use->getOwner()->getParentOfType<linalg::GenericOp>();
      if (!read || !map || map->getBlock() != window->getBlock() ||
          (epilogue && map != epilogue) || !readsOwnPosition(read, map))
        return nullptr;
      epilogue = map;
    }
  return epilogue;
}

Output::Output(ImplicitLocOpBuilder &b, ReduceWindowOp window)
    : b(b), window(window), epilogue(findEpilogue(window)) {
  Operation *last = epilogue ? epilogue : window.getOperation();
  b.setInsertionPoint(last);
  tensors = last->getResults();
  for (Value tensor : tensors) {
    auto type = cast<ShapedType>(tensor.getType());
    buffers.push_back(tensor.use_empty()
                          ? Value()
                          : memref::AllocOp::create(
                                b, MemRefType::get(type.getNumElements(),
                                                   type.getElementType())));
  }
}

void Output::store(ValueRange at, ValueRange state) {
  Values elements = state;
  if (epilogue)
    elements = inlineElement(b, epilogue,
                             reshapeIndices(b, at, window.getResultShape(),
                                            getShape(tensors.front())));
  Value position = linearize(b, at, window.getResultShape());
  for (auto [element, buffer] : llvm::zip_equal(elements, buffers))
    if (buffer)
      memref::StoreOp::create(b, element, buffer, position);
  if (!epilogue)
    return;
  for (auto [result, value] : llvm::zip_equal(window.getResults(), state))
    for (OpOperand *use : getUsesThroughViews(result))
      if (Operation *read = use->getOwner(); !epilogue->isAncestor(read)) {
        read->getResult(0).replaceAllUsesWith(value);
        read->erase();
      }
}

void Output::finish() {
  for (auto [tensor, buffer] : llvm::zip_equal(tensors, buffers)) {
    if (!buffer)
      continue;
    auto type = cast<RankedTensorType>(tensor.getType());
    Value flat = bufferization::ToTensorOp::create(
        b, type.clone(type.getNumElements()), buffer, /*restrict=*/true,
        /*writable=*/true);
    SmallVector<ReassociationIndices> groups = {
        llvm::to_vector<2>(llvm::seq(type.getRank()))};
    if (type.getRank() == 0)
      flat = tensor::CollapseShapeOp::create(b, type, flat,
                                             ArrayRef(groups).drop_front());
    else if (type.getRank() > 1)
      flat = tensor::ExpandShapeOp::create(b, type, flat, groups);
    tensor.replaceAllUsesWith(flat);
  }
  if (epilogue)
    epilogue.erase();
}
