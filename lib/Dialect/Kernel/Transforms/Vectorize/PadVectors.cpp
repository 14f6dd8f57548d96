// Gives each vector a power of two of lanes.

#include "PadVectors.h"
#include "Dialect/Kernel/Utils/LaneAccesses.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::pane;

static VectorType pad(VectorType type) {
  return VectorType::get(llvm::PowerOf2Ceil(type.getNumElements()),
                         type.getElementType());
}

namespace {
class Padder {
public:
  /// Ops must come after those that they use.
  void visit(Operation *op) {
    for (Region &region : op->getRegions())
      retype(region.getArguments());
    ImplicitLocOpBuilder b(op->getLoc(), op);
    if (auto load = dyn_cast<vector::LoadOp>(op))
      return loadInParts(b, load);
    if (auto store = dyn_cast<vector::StoreOp>(op))
      return storeInParts(b, store);
    if (auto shuffle = dyn_cast<vector::ShuffleOp>(op))
      padMask(shuffle);
    else if (auto constant = dyn_cast<arith::ConstantOp>(op))
      padConstant(constant);
    else if (auto list = dyn_cast<vector::FromElementsOp>(op))
      while (!llvm::isPowerOf2_64(list.getNumOperands()))
        list.getElementsMutable().append(list.getElements().back());
    else if (auto masked = dyn_cast<vector::MaskedLoadOp>(op))
      switchOffPadding(b, masked);
    else if (op->hasTrait<OpTrait::Elementwise>() && !isSpeculatable(op))
      // A division must not trap in a lane that nothing uses.
      for (OpOperand &operand : op->getOpOperands())
        if (used.contains(operand.get()))
          operand.set(fillPadding(b, operand.get(), operand.get()));
    retype(op->getResults());
  }

private:
  int64_t countUsed(Value vector) {
    return used.lookup_or(vector, getShape(vector)[0]);
  }

  void retype(ValueRange values) {
    for (Value value : values)
      if (auto type = dyn_cast<VectorType>(value.getType());
          type && type != pad(type)) {
        used[value] = type.getNumElements();
        value.setType(pad(type));
      }
  }

  /// `vector` with the first lane of `filler` in its padding.
  Value fillPadding(ImplicitLocOpBuilder &b, Value vector, Value filler) {
    int64_t lanes = getShape(vector)[0];
    auto mask = llvm::to_vector(llvm::seq(countUsed(vector)));
    mask.resize(lanes, lanes);
    return vector::ShuffleOp::create(b, vector, filler, mask);
  }

  /// 48 lanes are 32 and 16.
  void loadInParts(ImplicitLocOpBuilder &b, vector::LoadOp load) {
    VectorType type = load.getVectorType();
    if (type == pad(type))
      return;
    auto loadFrom = [&](auto &loadFrom, int64_t first) -> Value {
      int64_t rest = type.getNumElements() - first,
              count = llvm::bit_floor<uint64_t>(rest);
      Value part = vector::LoadOp::create(
          b, VectorType::get(count, type.getElementType()), load.getBase(),
          Value(Index(b, load.getIndices()[0]) + first));
      return count == rest
                 ? part
                 : concatenate(
                       b, {part, resize(b, loadFrom(loadFrom, first + count),
                                        count)});
    };
    Value padded = loadFrom(loadFrom, 0);
    used[padded] = type.getNumElements();
    load.getResult().replaceAllUsesWith(padded);
    load.erase();
  }

  void storeInParts(ImplicitLocOpBuilder &b, vector::StoreOp store) {
    Value vector = store.getValueToStore();
    if (!used.contains(vector))
      return;
    for (int64_t first = 0, count = 0; first < countUsed(vector);
         first += count) {
      count = llvm::bit_floor<uint64_t>(countUsed(vector) - first);
      Value part = vector::ShuffleOp::create(
          b, vector, vector, llvm::to_vector(llvm::seq(first, first + count)));
      Value start = Index(b, store.getIndices()[0]) + first;
      auto copy = cast<vector::StoreOp>(b.clone(*store));
      copy.getValueToStoreMutable().assign(part);
      copy.getIndicesMutable().assign(start);
    }
    store.erase();
  }

  void padMask(vector::ShuffleOp shuffle) {
    int64_t before = countUsed(shuffle.getV1()),
            after = getShape(shuffle.getV1())[0];
    auto mask = llvm::map_to_vector(shuffle.getMask(), [&](int64_t source) {
      return source < before ? source : source - before + after;
    });
    mask.resize(llvm::PowerOf2Ceil(mask.size()),
                vector::ShuffleOp::kPoisonIndex);
    shuffle.setMask(mask);
  }

  static void padConstant(arith::ConstantOp constant) {
    auto lanes = dyn_cast<DenseElementsAttr>(constant.getValue());
    if (!lanes)
      return;
    VectorType type = pad(cast<VectorType>(lanes.getType()));
    auto values = llvm::to_vector(lanes.getValues<Attribute>());
    values.resize(type.getNumElements(), values.back());
    constant.setValueAttr(DenseElementsAttr::get(type, values));
  }

  void switchOffPadding(ImplicitLocOpBuilder &b, vector::MaskedLoadOp load) {
    Value mask = load.getMask();
    if (used.contains(mask))
      load.getMaskMutable().assign(fillPadding(
          b, mask,
          arith::ConstantOp::create(b, b.getZeroAttr(mask.getType()))));
  }

  /// The lanes that each padded vector had.
  DenseMap<Value, int64_t> used;
};
} // namespace

void pane::padVectors(kernel::ParallelOp loop) {
  SmallVector<Operation *> ops;
  loop->walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  Padder padder;
  for (Operation *op : ops)
    padder.visit(op);
}
