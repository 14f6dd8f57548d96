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

static linalg::GenericOp findEpilogue(Operation *window) {
  SmallVector<linalg::GenericOp> maps = findEpilogues(window);
  return maps.size() == 1 ? maps.front() : nullptr;
}

Output::Output(ImplicitLocOpBuilder &b, Operation *window, bool takesEpilogue)
    : b(b), window(window),
      epilogue(takesEpilogue ? findEpilogue(window) : nullptr) {
  Operation *last = epilogue ? epilogue : window;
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
                      reshapeIndices(b, at, getSizes(window->getResult(0)),
                                     getSizes(tensors.front())));
  Value position = linearize(b, at, getSizes(window->getResult(0)));
  for (auto [element, buffer] : llvm::zip_equal(elements, buffers))
    if (buffer)
      memref::StoreOp::create(b, element, buffer, position);
  if (!epilogue)
    return;
  for (auto [result, value] : llvm::zip_equal(window->getResults(), state))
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
