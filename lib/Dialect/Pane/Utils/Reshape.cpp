// Gives a tensor another shape, through views.

#include "Reshape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::pane;

using Groups = SmallVector<ReassociationIndices>;

static Value reshapeStatic(CoreBuilder &b, Value tensor,
                           ArrayRef<int64_t> shape) {
  RankedTensorType from = getTensorType(tensor), to = from.clone(shape);
  if (from == to)
    return tensor;
  if (from.getNumElements() != to.getNumElements())
    return b.empty(to);
  auto groups = getReassociationIndicesForReshape(from, to);
  if (!groups)
    return reshapeStatic(b, reshapeStatic(b, tensor, to.getNumElements()),
                         shape);
  return to.getRank() < from.getRank()
             ? b.make<tensor::CollapseShapeOp>(to, tensor, *groups)
             : b.make<tensor::ExpandShapeOp>(to, tensor, *groups);
}

static Sizes dropOnes(Sizes sizes) {
  llvm::erase(sizes, Size(1));
  return sizes;
}

/// Of the dimensions that are not 1, the first `before` and the last `after`
/// each make a group, and all between make one. A 1 joins a neighbour.
static Groups group(const Sizes &sizes, size_t before, size_t after) {
  size_t count = dropOnes(sizes).size(), seen = 0;
  Groups groups(1);
  for (auto [d, size] : llvm::enumerate(sizes)) {
    if (size != 1) {
      if (seen && (seen <= before || seen >= count - after))
        groups.emplace_back();
      ++seen;
    }
    groups.back().push_back(d);
  }
  return groups;
}

Value pane::buildReshape(CoreBuilder &b, Value tensor, const Sizes &sizes) {
  Sizes from = getSizes(tensor);
  if (from.isStatic() && sizes.isStatic())
    return reshapeStatic(b, tensor, sizes.getShape());
  // Dimensions that both have at either end stay apart, and need no division.
  Sizes x = dropOnes(from), y = dropOnes(sizes);
  size_t most = std::min(x.size(), y.size()) - 1, before = 0, after = 0;
  while (before < most && x[before] == y[before])
    ++before;
  while (before + after < most && x.rbegin()[after] == y.rbegin()[after])
    ++after;

  if (Groups joined = group(from, before, after); joined.size() < from.size())
    tensor = b.make<tensor::CollapseShapeOp>(tensor, joined);
  RankedTensorType type = getTensorType(tensor).clone(sizes.getShape());
  Groups split = group(sizes, before, after);
  tensor =
      b.adapt(tensor, tensor::CollapseShapeOp::inferCollapsedType(type, split));
  if (split.size() == sizes.size())
    return tensor;
  return b.make<tensor::ExpandShapeOp>(type, tensor, split,
                                       sizes.getMixed(b.getContext()));
}
