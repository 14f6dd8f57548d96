// Writes the checks on sizes that are known only at run time.

#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

void CoreBuilder::require(Value condition, const Twine &problem) {
  if (subject.empty() || matchPattern(condition, m_One()))
    return;
  std::string message = ("'" + subject + "'").str();
  if (auto place = getLoc()->findInstanceOf<FileLineColLoc>())
    message += " on line " + std::to_string(place.getLine());
  cf::AssertOp::create(*this, condition, message + ": " + problem.str())
      ->setDiscardableAttr(shapeCheckAttribute, getUnitAttr());
}

void CoreBuilder::requireEqual(Size first, Size second, const Twine &problem) {
  if (first != second)
    require(Index(*this, first).equals(second), problem);
}

void CoreBuilder::requireAtMost(Size size, Size limit, const Twine &problem) {
  bool holds = size.isStatic() && limit.isStatic()
                   ? size.getNumber() <= limit.getNumber()
                   : size == limit || size == 0;
  if (!holds)
    require(Index(*this, limit).isAtLeast(size), problem);
}

void CoreBuilder::requireSameSizes(const Sizes &first, const Sizes &second,
                                   const Twine &what) {
  for (auto [d, x, y] : llvm::enumerate(first, second))
    requireEqual(x, y, what + " differ in dimension " + Twine(d));
}

void CoreBuilder::requireDilatable(Size size, int64_t stride, size_t dim) {
  if (stride > 1 && !size.isStatic())
    requireAtMost(size, (WindowAxis::maxLength - 1) / stride + 1,
                  "with its gaps, dimension " + Twine(dim) +
                      " is longer than the limit of 2^60");
}

SizedType CoreBuilder::conform(const Sizes &sizes, Type declared) {
  auto type = cast<RankedTensorType>(declared);
  SizedType result(sizes, type.getElementType());
  for (auto [d, size, stated] :
       llvm::enumerate(result.sizes, type.getShape())) {
    if (ShapedType::isDynamic(stated))
      size = Value(Index(*this, size));
    else
      requireEqual(std::exchange(size, stated), stated,
                   "dimension " + Twine(d) + " does not have the stated size " +
                       Twine(stated));
  }
  return result;
}

Value CoreBuilder::adapt(Value tensor, Type type) {
  if (tensor.getType() == type || !isa<RankedTensorType>(type))
    return tensor;
  SizedType sized = conform(getSizes(tensor), type);
  // Where no cast is valid, a check has failed and ends the import.
  return succeeded(verifyCompatibleShape(tensor.getType(), type))
             ? castToType(*this, tensor, type)
             : empty(sized);
}
