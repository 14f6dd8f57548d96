// Turns scalar kernel code into code that runs several iterations as lanes.

#include "Dialect/Kernel/Utils/LaneEmitter.h"
#include "Analysis/LinearForm.h"
#include "Dialect/Kernel/Utils/Buffers.h"
#include "Signs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::pane;

/// Beyond these, an index or a condition becomes a plain vector, since each
/// use builds all its parts again.
static constexpr size_t mostPieces = 9;
static constexpr unsigned largestMask = 64;

LaneEmitter::Lanes LaneEmitter::lookup(Value scalar) const {
  auto found = known.find(scalar);
  return found == known.end() ? Lanes{scalar} : found->second;
}

std::optional<Ramp> LaneEmitter::findRamp(Value scalar) const {
  Lanes value = lookup(scalar);
  return value.pieces.size() == 1 ? std::optional(value.pieces[0].ramp)
                                  : std::nullopt;
}

Pieces LaneEmitter::findPieces(Value scalar) const {
  Lanes value = lookup(scalar);
  return value.uniform && scalar.getType().isIndex()
             ? indices.getUniform(value.uniform)
             : value.pieces;
}

std::optional<Mask> LaneEmitter::findMask(Value scalar) const {
  Lanes value = lookup(scalar);
  return value.uniform && scalar.getType().isInteger(1)
             ? indices.getMask(value.uniform)
             : value.mask;
}

void LaneEmitter::bindUniform(Value scalar, Value value) {
  known[scalar] = {value};
}

bool LaneEmitter::bindPieces(Value scalar, Pieces pieces) {
  if (pieces.empty() || pieces.size() > (blends ? mostPieces : 1) ||
      llvm::any_of(pieces, [](const Piece &piece) {
        return piece.where.size > largestMask;
      }))
    return false;
  const Ramp &ramp = pieces[0].ramp;
  if (pieces.size() > 1)
    known[scalar] = {.pieces = std::move(pieces)};
  else if (ramp.isUniform())
    bindUniform(scalar, Index(b, ramp.base) + ramp.offsets.front());
  else
    known[scalar] = {.pieces = indices.getPieces(ramp)};
  return true;
}

void LaneEmitter::bindAffine(Value scalar, Value base,
                             ArrayRef<int64_t> offsets) {
  bindPieces(scalar, indices.getPieces({base, llvm::to_vector<0>(offsets)}));
}

void LaneEmitter::bindConsecutive(Value scalar, Value base) {
  bindAffine(scalar, base, llvm::to_vector(llvm::seq(lanes)));
}

void LaneEmitter::bindVectors(ValueRange scalars, ValueRange vectors) {
  for (auto [scalar, vector] : llvm::zip_equal(scalars, vectors))
    known[scalar] = {.vector = vector};
}

Value LaneEmitter::blendRamps(const Pieces &pieces, Type element) {
  return indices.blend(pieces,
                       llvm::map_to_vector(pieces, [&](const Piece &piece) {
                         return piece.ramp.build(b, element);
                       }));
}

Value LaneEmitter::getVector(Value scalar) {
  Lanes value = lookup(scalar);
  if (value.uniform)
    return b.createOrFold<vector::BroadcastOp>(widen(scalar.getType()),
                                               value.uniform);
  if (value.mask)
    return value.mask->build();
  return value.vector ? value.vector
                      : blendRamps(value.pieces, scalar.getType());
}

Values LaneEmitter::getVectors(ValueRange scalars) {
  return llvm::map_to_vector(scalars, [&](Value v) { return getVector(v); });
}

Value LaneEmitter::getLane(Value scalar, OpFoldResult lane) {
  if (Value uniform = lookup(scalar).uniform)
    return uniform;
  if (std::optional<Ramp> ramp = findRamp(scalar))
    return ramp->getLane(b, lane);
  return vector::ExtractOp::create(b, getVector(scalar), lane);
}

/// The pieces of the index that `op` gives, if it has any.
Pieces LaneEmitter::computeIndex(Operation *op) {
  if (op->getNumResults() != 1 || !op->getResult(0).getType().isIndex() ||
      op->getNumOperands() < 2 || op->getNumRegions() != 0)
    return {};
  auto summands = getSummands(op);
  if (summands.size() == 1)
    return indices.multiply(findPieces(summands[0].first), summands[0].second);
  ValueRange pair = op->getOperands().take_back(2);
  Pieces x = findPieces(pair[0]), y = findPieces(pair[1]);
  if (x.empty() || y.empty() || x.size() * y.size() > mostPieces)
    return {};
  if (summands.size() == 2)
    return indices.add(x, y, isa<arith::SubIOp>(op));
  if (int64_t divisor = getConstantIntValue(pair[1]).value_or(0);
      isa<arith::DivUIOp, arith::RemUIOp>(op) && divisor > 0 &&
      cannotBeNegative(pair[0], op))
    return indices.divide(x, divisor, isa<arith::RemUIOp>(op));

  std::optional<Mask> takesFirst;
  if (isa<arith::SelectOp>(op))
    takesFirst = findMask(op->getOperand(0));
  else if (isa<arith::MinSIOp, arith::MaxSIOp>(op))
    // A tie goes to the ramp, so that a vector which starts there stays whole.
    takesFirst =
        indices.compare(isa<arith::MinSIOp>(op) ? arith::CmpIPredicate::sle
                                                : arith::CmpIPredicate::sge,
                        x, y);
  return takesFirst ? indices.select(*takesFirst, x, y) : Pieces();
}

bool LaneEmitter::emitCondition(Operation *op) {
  if (!isa<arith::CmpIOp, arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op))
    return false;
  Value left = op->getOperand(0), right = op->getOperand(1);
  std::optional<Mask> mask;
  if (auto test = dyn_cast<arith::CmpIOp>(op)) {
    mask = indices.compare(test.getPredicate(), findPieces(left),
                           findPieces(right));
  } else if (auto x = findMask(left), y = findMask(right); x && y) {
    if (isa<arith::AndIOp>(op))
      mask = indices.both(*x, *y);
    else if (isa<arith::OrIOp>(op))
      mask = indices.either(*x, *y);
    else if (matchPattern(right, m_One()))
      mask = indices.invert(*x);
  }
  if (!mask || mask->size > largestMask)
    return false;
  known[op->getResult(0)] =
      mask->isUniform ? Lanes{mask->all} : Lanes{.mask = mask};
  return true;
}

/// Casting the base alone avoids vectors of 64-bit indices.
bool LaneEmitter::emitIndexCast(Operation *op) {
  Operation *conversion =
      isa<arith::TruncIOp>(op) ? op->getOperand(0).getDefiningOp() : op;
  if (!isa_and_present<arith::IndexCastOp, arith::IndexCastUIOp>(conversion))
    return false;
  Pieces pieces = lookup(conversion->getOperand(0)).pieces;
  Type type = op->getResult(0).getType();
  if (pieces.empty() || type.getIntOrFloatBitWidth() > 64)
    return false;
  bindVectors(op->getResult(0), blendRamps(pieces, type));
  return true;
}

void LaneEmitter::emitElementwise(Operation *op) {
  Values operands = getVectors(op->getOperands());
  if (auto select = dyn_cast<arith::SelectOp>(op))
    if (Value condition = lookup(select.getCondition()).uniform)
      operands[0] = condition;
  auto types = llvm::map_to_vector(
      op->getResultTypes(), [&](Type type) -> Type { return widen(type); });
  bindVectors(op->getResults(),
              b.create(op->getLoc(), op->getName().getIdentifier(), operands,
                       types, op->getAttrs())
                  ->getResults());
}

/// A vector that lies in one forward piece loads only that. Others blend all.
Value LaneEmitter::emitPiecewiseLoad(Value buffer, const Pieces &pieces) {
  bool isUniform = llvm::all_of(
      pieces, [](const Piece &piece) { return piece.where.isUniform; });
  auto tryFrom = [&](auto &tryFrom, size_t next) -> Values {
    if (next == pieces.size())
      return {indices.blend(
          pieces, llvm::map_to_vector(pieces, [&](const Piece &piece) {
            return accesses.load(buffer, piece.ramp, /*mayLeave=*/true);
          }))};
    const Piece &piece = pieces[next];
    auto load = [&] {
      return Values{accesses.load(buffer, piece.ramp, isSpeculating)};
    };
    auto goOn = [&] { return tryFrom(tryFrom, next + 1); };
    if (isUniform && next + 1 == pieces.size())
      return load();
    bool isForward =
        llvm::is_sorted(piece.ramp.offsets) && !piece.ramp.isUniform();
    return isUniform || (isForward && !isSpeculating)
               ? buildIf(b, piece.where.all, load, goOn)
               : goOn();
  };
  return tryFrom(tryFrom, 0)[0];
}

Value LaneEmitter::emitLoad(Value buffer, Value index) {
  Pieces pieces = findPieces(index);
  if (pieces.size() == 1)
    return accesses.load(buffer, pieces[0].ramp, isSpeculating);
  if (!pieces.empty() && hasKnownSize(buffer))
    return emitPiecewiseLoad(buffer, pieces);
  Value addresses = getVector(index);
  return accesses.gather(buffer, lanes, isSpeculating,
                         [&](OpFoldResult lane) -> Value {
                           return vector::ExtractOp::create(b, addresses, lane);
                         });
}

void LaneEmitter::emitStore(Value value, Value buffer, Value index) {
  if (std::optional<Ramp> address = findRamp(index);
      address && succeeded(accesses.store(getVector(value), buffer, *address)))
    return;
  for (int64_t lane : llvm::seq(lanes))
    memref::StoreOp::create(b, getLane(value, b.getIndexAttr(lane)), buffer,
                            getLane(index, b.getIndexAttr(lane)));
}

/// Emits `first` and the next store as one, if they fill each other's gaps, as
/// the parts of complex numbers do. Gives the last op that it has emitted.
Operation *LaneEmitter::emitInterleavedStores(Operation *first) {
  auto even = dyn_cast<memref::StoreOp>(first);
  std::optional<Ramp> address =
      even ? findRamp(even.getIndices().front()) : std::nullopt;
  if (!address || address->hasStep(1))
    return nullptr;
  Operation *next = first->getNextNode();
  while (isPure(next) && next->getNextNode() && next->getNumRegions() == 0)
    next = next->getNextNode();
  auto odd = dyn_cast<memref::StoreOp>(next);
  if (!odd || odd.getMemRef() != even.getMemRef())
    return nullptr;
  LinearForm distance = LinearForm::of(odd.getIndices().front());
  distance.add(even.getIndices().front(), -1);
  if (!distance.equals(1))
    return nullptr;

  for (Operation *op = first->getNextNode(); op != next; op = op->getNextNode())
    emit(op);
  for (int64_t lane : llvm::seq(lanes))
    address->offsets.push_back(address->offsets[lane] + 1);
  Value both = concatenate(b, getVectors({even.getValue(), odd.getValue()}));
  if (failed(
          accesses.store(both, lookup(even.getMemRef()).uniform, *address))) {
    emit(even);
    emit(odd);
  }
  return odd;
}

/// Whether `branch` may also run in the lanes that would skip it.
static bool canSpeculate(Operation *branch) {
  WalkResult walk = branch->walk([](Operation *op) {
    if (auto load = dyn_cast<memref::LoadOp>(op))
      return WalkResult(success(hasKnownSize(load.getMemRef())));
    return WalkResult(success(isa<scf::IfOp, scf::YieldOp>(op) ||
                              (op->getNumRegions() == 0 && isPure(op))));
  });
  return branch->getNumResults() != 0 && !walk.wasInterrupted();
}

Values LaneEmitter::emitIf(Operation *op) {
  auto branch = cast<scf::IfOp>(op);
  auto then = [&] { return emit(*branch.thenBlock()); };
  auto otherwise = [&] {
    return branch.elseBlock() ? emit(*branch.elseBlock()) : Values();
  };
  auto disagree = [&] {
    return blends && canSpeculate(op) ? emitBothSides(op) : emitLaneByLane(op);
  };
  Lanes condition = lookup(branch.getCondition());
  if (condition.uniform)
    return buildIf(b, condition.uniform, then, otherwise);
  if (!condition.mask || isSpeculating)
    return disagree();
  return buildIf(b, condition.mask->all, then, [&] {
    return buildIf(b, condition.mask->none, otherwise, disagree);
  });
}

Values LaneEmitter::emitBothSides(Operation *op) {
  llvm::SaveAndRestore scope(isSpeculating, true);
  auto branch = cast<scf::IfOp>(op);
  Values taken = emit(*branch.thenBlock()), other = emit(*branch.elseBlock());
  return buildSelect(b, getVector(branch.getCondition()), taken, other);
}

Values LaneEmitter::emitFor(Operation *op) {
  auto loop = cast<scf::ForOp>(op);
  Value begin = lookup(loop.getLowerBound()).uniform;
  Value end = lookup(loop.getUpperBound()).uniform;
  Value step = lookup(loop.getStep()).uniform;
  if (!begin || !end || !step)
    return emitLaneByLane(op);
  return scf::ForOp::create(
             b, begin, end, step, getVectors(loop.getInitArgs()),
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
  for (Operation *op = &block.front(); op != &block.back();
       op = op->getNextNode())
    if (Operation *last = emitInterleavedStores(op))
      op = last;
    else
      emit(op);
  return getVectors(block.back().getOperands());
}

void LaneEmitter::emit(Operation *op) {
  SetVector<Value> inputs = getInputs(op);
  if (llvm::all_of(inputs, [&](Value v) { return lookup(v).uniform; }) &&
      !(isSpeculating && holds<memref::LoadOp>(op))) {
    IRMapping mapping;
    for (Value input : inputs)
      mapping.map(input, lookup(input).uniform);
    for (auto [result, copy] :
         llvm::zip_equal(op->getResults(), b.clone(*op, mapping)->getResults()))
      bindUniform(result, copy);
    return;
  }
  if (Pieces pieces = computeIndex(op);
      !pieces.empty() && bindPieces(op->getResult(0), std::move(pieces)))
    return;
  if (emitCondition(op) || emitIndexCast(op))
    return;
  if (OpTrait::hasElementwiseMappableTraits(op))
    return emitElementwise(op);
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return emitStore(store.getValue(), lookup(store.getMemRef()).uniform,
                     store.getIndices().front());
  if (auto load = dyn_cast<memref::LoadOp>(op)) {
    Value buffer = lookup(load.getMemRef()).uniform;
    Value index = load.getIndices().front();
    if (Value uniform = lookup(index).uniform)
      return bindUniform(load,
                         accesses.loadIfInside(buffer, Index(b, uniform)));
    return bindVectors(load.getResult(), emitLoad(buffer, index));
  }
  bindVectors(op->getResults(), isa<scf::IfOp>(op)    ? emitIf(op)
                                : isa<scf::ForOp>(op) ? emitFor(op)
                                                      : emitLaneByLane(op));
}
