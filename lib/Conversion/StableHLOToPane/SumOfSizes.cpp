// Reads an integer as a sum of tensors' sizes, so that later passes can tell
// which sizes are equal however JAX has spelled them.

#include "Analysis/LinearForm.h"
#include "Patterns.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pane::stablehlo {

namespace {
class SumOfSizes {
public:
  explicit SumOfSizes(Value integer) : type(integer.getType()) {
    isSum = add(integer, 1);
    form.terms.remove_if([](auto &term) { return term.second == 0; });
  }

  /// The sum as an index, or null.
  Value build(CoreBuilder &b) const {
    if (!isSum || form.terms.empty())
      return isSum && llvm::isInt<32>(form.constant) ? form.build(b) : Value();
    Index sum = form.build(b);
    // `get_dimension_size` has checked that a size fits.
    bool fits = form.terms.size() == 1 && form.terms.front().second == 1 &&
                form.constant <= 0 && form.constant >= INT32_MIN;
    if (type.isInteger(32) && !fits)
      b.require((sum - INT32_MIN).isWithin(int64_t{1} << 32),
                "a size or a position does not fit an i32");
    return sum;
  }

private:
  bool add(Value integer, uint64_t factor) {
    // A long chain would use up the stack, or be walked once for each path.
    constexpr int mostSteps = 64;
    if (std::optional<int64_t> number = getConstantIntValue(integer)) {
      form.constant += factor * *number;
      return true;
    }
    Operation *op = integer.getDefiningOp();
    if (!op || ++steps > mostSteps || !integer.getType().isInteger() ||
        integer.getType().getIntOrFloatBitWidth() < 32)
      return false;
    if (isa<arith::IndexCastOp>(op)) {
      auto size = op->getOperand(0).getDefiningOp<tensor::DimOp>();
      if (size)
        form.terms[size] += factor;
      return size;
    }
    if (isa<arith::ExtSIOp>(op))
      return add(op->getOperand(0), factor);
    // Narrower arithmetic than the sum's would wrap around sooner.
    if (integer.getType().getIntOrFloatBitWidth() <
        type.getIntOrFloatBitWidth())
      return false;
    if (isa<arith::TruncIOp>(op))
      return add(op->getOperand(0), factor);
    if (isa<arith::AddIOp, arith::SubIOp>(op))
      return add(op->getOperand(0), factor) &&
             add(op->getOperand(1), isa<arith::AddIOp>(op) ? factor : -factor);
    std::optional<int64_t> multiple =
        isa<arith::MulIOp>(op) ? getConstantIntValue(op->getOperand(1))
                               : std::nullopt;
    return multiple && add(op->getOperand(0), factor * *multiple);
  }

  Type type;
  LinearForm form;
  int steps = 0;
  bool isSum;
};
} // namespace

Value buildSumOfSizes(CoreBuilder &b, Value integer) {
  return SumOfSizes(integer).build(b);
}

} // namespace mlir::pane::stablehlo
