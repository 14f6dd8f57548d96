// Turns scalar kernel code into code that runs several iterations as lanes.

#include "Dialect/Kernel/Utils/LaneEmitter.h"
#include "Analysis/LinearForm.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::pane;

/// A load may cover this many times the elements that it needs.
static constexpr int64_t maxLoadWaste = 4;

static bool isConsecutive(ArrayRef<int64_t> offsets, int64_t step = 1) {
  return llvm::all_of(llvm::enumerate(offsets), [&](auto lane) {
    return lane.value() == offsets[0] + step * int64_t(lane.index());
  });
}

LaneEmitter::Lanes LaneEmitter::lookup(Value scalar) const {
  auto found = known.find(scalar);
  return found == known.end() ? Lanes{scalar} : found->second;
}

Type LaneEmitter::widen(Type type) const {
  return VectorType::get(lanes, type);
}

void LaneEmitter::bindUniform(Value scalar, Value value) {
  known[scalar] = {value};
}

void LaneEmitter::bindAffine(Value scalar, Value base,
                             ArrayRef<int64_t> offsets) {
  if (llvm::all_equal(offsets))
    return bindUniform(scalar, Index(b, base) + offsets.front());
  known[scalar] = {base, llvm::to_vector<0>(offsets)};
}

void LaneEmitter::bindConsecutive(Value scalar, Value base) {
  bindAffine(scalar, base, llvm::to_vector(llvm::seq(lanes)));
}

void LaneEmitter::bindVectors(ValueRange scalars, ValueRange vectors) {
  for (auto [scalar, vector] : llvm::zip_equal(scalars, vectors))
    known[scalar] = {.vector = vector};
}

/// `base + offsets` as a vector of the type of `base`.
static Value spread(ImplicitLocOpBuilder &b, VectorType type, Value base,
                    ArrayRef<int64_t> offsets) {
  Value vector = b.createOrFold<vector::BroadcastOp>(type, base);
  if (offsets.empty())
    return vector;
  unsigned width =
      base.getType().isIndex() ? 64 : base.getType().getIntOrFloatBitWidth();
  auto steps = llvm::map_to_vector(offsets, [&](int64_t offset) {
    return APInt(width, offset, /*isSigned=*/true, /*implicitTrunc=*/true);
  });
  return arith::AddIOp::create(
      b, vector,
      arith::ConstantOp::create(b, DenseElementsAttr::get(type, steps)));
}

Value LaneEmitter::getVector(Value scalar) {
  Lanes value = lookup(scalar);
  return value.vector ? value.vector
                      : spread(b, cast<VectorType>(widen(scalar.getType())),
                               value.base, value.offsets);
}

Values LaneEmitter::getVectors(ValueRange scalars) {
  return llvm::map_to_vector(scalars, [&](Value v) { return getVector(v); });
}

Value LaneEmitter::getLane(Value scalar, OpFoldResult lane) {
  Lanes value = lookup(scalar);
  if (value.isUniform())
    return value.base;
  if (value.base) {
    Index base(b, value.base);
    if (std::optional<int64_t> constant = getConstantIntValue(lane))
      return base + value.offsets[*constant];
    int64_t step = value.offsets[1] - value.offsets[0];
    if (isConsecutive(value.offsets, step))
      return base + value.offsets[0] + Index(b, cast<Value>(lane)) * step;
  }
  return vector::ExtractOp::create(b, getVector(scalar), lane);
}

bool LaneEmitter::emitLinear(Operation *op) {
  auto summands = getSummands(op);
  if (summands.empty() || llvm::any_of(op->getOperands(), [&](Value operand) {
        return !lookup(operand).base;
      }))
    return false;
  SmallVector<int64_t> offsets(lanes);
  for (auto [summand, factor] : summands)
    for (auto [sum, offset] : llvm::zip(offsets, lookup(summand).offsets))
      sum += static_cast<uint64_t>(offset) * factor;
  Index base(b, lookup(summands[0].first).base);
  if (summands.size() == 1)
    base = base * summands[0].second;
  else if (Value right = lookup(summands[1].first).base; summands[1].second > 0)
    base = base + right;
  else
    base = base - right;
  bindAffine(op->getResult(0), base, offsets);
  return true;
}

/// Casting the base alone avoids vectors of 64-bit indices.
bool LaneEmitter::emitIndexCast(Operation *op) {
  Operation *conversion =
      isa<arith::TruncIOp>(op) ? op->getOperand(0).getDefiningOp() : op;
  if (!isa_and_present<arith::IndexCastOp, arith::IndexCastUIOp>(conversion))
    return false;
  Lanes index = lookup(conversion->getOperand(0));
  Type type = op->getResult(0).getType();
  if (index.offsets.empty() || type.getIntOrFloatBitWidth() > 64)
    return false;
  Value base = arith::IndexCastOp::create(b, b.getI64Type(), index.base);
  if (type != base.getType())
    base = arith::TruncIOp::create(b, type, base);
  bindVectors(op->getResult(0),
              spread(b, cast<VectorType>(widen(type)), base, index.offsets));
  return true;
}

void LaneEmitter::emitElementwise(Operation *op) {
  Values operands = getVectors(op->getOperands());
  if (auto select = dyn_cast<arith::SelectOp>(op))
    if (Lanes condition = lookup(select.getCondition()); condition.isUniform())
      operands[0] = condition.base;
  auto types = llvm::map_to_vector(op->getResultTypes(),
                                   [&](Type type) { return widen(type); });
  bindVectors(op->getResults(),
              b.create(op->getLoc(), op->getName().getIdentifier(), operands,
                       types, op->getAttrs())
                  ->getResults());
}

/// A bounds check is decided by the two extreme lanes.
void LaneEmitter::summarizeCondition(Operation *op) {
  if (!isa<arith::CmpIOp, arith::AndIOp>(op) ||
      !op->getResult(0).getType().isInteger(1))
    return;
  Lanes x = lookup(op->getOperand(0)), y = lookup(op->getOperand(1));
  Value isTrue = arith::ConstantOp::create(b, b.getBoolAttr(true));
  Lanes &result = known[op->getResult(0)];
  if (isa<arith::AndIOp>(op)) {
    for (Lanes *side : {&x, &y})
      if (side->isUniform()) {
        side->all = side->base;
        side->none = arith::XOrIOp::create(b, side->base, isTrue);
      }
    if (x.all && y.all) {
      result.all = arith::AndIOp::create(b, x.all, y.all);
      result.none = arith::OrIOp::create(b, x.none, y.none);
    }
    return;
  }
  using enum arith::CmpIPredicate;
  arith::CmpIPredicate predicate = cast<arith::CmpIOp>(op).getPredicate();
  if (!x.base || !y.isUniform() ||
      !llvm::is_contained({slt, sle, sgt, sge, ult}, predicate))
    return;
  if (predicate == ult) {
    // The limit is a size, unless its sign bit is set.
    Index first = Index(b, x.base) + *llvm::min_element(x.offsets);
    Index last = Index(b, x.base) + *llvm::max_element(x.offsets);
    Value isSize =
        buildAll(b, {Index(b, y.base).isAtLeast(0), last.isAtLeast(first)});
    result.all =
        buildAll(b, {isSize, first.isAtLeast(0), last.isBelow(y.base)});
    result.none =
        buildAll(b, {isSize, b.createOrFold<arith::OrIOp>(
                                 last.isBelow(0), first.isAtLeast(y.base))});
    return;
  }
  auto holdsAt = [&](int64_t offset) -> Value {
    return arith::CmpIOp::create(b, predicate, Index(b, x.base) + offset,
                                 y.base);
  };
  Value hardest = holdsAt(*llvm::max_element(x.offsets));
  Value easiest = holdsAt(*llvm::min_element(x.offsets));
  if (predicate == sgt || predicate == sge)
    std::swap(hardest, easiest);
  result.all = hardest;
  result.none = arith::XOrIOp::create(b, easiest, isTrue);
}

Value LaneEmitter::emitLoad(Value buffer, Value index) {
  Type element = cast<MemRefType>(buffer.getType()).getElementType();
  Lanes address = lookup(index);
  int64_t first = 0, range = std::numeric_limits<int64_t>::max();
  if (address.base) {
    first = *llvm::min_element(address.offsets);
    range = *llvm::max_element(address.offsets) - first + 1;
  }
  if (range > maxLoadWaste * lanes) {
    Values elements;
    for (int64_t lane : llvm::seq(lanes))
      elements.push_back(memref::LoadOp::create(
          b, buffer, getLane(index, b.getIndexAttr(lane))));
    return vector::FromElementsOp::create(b, widen(element), elements);
  }

  // The last piece moves back, so that no load passes the last lane's element.
  int64_t width = std::min(lanes, range);
  Value gathered;
  SmallVector<int64_t> mask(lanes, 0);
  for (int64_t next = 0; next < range; next += width) {
    int64_t start = first + std::min(next, range - width);
    Value piece =
        vector::LoadOp::create(b, VectorType::get(width, element), buffer,
                               Value(Index(b, address.base) + start));
    int64_t shift = gathered ? lanes : 0;
    for (auto [source, offset] : llvm::zip_equal(mask, address.offsets))
      if (offset >= first + next && offset < start + width)
        source = shift + offset - start;
    if (gathered || width == range) {
      gathered = b.createOrFold<vector::ShuffleOp>(gathered ? gathered : piece,
                                                   piece, mask);
      mask = llvm::to_vector(llvm::seq(lanes));
    } else {
      gathered = piece;
    }
  }
  return gathered;
}

void LaneEmitter::emitStore(Value value, Value buffer, Value index) {
  Lanes address = lookup(index);
  bool forward = isConsecutive(address.offsets);
  if (!address.offsets.empty() &&
      (forward || isConsecutive(address.offsets, -1))) {
    Value vector = getVector(value);
    if (!forward)
      vector = vector::ShuffleOp::create(
          b, vector, vector, llvm::to_vector(llvm::reverse(llvm::seq(lanes))));
    Value start = Index(b, address.base) + *llvm::min_element(address.offsets);
    vector::StoreOp::create(b, vector, buffer, start);
    return;
  }
  for (int64_t lane : llvm::seq(lanes))
    memref::StoreOp::create(b, getLane(value, b.getIndexAttr(lane)), buffer,
                            getLane(index, b.getIndexAttr(lane)));
}

Values LaneEmitter::emitIf(Operation *op) {
  auto branch = cast<scf::IfOp>(op);
  auto then = [&] { return emit(*branch.thenBlock()); };
  auto otherwise = [&] {
    return branch.elseBlock() ? emit(*branch.elseBlock()) : Values();
  };
  Lanes condition = lookup(branch.getCondition());
  if (condition.isUniform())
    return buildIf(b, condition.base, then, otherwise);
  if (!condition.all)
    return emitLaneByLane(op);
  return buildIf(b, condition.all, then, [&] {
    return buildIf(b, condition.none, otherwise,
                   [&] { return emitDivergentIf(op); });
  });
}

/// Runs both sides, and selects.
Values LaneEmitter::emitDivergentIf(Operation *op) {
  // Narrower elements have no masked load before AVX-512.
  constexpr unsigned fewestBits = 32;
  auto branch = cast<scf::IfOp>(op);
  auto isHarmless = [](Operation &op) {
    return op.getNumRegions() == 0 && isPure(&op);
  };
  // The vector code of this side is there already, and shows each load's lanes.
  auto takesMask = [&](Operation &op) {
    auto load = dyn_cast<memref::LoadOp>(op);
    if (!load)
      return isHarmless(op);
    Lanes address = lookup(load.getIndices().front());
    return !address.offsets.empty() && isConsecutive(address.offsets) &&
           load.getType().isIntOrFloat() &&
           load.getType().getIntOrFloatBitWidth() >= fewestBits;
  };
  if (!hasMasks || !branch.elseBlock() ||
      !llvm::all_of(*branch.thenBlock(), takesMask) ||
      !llvm::all_of(*branch.elseBlock(), isHarmless))
    return emitLaneByLane(op);

  Value mask = getVector(branch.getCondition());
  for (Operation &inner : branch.thenBlock()->without_terminator()) {
    auto load = dyn_cast<memref::LoadOp>(inner);
    if (!load) {
      emit(&inner);
      continue;
    }
    Lanes address = lookup(load.getIndices().front());
    auto type = cast<VectorType>(widen(load.getType()));
    Value loaded = vector::MaskedLoadOp::create(
        b, type, lookup(load.getMemRef()).base,
        Value(Index(b, address.base) + address.offsets.front()), mask,
        arith::ConstantOp::create(b, b.getZeroAttr(type)));
    bindVectors(load.getResult(), loaded);
  }
  Values taken = getVectors(branch.thenYield().getOperands());
  return buildSelect(b, mask, taken, emit(*branch.elseBlock()));
}

Values LaneEmitter::emitFor(Operation *op) {
  auto loop = cast<scf::ForOp>(op);
  Lanes begin = lookup(loop.getLowerBound());
  Lanes end = lookup(loop.getUpperBound()), step = lookup(loop.getStep());
  if (!begin.isUniform() || !end.isUniform() || !step.isUniform())
    return emitLaneByLane(op);
  return scf::ForOp::create(
             b, begin.base, end.base, step.base, getVectors(loop.getInitArgs()),
             [&](OpBuilder &, Location, Value i, ValueRange carried) {
               bindUniform(loop.getInductionVar(), i);
               bindVectors(loop.getRegionIterArgs(), carried);
               scf::YieldOp::create(b, emit(*loop.getBody()));
             },
             loop.getUnsignedCmp())
      .getResults();
}

Values LaneEmitter::emitLaneByLane(Operation *op) {
  Values inits;
  for (Type type : op->getResultTypes())
    inits.push_back(arith::ConstantOp::create(b, b.getZeroAttr(widen(type))));
  auto runLane = [&](Index lane, ValueRange vectors) {
    IRMapping mapping;
    for (Value input : getInputs(op))
      mapping.map(input, getLane(input, Value(lane)));
    Values next;
    for (auto [result, vector] :
         llvm::zip_equal(b.clone(*op, mapping)->getResults(), vectors))
      next.push_back(vector::InsertOp::create(b, result, vector,
                                              OpFoldResult(Value(lane))));
    return next;
  };
  return buildFor(b, Index(b, 0), Index(b, lanes), inits, runLane)
      ->getResults();
}

Values LaneEmitter::emit(Block &block) {
  for (Operation &op : block.without_terminator())
    emit(&op);
  return getVectors(block.back().getOperands());
}

void LaneEmitter::emit(Operation *op) {
  SetVector<Value> inputs = getInputs(op);
  if (llvm::all_of(inputs, [&](Value v) { return lookup(v).isUniform(); })) {
    IRMapping mapping;
    for (Value input : inputs)
      mapping.map(input, lookup(input).base);
    for (auto [result, copy] :
         llvm::zip_equal(op->getResults(), b.clone(*op, mapping)->getResults()))
      bindUniform(result, copy);
    return;
  }
  if (emitLinear(op) || emitIndexCast(op))
    return;
  if (OpTrait::hasElementwiseMappableTraits(op)) {
    emitElementwise(op);
    return summarizeCondition(op);
  }
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return emitStore(store.getValue(), lookup(store.getMemRef()).base,
                     store.getIndices().front());

  Values results;
  if (auto load = dyn_cast<memref::LoadOp>(op))
    results = {
        emitLoad(lookup(load.getMemRef()).base, load.getIndices().front())};
  else if (isa<scf::IfOp>(op))
    results = emitIf(op);
  else if (isa<scf::ForOp>(op))
    results = emitFor(op);
  else
    results = emitLaneByLane(op);
  bindVectors(op->getResults(), results);
}
