// Builds the pieces of the core form that the importers share.

#ifndef PANE_DIALECT_PANE_UTILS_COREBUILDER_H
#define PANE_DIALECT_PANE_UTILS_COREBUILDER_H

#include "Dialect/Pane/Utils/Extents.h"
#include "Utils/Builders.h"
#include "Utils/ScalarBuilder.h"
#include "Utils/Types.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::pane {

inline RankedTensorType getTensorType(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}

/// A tensor type with a value for each `?`.
struct SizedType {
  SizedType(Sizes sizes, Type element)
      : sizes(std::move(sizes)), element(element) {}
  /// This takes no `?`.
  SizedType(RankedTensorType type)
      : SizedType(type.getShape(), type.getElementType()) {}
  static SizedType of(Value tensor) {
    return {getSizes(tensor), getTensorType(tensor).getElementType()};
  }

  RankedTensorType getType() const {
    return RankedTensorType::get(sizes.getShape(), element);
  }
  SizedType with(Type other) const { return {sizes, other}; }
  bool isAlwaysEmpty() const { return llvm::is_contained(sizes, Size(0)); }

  Sizes sizes;
  Type element;
};

/// Marks a `cf.assert` on sizes until --pane-check-shapes has hoisted it.
constexpr StringLiteral shapeCheckAttribute = "shape_check";

/// Says that a `?` of `tensor` depends on data, or on nothing.
InFlightDiagnostic emitUnknownSize(Value tensor);

/// Checks that each value under `root` has a type that Pane computes on, within
/// the limits of docs/limits.md.
LogicalResult requireSupportedTypes(Operation *root);
/// The same for one value, which must also have no `?`.
LogicalResult requireStaticTensor(Value value);

/// Whether `op` is a linalg.generic of the kind that the core form allows.
bool isCoreGeneric(Operation *op);

/// The scalar that all of `tensor` is known to hold, or null. This builds at
/// most a constant.
Value findUniformElement(OpBuilder &builder, Location loc, Value tensor);

/// Tensors have any element type here, and scalars have the storage type.
class CoreBuilder : public ScalarBuilder {
public:
  /// For the passes after the import, which write no shape checks.
  using ScalarBuilder::ScalarBuilder;
  /// Its shape checks name `subject`.
  CoreBuilder(OpBuilder &builder, Operation *subject)
      : ScalarBuilder(builder, subject->getLoc()),
        subject(subject->getName().getStringRef()) {}

  /// Shape checks. `problem` says what is wrong if one fails.
  void require(Value condition, const Twine &problem);
  void requireEqual(Size first, Size second, const Twine &problem);
  void requireAtMost(Size size, Size limit, const Twine &problem);
  void requireSameSizes(const Sizes &first, const Sizes &second,
                        const Twine &what);
  /// No position of `size` elements that are `stride` apart may overflow.
  void requireDilatable(Size size, int64_t stride, size_t dim);
  /// `declared`, whose `?` are those of `sizes`. The others must agree.
  SizedType conform(const Sizes &sizes, Type declared);
  /// `tensor` as `type`, whose sizes it must have.
  Value adapt(Value tensor, Type type);

  Value zero(Type storage);
  Value read(Value tensor, ValueRange position = {});
  Value storage(Value tensor);
  Value typed(Value stored, Type type);
  /// The distance from the first to just past the last of `size` elements.
  Size getSpan(Size size, Size stride);

  Value empty(const SizedType &type);
  Value fill(const SizedType &type, Value scalar);
  Value constantTensor(RankedTensorType type, DenseElementsAttr elements);
  /// Tensors of one shape, whose elements follow from their position.
  Values generate(const Sizes &sizes, TypeRange types,
                  function_ref<Values(ValueRange)> body);
  Values generate(TypeRange types, function_ref<Values(ValueRange)> body);
  Value generate(const SizedType &type, function_ref<Value(ValueRange)> body);
  /// Operands are scalars, or tensors of rank 0 or of the result's shape.
  Value map(RankedTensorType type, ValueRange operands,
            function_ref<Value(ValueRange)> body);
  /// The tensor whose element at a position is `source`'s at `from(position)`.
  Value rearrange(const SizedType &type, Value source,
                  ArrayRef<AffineExpr> from);

  /// A signed start that is clamped as the unsigned `scalar` would be.
  Value unsignedStart(Value scalar);
  Value convert(Value tensor, Type element);
  Value reshape(Value tensor, const SizedType &type);
  /// Every `strides`th element from `starts`, which are clamped.
  Value slice(const SizedType &type, Value tensor, ValueRange starts,
              ArrayRef<int64_t> strides);
  Value update(Value tensor, Value block, ValueRange starts);
  Value concatenate(RankedTensorType type, ValueRange parts, int64_t dim);
  /// Puts `source`'s elements at every `strides`th position from `starts`,
  /// and `background(position)` elsewhere.
  Value spread(const SizedType &type, Value source, ValueRange starts,
               const Sizes &strides,
               function_ref<Value(ValueRange)> background);

private:
  Value generic(const SizedType &type, ValueRange inputs,
                ArrayRef<AffineMap> maps, function_ref<Value(ValueRange)> body);

  StringRef subject;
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
