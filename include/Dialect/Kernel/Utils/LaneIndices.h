// Indices and conditions that differ between lanes in a way that is known when
// compiling. They stay scalars, and so accesses through them stay whole.

#ifndef PANE_DIALECT_KERNEL_UTILS_LANEINDICES_H
#define PANE_DIALECT_KERNEL_UTILS_LANEINDICES_H

#include "Utils/Builders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::pane {

/// Lane `i` is `base + offsets[i]`.
struct Ramp {
  bool isUniform() const { return llvm::all_equal(offsets); }
  /// Whether each lane is `step` more than the one before.
  bool hasStep(int64_t step) const;
  int64_t getLeast() const { return *llvm::min_element(offsets); }
  int64_t getMost() const { return *llvm::max_element(offsets); }
  Value getLane(ImplicitLocOpBuilder &b, OpFoldResult lane) const;
  /// Its lanes as `element`, which keeps their low bits.
  Value build(ImplicitLocOpBuilder &b, Type element) const;

  Value base;
  SmallVector<int64_t, 0> offsets;
};

/// A condition on lanes, with scalar tests that imply it in all or in none.
struct Mask {
  Value all, none;
  /// Builds the vector where it is needed, which is only at an edge.
  std::function<Value()> build;
  bool isUniform = false;
  /// The comparisons in that vector.
  unsigned size = 1;
};

/// An index that is a ramp in the lanes `where`.
struct Piece {
  Mask where;
  Ramp ramp;
};
/// Each lane is in one piece. A reflected border, say, has three.
using Pieces = SmallVector<Piece, 0>;

class LaneIndices {
public:
  LaneIndices(ImplicitLocOpBuilder &b, int64_t lanes) : b(b), lanes(lanes) {}

  Mask getMask(Value condition) const;
  Mask invert(const Mask &mask) const;
  Mask both(const Mask &x, const Mask &y) const;
  Mask either(const Mask &x, const Mask &y) const;
  /// Nothing, unless one side is the same in all lanes of each piece.
  std::optional<Mask> compare(arith::CmpIPredicate predicate, const Pieces &x,
                              const Pieces &y) const;

  Pieces getPieces(Ramp ramp) const;
  Pieces getUniform(Value index) const;
  Pieces add(const Pieces &x, const Pieces &y, bool subtracts) const;
  Pieces multiply(Pieces x, int64_t factor) const;
  Pieces select(const Mask &mask, const Pieces &x, const Pieces &y) const;
  /// The quotient or the remainder of an index that is not negative. It is
  /// empty if that would take too many pieces.
  Pieces divide(const Pieces &x, int64_t divisor, bool givesRemainder) const;

  /// `vectors` has one for each piece.
  Value blend(const Pieces &pieces, ValueRange vectors) const;

private:
  std::optional<Mask> compare(arith::CmpIPredicate predicate, const Ramp &x,
                              Value y) const;
  Mask compareSigned(arith::CmpIPredicate predicate, const Ramp &x,
                     Value y) const;
  /// Leaves out a piece that has no lanes.
  void append(Pieces &pieces, Mask where, Ramp ramp) const;

  ImplicitLocOpBuilder &b;
  int64_t lanes;
};

} // namespace mlir::pane

#endif // PANE_DIALECT_KERNEL_UTILS_LANEINDICES_H
