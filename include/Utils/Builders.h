// Short ways to build index arithmetic, loops and linalg maps.

#ifndef PANE_UTILS_BUILDERS_H
#define PANE_UTILS_BUILDERS_H

#include "Utils/Sizes.h"
#include "mlir/IR/Builders.h"

namespace mlir::linalg {
class LinalgOp;
} // namespace mlir::linalg

namespace mlir::pane {

using Values = SmallVector<Value>;

inline ArrayRef<int64_t> getShape(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

/// The dimensions whose size is not 1.
inline size_t countLongAxes(ArrayRef<int64_t> shape) {
  return shape.size() - llvm::count(shape, 1);
}

/// A value of type `index`, whose operators build folded `arith` ops at the
/// builder's current position. Division is for values that are not negative.
class Index {
public:
  Index(ImplicitLocOpBuilder &b, Value value) : b(&b), value(value) {}
  Index(ImplicitLocOpBuilder &b, int64_t constant);
  Index(ImplicitLocOpBuilder &b, Size size);
  operator Value() const { return value; }

  /// A right operand: a value or a constant.
  struct Operand {
    Operand(int64_t constant) : constant(constant) {}
    Operand(Value value) : value(value) {}
    Operand(Size size) : value(size.getValue()), constant(size.getNumber()) {}
    Operand(const Index &index) : value(index.value) {}
    Value value;
    int64_t constant = 0;
  };

  Index operator+(Operand other) const;
  Index operator-(Operand other) const;
  Index operator*(Operand other) const;
  Index operator/(Operand other) const;
  Index operator%(Operand other) const;
  Index min(Operand other) const;
  Index max(Operand other) const;
  Index ceilDiv(int64_t divisor) const {
    return (*this + (divisor - 1)) / divisor;
  }
  /// A number if it is constant.
  Size toSize() const;

  /// Comparisons give an `i1`.
  Value equals(Operand other) const;
  Value isBelow(Operand other) const;
  Value isAtLeast(Operand other) const;
  /// Whether `0 <= *this < size`.
  Value isWithin(Operand size) const;

private:
  Value materialize(Operand operand) const;
  template <typename Op> Index apply(Operand other) const;

  ImplicitLocOpBuilder *b;
  Value value;
};

Values buildIndices(ImplicitLocOpBuilder &b, ArrayRef<int64_t> numbers);

/// The conjunction of `conditions`.
Value buildAll(ImplicitLocOpBuilder &b, ValueRange conditions);

/// `condition ? first : second`, for each pair.
Values buildSelect(ImplicitLocOpBuilder &b, Value condition, ValueRange first,
                   ValueRange second);

/// An `scf.if`, or just one branch if the condition is constant.
Values buildIf(ImplicitLocOpBuilder &b, Value condition,
               function_ref<Values()> then, function_ref<Values()> otherwise);
void buildIf(ImplicitLocOpBuilder &b, Value condition,
             function_ref<void()> then);
/// `buildIf`, for two branches that give no results.
void buildEither(ImplicitLocOpBuilder &b, Value condition,
                 function_ref<void()> then, function_ref<void()> otherwise);

/// `then()` if all `conditions` hold, and else `otherwise`.
Values buildWhen(ImplicitLocOpBuilder &b, ValueRange conditions,
                 function_ref<Values()> then, ValueRange otherwise);
/// One of `count` branches. `isBefore(i)` says whether its number is below i.
Values buildSwitch(ImplicitLocOpBuilder &b, unsigned count,
                   function_ref<Value(unsigned)> isBefore,
                   function_ref<Values(unsigned)> branch);

/// An `scf.for` in steps of 1, which carries values.
Operation *buildFor(ImplicitLocOpBuilder &b, Value begin, Value end,
                    ValueRange inits,
                    function_ref<Values(Index, ValueRange)> body);
/// The same, for a loop that carries no values.
Operation *buildFor(ImplicitLocOpBuilder &b, Value begin, Value end,
                    function_ref<void(Index)> body);

/// Threads `carried` through all positions of `shape`, in row-major order.
Values
buildLoopNest(ImplicitLocOpBuilder &b, const Sizes &shape, ValueRange carried,
              function_ref<Values(ValueRange position, ValueRange)> body);

/// The row-major offset of `indices` in `shape`, and its inverse.
Index linearize(ImplicitLocOpBuilder &b, ValueRange indices,
                const Sizes &shape);
Values delinearize(ImplicitLocOpBuilder &b, Value offset, const Sizes &shape);
/// The position in `to` of the element at `indices` in `from`, a reshape of it.
Values reshapeIndices(ImplicitLocOpBuilder &b, ValueRange indices,
                      ArrayRef<Size> from, ArrayRef<Size> to);
/// The product of the sizes, which is a number only if all are.
Size countElements(ImplicitLocOpBuilder &b, const Sizes &shape);

/// Tensors of `shape` whose elements `body` computes from their indices, as a
/// `linalg.generic` that reads by `tensor.extract`.
Values buildMap(ImplicitLocOpBuilder &b, const Sizes &shape,
                function_ref<Values(ValueRange)> body);

/// The elements at `indices` of each tensor.
Values buildExtracts(ImplicitLocOpBuilder &b, ValueRange tensors,
                     ValueRange indices);

/// Copies the ops of `block` with `arguments`, and gives what it yields.
Values inlineCopy(ImplicitLocOpBuilder &b, Block &block, ValueRange arguments);

/// Moves all ops of `block` but its terminator, with `arguments` for its own.
void moveBody(ImplicitLocOpBuilder &b, Block &block, ValueRange arguments);

/// Runs the body of `op` at the position `indices` of its loops. If it reads
/// its outputs, they hold `soFar`.
Values inlineElement(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                     ValueRange indices, ValueRange soFar = {});

/// Whether `expr` cannot be negative, seeing that no index is.
bool isNotNegative(AffineExpr expr);

/// The operands of `op`, and the values from outside that its regions use.
SetVector<Value> getInputs(Operation *op);

/// Whether `root` is or holds one of `Ops`.
template <typename... Ops> bool holds(Operation *root) {
  return root
      ->walk([](Operation *op) { return WalkResult(failure(isa<Ops...>(op))); })
      .wasInterrupted();
}

} // namespace mlir::pane

#endif // PANE_UTILS_BUILDERS_H
