// Where a slice or an update lies.

#include "Dialect/Pane/Utils/Starts.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::pane;

/// Widens each start before it clamps it, as the limit need not fit its type.
Values pane::clampStarts(ImplicitLocOpBuilder &b, ValueRange starts,
                         const Sizes &whole, const Sizes &block) {
  Values offsets;
  for (auto [original, size, blockSize] : llvm::zip(starts, whole, block)) {
    if (size == blockSize) {
      offsets.push_back(Index(b, 0));
      continue;
    }
    Index limit = Index(b, size) - blockSize;
    Value start = original;
    if (!isa<TensorType>(start.getType()) &&
        getStorageType(start.getType()) != start.getType())
      start = tensor::FromElementsOp::create(
          b, RankedTensorType::get({}, start.getType()), start);
    if (isa<TensorType>(start.getType()))
      start = buildExtracts(b, castToStorage(b, b.getLoc(), start), {})[0];
    if (isUnsigned(original.getType())) {
      start = b.createOrFold<arith::IndexCastUIOp>(b.getIndexType(), start);
      offsets.push_back(b.createOrFold<arith::MinUIOp>(start, limit));
      continue;
    }
    if (!start.getType().isIndex())
      start = b.createOrFold<arith::IndexCastOp>(b.getIndexType(), start);
    offsets.push_back(Index(b, start).max(0).min(limit));
  }
  return offsets;
}

Values pane::addOffsets(ImplicitLocOpBuilder &b, ValueRange at,
                        ValueRange offsets) {
  Values shifted;
  for (auto [index, offset] : llvm::zip_equal(at, offsets))
    shifted.push_back(Index(b, index) + offset);
  return shifted;
}
