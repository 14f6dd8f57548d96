// Element types, and the signless types that store them.

#ifndef PANE_UTILS_TYPES_H
#define PANE_UTILS_TYPES_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::pane {

bool isElementType(Type type);
bool isStartType(Type type);

/// Whether `type` is a float in which arithmetic may have no result.
bool lacksNaNOrZero(Type type);
/// Whether it is such a float, or one without -0. Tricks on the bits of IEEE's
/// floats do not work on these.
bool isIrregularFloat(Type type);

/// Whether an element, or a tensor's, is read as an unsigned integer. Booleans
/// and quantized types with unsigned storage are.
bool isUnsigned(Type type);

/// `type`, an element or a tensor, with unsigned and quantized elements
/// replaced by signless integers.
Type getStorageType(Type type);

/// The bytes that one element takes in memory.
int64_t getElementBytes(Type element);
/// Those of a vector, or of a tensor or a buffer without a `?`.
int64_t getStaticBytes(ShapedType type);

/// Whether `type` is a tensor with a `?`, or without a rank.
bool isDynamicTensor(Type type);

/// Views a tensor as its storage type, and back.
Value castToStorage(OpBuilder &builder, Location loc, Value tensor);
Value castFromStorage(OpBuilder &builder, Location loc, Value tensor,
                      Type type);

/// Whether `op` is one of the casts that those two make.
bool isStorageCast(Operation *op);

/// The tensor behind any number of storage casts.
Value skipStorageCasts(Value tensor);

} // namespace mlir::pane

#endif // PANE_UTILS_TYPES_H
