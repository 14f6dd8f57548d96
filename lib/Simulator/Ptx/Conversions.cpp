// PTX's `cvt`.

#include "Simulator/Ptx/Rounding.h"

using namespace pane::sim;
using namespace pane::sim::ptx;
using llvm::RoundingMode;
namespace Intrinsic = llvm::Intrinsic;

static Value *roundToWhole(Builder &b, Value *value, RoundingMode mode) {
  return b.CreateUnaryIntrinsic(
      mode == RoundingMode::TowardZero       ? Intrinsic::trunc
      : mode == RoundingMode::TowardNegative ? Intrinsic::floor
      : mode == RoundingMode::TowardPositive ? Intrinsic::ceil
                                             : Intrinsic::roundeven,
      value);
}

static uint64_t roundInteger(uint64_t value, int32_t isSigned,
                             const llvm::fltSemantics *semantics,
                             int32_t mode) {
  llvm::APFloat result(*semantics);
  result.convertFromAPInt(llvm::APInt(64, value), isSigned, RoundingMode(mode));
  return result.bitcastToAPInt().getZExtValue();
}

static Value *convertInteger(Instruction &i, const Format &to,
                             const Format &from) {
  Builder &b = i.b;
  Value *value = i.read(1, from.bits);
  llvm::Type *type = b.getIntNTy(to.bits);
  if (!to.isFloat())
    return b.CreateIntCast(value, type, from.isSigned());
  std::optional<RoundingMode> mode = takeRounding(i);
  i.require(mode && to.lanes == 1);
  if (mode == RoundingMode::NearestTiesToEven && to.bits >= 32) {
    llvm::Type *real = to.bits == 32 ? b.getFloatTy() : b.getDoubleTy();
    return b.CreateBitCast(from.isSigned() ? b.CreateSIToFP(value, real)
                                           : b.CreateUIToFP(value, real),
                           type);
  }
  return b.CreateTrunc(
      callSimulator(b, roundInteger,
                    b.CreateIntCast(value, b.getInt64Ty(), from.isSigned()),
                    from.isSigned(), to.semantics, int(*mode)),
      type);
}

/// The result saturates. NaN gives 0, or the top bit if either side has 64.
static Value *convertToInteger(Builder &b, const Format &to, Value *whole) {
  Value *result = b.CreateIntrinsic(
      b.getIntNTy(to.bits),
      to.isSigned() ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, whole);
  if (to.bits != 64 && !whole->getType()->isDoubleTy())
    return result;
  return b.CreateSelect(b.CreateFCmpUNO(whole, whole),
                        b.getInt(llvm::APInt::getSignMask(to.bits)), result);
}

static Value *convertFloat(Instruction &i, const Format &to,
                           const Format &from) {
  Builder &b = i.b;
  std::optional<RoundingMode> toWhole = takeRounding(i, "i");
  std::optional<RoundingMode> mode = takeRounding(i);
  bool flushes = i.take("ftz"), saturates = i.take("sat");
  bool staysFinite = i.take("satfinite");
  bool narrows = to.getLaneBits() < from.getLaneBits();
  i.require(to.isFloat() ? mode || !narrows : toWhole && from.lanes == 1);
  i.require(from.lanes <= to.lanes);

  llvm::SmallVector<Value *, 2> results;
  for (unsigned lane = 0; lane < to.lanes; ++lane) {
    // Of two scalar operands, the first goes to the high half.
    Value *bits = from.lanes == 1
                      ? i.read(to.lanes - lane, from.bits)
                      : i.getLane(i.read(1, from.bits), lane, from.bits / 2);
    if (flushes && from.name == "f32")
      bits = flushBits(b, from, bits);
    Value *value = decode(b, from, bits);
    if (toWhole)
      value = roundToWhole(b, value, *toWhole);
    if (!to.isFloat())
      return convertToInteger(b, to, value);
    bits = encode(b, to, saturates ? saturate(b, value) : value,
                  mode.value_or(RoundingMode::NearestTiesToEven), staysFinite);
    results.push_back(flushes && to.name == "f32" ? flushBits(b, to, bits)
                                                  : bits);
  }
  return i.joinLanes(results);
}

void ptx::convert(Instruction &i) {
  const Format &to = i.takeFormat();
  const Format &from = i.takeFormat();
  i.write(i[0],
          from.isFloat() ? convertFloat(i, to, from)
                         : convertInteger(i, to, from),
          to.isSigned());
}
