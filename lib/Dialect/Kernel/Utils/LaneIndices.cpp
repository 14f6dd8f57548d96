// Indices and conditions that differ between lanes in a way that is known when
// compiling.

#include "Dialect/Kernel/Utils/LaneIndices.h"
#include "Analysis/LinearForm.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::pane;
using Predicate = arith::CmpIPredicate;

/// Lanes are compared as 16-bit distances from the first, not as indices.
static constexpr int64_t widestComparedRamp = INT16_MAX - 1;
/// If the remainder of the first lane is not known, each one takes a piece.
static constexpr int64_t mostUnknownRemainders = 4;

bool Ramp::hasStep(int64_t step) const {
  return llvm::all_of(llvm::enumerate(offsets), [&](auto lane) {
    return lane.value() == offsets[0] + step * int64_t(lane.index());
  });
}

static Value buildLanes(ImplicitLocOpBuilder &b, Type element,
                        ArrayRef<int64_t> numbers) {
  unsigned width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  auto bits = llvm::map_to_vector(numbers, [&](int64_t number) {
    return APInt(width, number, /*isSigned=*/true, /*implicitTrunc=*/true);
  });
  return arith::ConstantOp::create(
      b, DenseElementsAttr::get(VectorType::get(bits.size(), element), bits));
}

Value Ramp::build(ImplicitLocOpBuilder &b, Type element) const {
  Value first = base;
  if (!element.isIndex()) {
    first = b.createOrFold<arith::IndexCastOp>(b.getI64Type(), first);
    if (element != first.getType())
      first = b.createOrFold<arith::TruncIOp>(element, first);
  }
  Value steps = buildLanes(b, element, offsets);
  return b.createOrFold<arith::AddIOp>(
      b.createOrFold<vector::BroadcastOp>(steps.getType(), first), steps);
}

Value Ramp::getLane(ImplicitLocOpBuilder &b, OpFoldResult lane) const {
  Index first(b, base);
  if (std::optional<int64_t> constant = getConstantIntValue(lane))
    return first + offsets[*constant];
  if (int64_t step = offsets.back() == offsets[0] ? 0 : offsets[1] - offsets[0];
      hasStep(step))
    return first + offsets[0] + Index(b, cast<Value>(lane)) * step;
  return first + vector::ExtractOp::create(
                     b, buildLanes(b, b.getIndexType(), offsets), lane)
                     .getResult();
}

static Value buildNot(ImplicitLocOpBuilder &b, Value condition) {
  return b.createOrFold<arith::XOrIOp>(
      condition,
      arith::ConstantOp::create(b, b.getOneAttr(condition.getType())));
}

Mask LaneIndices::getMask(Value condition) const {
  auto type = VectorType::get(lanes, b.getI1Type());
  return {condition, buildNot(b, condition),
          [&b = b, type, condition] {
            return b.createOrFold<vector::BroadcastOp>(type, condition);
          },
          /*isUniform=*/true};
}

Mask LaneIndices::invert(const Mask &mask) const {
  return {mask.none, mask.all,
          [&b = b, build = mask.build] { return buildNot(b, build()); },
          mask.isUniform, mask.size};
}

Mask LaneIndices::both(const Mask &x, const Mask &y) const {
  if (matchPattern(x.all, m_One()) || matchPattern(y.none, m_One()))
    return y;
  if (matchPattern(y.all, m_One()) || matchPattern(x.none, m_One()))
    return x;
  return {b.createOrFold<arith::AndIOp>(x.all, y.all),
          b.createOrFold<arith::OrIOp>(x.none, y.none),
          [&b = b, first = x.build, second = y.build] {
            Value left = first();
            return b.createOrFold<arith::AndIOp>(left, second());
          },
          x.isUniform && y.isUniform, x.size + y.size};
}

Mask LaneIndices::either(const Mask &x, const Mask &y) const {
  return invert(both(invert(x), invert(y)));
}

/// The two extreme lanes decide for all.
Mask LaneIndices::compareSigned(Predicate predicate, const Ramp &x,
                                Value y) const {
  if (predicate == Predicate::ne)
    return invert(compareSigned(Predicate::eq, x, y));
  int64_t least = x.getLeast();
  Index first = Index(b, x.base) + least, last = Index(b, x.base) + x.getMost();
  auto holds = [&](Value lane) {
    return b.createOrFold<arith::CmpIOp>(predicate, lane, y);
  };
  bool isBelow = predicate == Predicate::slt || predicate == Predicate::sle;
  Mask mask;
  if (predicate == Predicate::eq) {
    mask.all = arith::ConstantOp::create(b, b.getBoolAttr(false));
    mask.none = b.createOrFold<arith::OrIOp>(Index(b, y).isBelow(first),
                                             last.isBelow(y));
  } else {
    mask.all = holds(isBelow ? last : first);
    mask.none = buildNot(b, holds(isBelow ? first : last));
  }
  auto distances = llvm::map_to_vector(
      x.offsets, [&](int64_t offset) { return offset - least; });
  mask.build = [&b = b, predicate, distances, first, last, y] {
    Index limit = Index(b, y).max(first - 1).min(last + 1) - first;
    Ramp limits{limit, SmallVector<int64_t, 0>(distances.size())};
    Value own = buildLanes(b, b.getI16Type(), distances);
    return b.createOrFold<arith::CmpIOp>(predicate, own,
                                         limits.build(b, b.getI16Type()));
  };
  return mask;
}

std::optional<Mask> LaneIndices::compare(Predicate predicate, const Ramp &x,
                                         Value y) const {
  using enum Predicate;
  if (x.isUniform())
    return getMask(b.createOrFold<arith::CmpIOp>(
        predicate, Index(b, x.base) + x.offsets.front(), y));
  if (static_cast<uint64_t>(x.getMost()) - x.getLeast() > widestComparedRamp ||
      predicate == ule || predicate == ugt)
    return std::nullopt;
  if (predicate != ult && predicate != uge)
    return compareSigned(predicate, x, y);

  // Lanes that would wrap around are beyond every size anyway.
  Ramp capped{Index(b, x.base).min(INT64_MAX - 1 - std::abs(x.getMost())),
              x.offsets};
  Mask isPositive = compareSigned(sge, capped, Index(b, 0));
  Mask isBelow = compareSigned(slt, capped, y);
  Mask mask =
      either(both(isPositive, isBelow), both(getMask(Index(b, y).isBelow(0)),
                                             either(isPositive, isBelow)));
  return predicate == ult ? mask : invert(mask);
}

/// The predicate that gives the same for swapped operands.
static Predicate swapSides(Predicate predicate) {
  using enum Predicate;
  for (auto [one, other] :
       {std::pair(slt, sgt), {sle, sge}, {ult, ugt}, {ule, uge}})
    if (predicate == one || predicate == other)
      return predicate == one ? other : one;
  return predicate;
}

std::optional<Mask> LaneIndices::compare(Predicate predicate, const Pieces &x,
                                         const Pieces &y) const {
  std::optional<Mask> result;
  for (const Piece &left : x)
    for (const Piece &right : y) {
      bool swaps = !right.ramp.isUniform();
      const Ramp &limit = swaps ? left.ramp : right.ramp;
      std::optional<Mask> holds =
          limit.isUniform()
              ? compare(swaps ? swapSides(predicate) : predicate,
                        swaps ? right.ramp : left.ramp,
                        Index(b, limit.base) + limit.offsets.front())
              : std::nullopt;
      if (!holds)
        return std::nullopt;
      holds = both(both(left.where, right.where), *holds);
      result = result ? either(*result, *holds) : holds;
    }
  return result;
}

void LaneIndices::append(Pieces &pieces, Mask where, Ramp ramp) const {
  if (!matchPattern(where.none, m_One()))
    pieces.push_back({std::move(where), std::move(ramp)});
}

Pieces LaneIndices::getPieces(Ramp ramp) const {
  return {{getMask(buildAll(b, {})), std::move(ramp)}};
}

Pieces LaneIndices::getUniform(Value index) const {
  return getPieces({index, SmallVector<int64_t, 0>(lanes)});
}

Pieces LaneIndices::add(const Pieces &x, const Pieces &y,
                        bool subtracts) const {
  Pieces sums;
  for (const Piece &left : x)
    for (const Piece &right : y) {
      Ramp sum = left.ramp;
      Index base(b, sum.base);
      sum.base = subtracts ? base - right.ramp.base : base + right.ramp.base;
      for (auto [offset, other] : llvm::zip(sum.offsets, right.ramp.offsets))
        offset += static_cast<uint64_t>(other) * (subtracts ? -1 : 1);
      append(sums, both(left.where, right.where), sum);
    }
  return sums;
}

Pieces LaneIndices::multiply(Pieces x, int64_t factor) const {
  for (Piece &piece : x) {
    piece.ramp.base = Index(b, piece.ramp.base) * factor;
    for (int64_t &offset : piece.ramp.offsets)
      offset *= static_cast<uint64_t>(factor);
  }
  return x;
}

Pieces LaneIndices::select(const Mask &mask, const Pieces &x,
                           const Pieces &y) const {
  if (mask.isUniform && x.size() == 1 && y.size() == 1 &&
      x[0].ramp.offsets == y[0].ramp.offsets)
    return getPieces(
        {buildSelect(b, mask.all, x[0].ramp.base, y[0].ramp.base)[0],
         x[0].ramp.offsets});
  Pieces chosen;
  for (const Piece &piece : x)
    append(chosen, both(mask, piece.where), piece.ramp);
  for (const Piece &piece : y)
    append(chosen, both(invert(mask), piece.where), piece.ramp);
  return chosen;
}

static std::optional<int64_t> findRemainder(Value index, int64_t divisor) {
  LinearForm form = LinearForm::of(index);
  if (llvm::isPowerOf2_64(divisor))
    return form.getRemainder(divisor);
  for (int64_t factor : llvm::make_second_range(form.terms))
    if (factor % divisor != 0)
      return std::nullopt;
  return llvm::mod(form.constant, divisor);
}

Pieces LaneIndices::divide(const Pieces &x, int64_t divisor,
                           bool givesRemainder) const {
  Pieces results;
  for (const auto &[where, ramp] : x) {
    // The base may be negative, since only some lanes need to count.
    Index base(b, ramp.base), size(b, divisor);
    auto addCase = [&](const Mask &lanesOfCase, int64_t remainder) {
      Ramp result{givesRemainder
                      ? Value(Index(b, 0))
                      : b.createOrFold<arith::DivSIOp>(base - remainder, size),
                  ramp.offsets};
      for (int64_t &offset : result.offsets)
        offset = givesRemainder
                     ? llvm::mod(remainder + offset, divisor)
                     : llvm::divideFloorSigned(remainder + offset, divisor);
      append(results, lanesOfCase, result);
    };
    if (ramp.isUniform()) {
      Index lane = base + ramp.offsets.front();
      append(results, where,
             {givesRemainder ? lane % divisor : lane / divisor,
              SmallVector<int64_t, 0>(lanes)});
    } else if (std::optional<int64_t> known = findRemainder(base, divisor)) {
      addCase(where, *known);
    } else if (divisor <= mostUnknownRemainders) {
      Index actual =
          (Index(b, b.createOrFold<arith::RemSIOp>(base, size)) + size) % size;
      for (int64_t remainder : llvm::seq(divisor))
        addCase(both(where, getMask(actual.equals(remainder))), remainder);
    } else {
      return {};
    }
  }
  return results;
}

Value LaneIndices::blend(const Pieces &pieces, ValueRange vectors) const {
  Value blended = vectors.back();
  for (auto [piece, vector] : llvm::zip(pieces, vectors.drop_back()))
    blended = buildSelect(
        b, piece.where.isUniform ? piece.where.all : piece.where.build(),
        vector, blended)[0];
  return blended;
}
