// Recognition of the reducers that may be bracketed differently.

#ifndef PANE_ANALYSIS_REDUCER_H
#define PANE_ANALYSIS_REDUCER_H

#include "mlir/IR/Region.h"
#include "llvm/ADT/APInt.h"

#include <optional>

namespace mlir::pane {

enum class CombinerKind {
  Add, ///< Integers, floats or complex numbers; so is Mul.
  Mul,
  MinFloat,
  MaxFloat,
  MinSigned,
  MaxSigned,
  MinUnsigned,
  MaxUnsigned,
  And,
  Or,
  Xor,
  LogAddExp,
  /// Each result is its accumulator or its element, chosen by comparisons:
  /// first, last, and value-and-index selection.
  Selection,
};

/// The usual comparisons make a selection associative only if a flag treats
/// NaN specially.
enum class NaNRule {
  Ordinary,  ///< No flag is needed.
  Displaces, ///< It replaces all before it, and what follows replaces it.
  Skipped,   ///< It leaves the accumulator as it is.
};

/// The part of a reducer that computes the results at `positions`, from the
/// accumulators and elements at those positions alone.
struct Combiner {
  CombinerKind kind;
  /// Only a selection has more than one.
  SmallVector<unsigned, 2> positions;
  bool commutative = true;
  bool idempotent = false;
  /// What an element does that has a NaN at one of `nanPositions`.
  NaNRule nanRule = NaNRule::Ordinary;
  SmallVector<unsigned, 2> nanPositions = {};
};

/// The combiners that make up `reducer`, if it is known to be associative.
std::optional<SmallVector<Combiner>> recognizeReducer(Region &reducer);

/// Whether a combiner on `type` accumulates in f32 and rounds once at the end.
bool accumulatesInF32(CombinerKind kind, Type type);

/// The identity of `kind` on integers of `width` bits, if it has one.
std::optional<APInt> getIntegerIdentity(CombinerKind kind, unsigned width);

} // namespace mlir::pane

#endif // PANE_ANALYSIS_REDUCER_H
