// Where a window's kernel stores its results.

#include "Output.h"
#include "Analysis/Aliasing.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "Dialect/Pane/Transforms/Fusion.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::pane;

/// Whether `read` takes the element at the position of `map`, which has the
/// same shape but for dimensions of size 1.
static bool readsOwnPosition(tensor::ExtractOp read, linalg::GenericOp map) {
  SmallVector<std::pair<int64_t, Size>> used, own;
  for (auto [index, size] :
       llvm::zip_equal(read.getIndices(), getSizes(read.getTensor()))) {
    auto dimension = index.getDefiningOp<linalg::IndexOp>();
    if (size != 1)
      used.emplace_back(dimension ? dimension.getDim() : -1, size);
  }
  for (auto [d, size] : llvm::enumerate(getSizes(map.getResult(0))))
    if (size != 1)
      own.emplace_back(d, size);
  return used == own;
}

static linalg::GenericOp findEpilogue(sched::WindowOp window) {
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

Output::Output(ImplicitLocOpBuilder &b, sched::WindowOp window)
    : b(b), window(window), epilogue(findEpilogue(window)) {
  Operation *last = epilogue ? epilogue : window.getOperation();
  b.setInsertionPoint(last);
  tensors = last->getResults();
  for (Value tensor : tensors)
    buffers.push_back(tensor.use_empty()
                          ? Value()
                          : kernel::buildAlloc(b, getNumElements(tensor),
                                               getElementTypeOrSelf(tensor)));
}

void Output::store(ValueRange at, ValueRange state) {
  Values elements = state;
  if (epilogue)
    elements =
        inlineElement(b, epilogue,
                      reshapeIndices(b, at, getSizes(window.getResult(0)),
                                     getSizes(tensors.front())));
  Value position = linearize(b, at, getSizes(window.getResult(0)));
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
        b, type.clone(getShape(buffer)), buffer, /*restrict=*/true,
        /*writable=*/true);
    SmallVector<ReassociationIndices> groups = {
        llvm::to_vector<2>(llvm::seq(type.getRank()))};
    if (type.getRank() == 0)
      flat = tensor::CollapseShapeOp::create(b, type, flat,
                                             ArrayRef(groups).drop_front());
    else if (type.getRank() > 1)
      flat = tensor::ExpandShapeOp::create(
          b, type, flat, groups, getSizes(tensor).getMixed(b.getContext()));
    tensor.replaceAllUsesWith(flat);
  }
  if (epilogue)
    epilogue.erase();
}
