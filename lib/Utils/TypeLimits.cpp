// The limits on tensor and tuple types.

#include "Utils/TypeLimits.h"
#include "Support/Limits.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace mlir::pane;

LogicalResult pane::checkQuantizedAxis(function_ref<InFlightDiagnostic()> fail,
                                       RankedTensorType type) {
  auto perAxis =
      dyn_cast<quant::UniformQuantizedPerAxisType>(type.getElementType());
  if (!perAxis)
    return success();
  int64_t axis = perAxis.getQuantizedDimension();
  int64_t scales = perAxis.getScales().size();
  if (axis >= type.getRank()) // (C1)
    return fail() << "quantized axis " << axis << " is not below the rank "
                  << type.getRank();
  if (!type.isDynamicDim(axis) && type.getDimSize(axis) != scales) // (C2)
    return fail() << "has " << scales << " scales for the "
                  << type.getDimSize(axis) << " elements of axis " << axis;
  return success();
}

static LogicalResult checkTensor(Location loc, RankedTensorType tensor) {
  if (failed(checkQuantizedAxis([&] { return emitError(loc) << tensor << " "; },
                                tensor)))
    return failure();
  Type element = tensor.getElementType();
  bool hasSize = isElementType(element) || element.isIndex();
  std::optional<std::string> passed = findPassedLimit(
      tensor.getShape(), hasSize ? getElementBytes(element) : 1);
  if (!passed)
    return success();
  return emitError(loc) << tensor << " " << *passed;
}

/// A tuple of two equal tuples doubles in size at each step, so this stops as
/// soon as it has seen too many `members`.
static LogicalResult checkMember(Location loc, Type type, unsigned depth,
                                 unsigned &members) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return checkTensor(loc, tensor);
  auto tuple = dyn_cast<TupleType>(type);
  if (!tuple)
    return success();
  if (depth == maxNesting)
    return emitError(loc) << "tuples nest deeper than the limit of "
                          << maxNesting;
  members += tuple.size();
  if (members > maxTupleMembers)
    return emitError(loc) << "with those of its tuples, this tuple has more "
                          << "members than the limit of " << maxTupleMembers;
  return success(llvm::all_of(tuple, [&](Type member) {
    return succeeded(checkMember(loc, member, depth + 1, members));
  }));
}

LogicalResult pane::checkLimits(Location loc, Type type) {
  unsigned members = 0;
  return checkMember(loc, type, 0, members);
}
