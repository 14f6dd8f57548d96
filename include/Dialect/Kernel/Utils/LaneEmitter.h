// Turns scalar kernel code into code that runs several iterations as lanes.

#ifndef PANE_DIALECT_KERNEL_UTILS_LANEEMITTER_H
#define PANE_DIALECT_KERNEL_UTILS_LANEEMITTER_H

#include "Dialect/Kernel/Utils/LaneAccesses.h"

namespace mlir::pane {

/// Emits vector code for scalar ops, at the builder's position. A value that
/// was neither bound nor emitted is the same in all lanes and is used as it is.
///
/// An index that differs between lanes by constants stays a scalar, so that
/// accesses through it become `vector.load` and `vector.store`, with shuffles
/// for small strides. A condition on such an index is tested once for all
/// lanes, so only the vectors at an edge pay for it. Other accesses go lane by
/// lane, as does a branch that stores or loops.
class LaneEmitter {
public:
  /// With the `registerBytes` of a CPU, lanes that disagree take all the ways
  /// and blend the results. One may then load an element that it does not need,
  /// but never one outside the buffer. A GPU's threads can branch apart
  /// instead.
  LaneEmitter(ImplicitLocOpBuilder &b, int64_t lanes, int64_t registerBytes = 0)
      : b(b), lanes(lanes), blends(registerBytes != 0), indices(b, lanes),
        accesses(b, registerBytes) {}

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
  /// What a scalar is in the lanes. One of these is set.
  struct Lanes {
    Value uniform = nullptr, vector = nullptr;
    Pieces pieces = {};
    std::optional<Mask> mask = std::nullopt;
  };

  Lanes lookup(Value scalar) const;
  /// Null or empty, unless `scalar` has that form.
  std::optional<Ramp> findRamp(Value scalar) const;
  Pieces findPieces(Value scalar) const;
  std::optional<Mask> findMask(Value scalar) const;
  bool bindPieces(Value scalar, Pieces pieces);

  VectorType widen(Type type) const { return VectorType::get(lanes, type); }
  Value getLane(Value scalar, OpFoldResult lane);
  Value blendRamps(const Pieces &pieces, Type element);
  Pieces computeIndex(Operation *op);
  bool emitCondition(Operation *op);
  bool emitIndexCast(Operation *op);
  void emitElementwise(Operation *op);
  Value emitLoad(Value buffer, Value index);
  Value emitPiecewiseLoad(Value buffer, const Pieces &pieces);
  void emitStore(Value value, Value buffer, Value index);
  Operation *emitInterleavedStores(Operation *first);
  Values emitIf(Operation *op);
  Values emitBothSides(Operation *op);
  Values emitFor(Operation *op);
  Values emitLaneByLane(Operation *op);

  ImplicitLocOpBuilder &b;
  int64_t lanes;
  bool blends;
  LaneIndices indices;
  LaneAccesses accesses;
  /// Whether the code that is being emitted also runs in lanes that skip it.
  bool isSpeculating = false;
  DenseMap<Value, Lanes> known;
};

} // namespace mlir::pane

#endif // PANE_DIALECT_KERNEL_UTILS_LANEEMITTER_H
