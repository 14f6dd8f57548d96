// Turns scalar kernel code into code that runs several iterations as lanes.

#ifndef PANE_DIALECT_KERNEL_UTILS_LANEEMITTER_H
#define PANE_DIALECT_KERNEL_UTILS_LANEEMITTER_H

#include "Utils/Builders.h"

namespace mlir::pane {

/// Emits vector code for scalar ops, at the builder's position. A value that
/// was neither bound nor emitted is the same in all lanes and is used as it is.
///
/// An index that differs between lanes by constants stays a scalar, so that
/// accesses through it become `vector.load` and `vector.store`, with shuffles
/// for small strides. Other accesses go lane by lane, as does control flow
/// whenever the lanes disagree.
class LaneEmitter {
public:
  /// With `hasMasks`, a branch that only loads a run of elements stays a
  /// vector.
  LaneEmitter(ImplicitLocOpBuilder &b, int64_t lanes, bool hasMasks = false)
      : b(b), lanes(lanes), hasMasks(hasMasks) {}

  void bindUniform(Value scalar, Value value);
  /// Lane `i` of `scalar` is `base + offsets[i]`.
  void bindAffine(Value scalar, Value base, ArrayRef<int64_t> offsets);
  /// Lane `i` of `scalar` is `base + i`.
  void bindConsecutive(Value scalar, Value base);
  void bindVectors(ValueRange scalars, ValueRange vectors);

  void emit(Operation *op);
  /// Emits all but the terminator, and gives its operands as vectors.
  Values emit(Block &block);

  Value getVector(Value scalar);
  Values getVectors(ValueRange scalars);

private:
  /// What a scalar is in the lanes: `base + offsets` or else `vector`.
  struct Lanes {
    Value base;
    /// Empty if all lanes are equal.
    SmallVector<int64_t, 0> offsets = {};
    Value vector = nullptr;
    /// For a condition, scalar tests that imply it in all lanes or in none.
    Value all = nullptr;
    Value none = nullptr;

    bool isUniform() const { return base && offsets.empty(); }
  };

  Lanes lookup(Value scalar) const;
  Type widen(Type type) const;
  Value getLane(Value scalar, OpFoldResult lane);
  bool emitLinear(Operation *op);
  bool emitIndexCast(Operation *op);
  void emitElementwise(Operation *op);
  void summarizeCondition(Operation *op);
  Value emitLoad(Value buffer, Value index);
  void emitStore(Value value, Value buffer, Value index);
  Values emitIf(Operation *op);
  Values emitDivergentIf(Operation *op);
  Values emitFor(Operation *op);
  Values emitLaneByLane(Operation *op);

  ImplicitLocOpBuilder &b;
  int64_t lanes;
  bool hasMasks;
  DenseMap<Value, Lanes> known;
};

} // namespace mlir::pane

#endif // PANE_DIALECT_KERNEL_UTILS_LANEEMITTER_H
