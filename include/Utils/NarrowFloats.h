// Exact, branch-free conversions to and from the bits of a narrow float.

#ifndef PANE_UTILS_NARROWFLOATS_H
#define PANE_UTILS_NARROWFLOATS_H

#include "Utils/ScalarBuilder.h"

namespace mlir::pane {

inline bool isNarrowFloat(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 32;
}

/// Whether `op` computes a float of a type that lacks NaN or zero. Upstream's
/// folds of such an op are not defined.
bool mayLackResult(Operation *op);

/// Replaces each of those under `root`, unless it is `isKept`, by an op on a
/// wider float and the code that finds the result's bits.
void expandOpsThatMayLackResult(
    Operation *root, function_ref<bool(Operation *)> isKept = nullptr);

/// Bits are an i16, or the low ones of an i8.
class NarrowFloatCodec : ScalarBuilder {
public:
  /// The chip has instructions that convert between f32 and the `native` types.
  NarrowFloatCodec(OpBuilder &builder, Location loc, Type type,
                   ArrayRef<Type> native = {});

  /// The f32 that `bits` stands for.
  Value decode(Value bits);
  /// The bits nearest to an f32 or an f64.
  Value encode(Value wide);
  /// The same for an f32 that needs no rounding.
  Value encodeExact(Value wide);
  Value encodeInteger(Value integer, bool isUnsigned);

private:
  bool isNative(Type other) const { return llvm::is_contained(native, other); }
  Value decodeInSoftware(Value bits);
  Value encodeInSoftware(Value wide);
  Value encodeBF16(Value wide);
  Value decodeExponent(Value bits);
  Value encodeExponent(Value wide);
  Value roundToOdd(Value integer, bool isUnsigned, FloatType wide);

  FloatType type;
  ArrayRef<Type> native;
  unsigned width, fractionBits;
  int minExponent;
  bool hasInfinity, hasNaN, hasMinusZero;
};

} // namespace mlir::pane

#endif // PANE_UTILS_NARROWFLOATS_H
