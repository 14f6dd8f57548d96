// The limits that docs/limits.md states.

#include "Support/Limits.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

std::optional<std::string> mlir::pane::findPassedLimit(ArrayRef<int64_t> shape,
                                                       int64_t elementBytes) {
  if (shape.size() > maxRank)
    return ("is too deep: rank " + Twine(shape.size()) +
            " passes the limit of " + Twine(maxRank))
        .str();
  uint64_t bytes = elementBytes;
  for (int64_t size : shape)
    bytes = SaturatingMultiply<uint64_t>(bytes, std::max<int64_t>(size, 1));
  if (bytes > uint64_t{1} << maxTensorBytesLog2)
    return ("is larger than any memory: the limit is 2^" +
            Twine(maxTensorBytesLog2) + " bytes")
        .str();
  return std::nullopt;
}

std::string mlir::pane::describeLongNumber() {
  return "a number or shape is longer than the limit of " +
         std::to_string(maxNumberLength) + " characters";
}
