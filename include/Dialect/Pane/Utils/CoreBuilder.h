// Builds the pieces of the core form that the importers share.

#ifndef PANE_DIALECT_PANE_UTILS_COREBUILDER_H
#define PANE_DIALECT_PANE_UTILS_COREBUILDER_H

#include "Utils/Builders.h"
#include "Utils/ScalarBuilder.h"
#include "Utils/Types.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::pane {

inline RankedTensorType getTensorType(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}

/// Checks that a value, or each value under `root`, has a type that Pane
/// computes on, no `?`, and a size within the limits of docs/limits.md.
LogicalResult requireStaticTensor(Value value);
LogicalResult requireStaticTensors(Operation *root);
/// The same for its tensors alone, and that each region is one block.
LogicalResult requireStaticShapes(Operation *root);

/// Whether `op` is a linalg.generic of the kind that the core form allows.
bool isCoreGeneric(Operation *op);

/// The scalar that all of `tensor` is known to hold, or null. This builds at
/// most a constant.
Value findUniformElement(OpBuilder &builder, Location loc, Value tensor);

/// Tensors have any element type here, and scalars have the storage type.
class CoreBuilder : public ScalarBuilder {
public:
  using ScalarBuilder::ScalarBuilder;

  Value zero(Type storage);
  Value read(Value tensor, ValueRange position = {});
  Value storage(Value tensor);
  Value typed(Value stored, Type type);

  Value empty(RankedTensorType type);
  Value fill(RankedTensorType type, Value scalar);
  Value constantTensor(RankedTensorType type, DenseElementsAttr elements);
  /// Tensors of one shape, whose elements follow from their position.
  Values generate(TypeRange types, function_ref<Values(ValueRange)> body);
  Value generate(RankedTensorType type, function_ref<Value(ValueRange)> body);
  /// Operands are scalars, or tensors of rank 0 or of the result's shape.
  Value map(RankedTensorType type, ValueRange operands,
            function_ref<Value(ValueRange)> body);
  /// The tensor whose element at a position is `source`'s at `from(position)`.
  Value rearrange(RankedTensorType type, Value source,
                  ArrayRef<AffineExpr> from);

  /// A signed start that is clamped as the unsigned `scalar` would be.
  Value unsignedStart(Value scalar);
  Value convert(Value tensor, Type element);
  Value reshape(Value tensor, RankedTensorType type);
  /// Every `strides`th element from `starts`, which are clamped.
  Value slice(RankedTensorType type, Value tensor, ValueRange starts,
              ArrayRef<int64_t> strides);
  Value update(Value tensor, Value block, ValueRange starts);
  Value concatenate(RankedTensorType type, ValueRange parts, int64_t dim);
  /// Puts `source`'s elements at every `strides`th position from `starts`,
  /// and `background(position)` elsewhere.
  Value spread(RankedTensorType type, Value source, ValueRange starts,
               ArrayRef<int64_t> strides,
               function_ref<Value(ValueRange)> background);

private:
  Values generic(TypeRange types, ValueRange inputs, ArrayRef<AffineMap> maps,
                 function_ref<Values(ValueRange)> body);
};

/// Replaces `op` by `lower()`, which need not handle empty results.
void replaceByCoreForm(RewriterBase &rewriter, Operation *op,
                       function_ref<Values(CoreBuilder &)> lower);

/// Adds the pattern that replaces each `Op` by what `lower` builds.
template <typename Op, typename Result>
void addLowering(RewritePatternSet &patterns,
                 Result (*lower)(CoreBuilder &, Op)) {
  using Lower = decltype(lower);
  struct Lowering : OpRewritePattern<Op> {
    Lowering(MLIRContext *context, Lower lower)
        : OpRewritePattern<Op>(context), lower(lower) {}
    LogicalResult matchAndRewrite(Op op,
                                  PatternRewriter &rewriter) const override {
      replaceByCoreForm(rewriter, op,
                        [&](CoreBuilder &b) { return Values{lower(b, op)}; });
      return success();
    }
    Lower lower;
  };
  patterns.add<Lowering>(patterns.getContext(), lower);
}

} // namespace mlir::pane

#endif // PANE_DIALECT_PANE_UTILS_COREBUILDER_H
