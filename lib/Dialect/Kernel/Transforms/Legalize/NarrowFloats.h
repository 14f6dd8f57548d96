// Exact, branch-free conversions to and from the bits of a narrow float.

#ifndef PANE_LIB_DIALECT_KERNEL_TRANSFORMS_LEGALIZE_NARROWFLOATS_H
#define PANE_LIB_DIALECT_KERNEL_TRANSFORMS_LEGALIZE_NARROWFLOATS_H

#include "Dialect/Kernel/Transforms/Passes.h"
#include "Utils/ScalarBuilder.h"

namespace mlir::pane {

inline bool isNarrowFloat(Type type) {
  return isa<Float16Type, BFloat16Type, Float8E4M3FNType, Float8E5M2Type>(type);
}

class NarrowFloatCodec : ScalarBuilder {
public:
  NarrowFloatCodec(OpBuilder &builder, Location loc, Type type,
                   const LegalizeScalarsOptions &options);

  /// The f32 that `bits` stands for.
  Value decode(Value bits);
  /// The bits nearest to an f32 or an f64.
  Value encode(Value wide);
  /// The same for an f32 that needs no rounding.
  Value encodeExact(Value wide);
  Value encodeInteger(Value integer, bool isUnsigned);

private:
  bool isNative() const;
  Value decodeInSoftware(Value bits);
  Value encodeInSoftware(Value wide);
  Value encodeBF16(Value wide);
  Value roundToOdd(Value integer, bool isUnsigned, FloatType wide);

  FloatType type;
  const LegalizeScalarsOptions &options;
  unsigned width, fractionBits;
  int minExponent;
  bool hasInfinity;
};

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_KERNEL_TRANSFORMS_LEGALIZE_NARROWFLOATS_H
