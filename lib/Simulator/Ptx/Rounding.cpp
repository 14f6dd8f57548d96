// Moves one lane of a float type between its bits and the host's floats.

#include "Simulator/Ptx/Rounding.h"

#include <cmath>

using namespace pane::sim;
using namespace pane::sim::ptx;
using llvm::APFloat;
using llvm::RoundingMode;

static float decodeByte(uint32_t bits, const llvm::fltSemantics *semantics) {
  auto tabulate = [](const llvm::fltSemantics &format) {
    std::array<float, 256> values{};
    for (unsigned byte = 0; byte < 256; ++byte)
      values[byte] = APFloat(format, llvm::APInt(8, byte)).convertToFloat();
    return values;
  };
  static const auto e4m3 = tabulate(APFloat::Float8E4M3FN());
  static const auto e5m2 = tabulate(APFloat::Float8E5M2());
  return (semantics == &APFloat::Float8E5M2() ? e5m2 : e4m3)[bits];
}

/// cvt.rn.satfinite to an 8-bit float. APFloat would take most of a cast's
/// time.
static uint32_t encodeByte(float value, int32_t mantissaBits) {
  if (std::isnan(value))
    return 0x7F;
  // The formats are E4M3, which has no infinity, and E5M2.
  int lowest = mantissaBits == 3 ? -6 : -14;
  uint32_t largest = mantissaBits == 3 ? 0x7E : 0x7B;
  float magnitude = std::min(std::abs(value), 65536.0F);
  int exponent =
      std::max(int(std::bit_cast<uint32_t>(magnitude) >> 23) - 127, lowest);
  auto perUnit = std::bit_cast<float>((127 + mantissaBits - exponent) << 23);
  // A significand that rounds up to a power of two carries into the exponent.
  uint32_t bits =
      ((exponent - lowest) << mantissaBits) + std::lrint(magnitude * perUnit);
  return (std::signbit(value) ? 0x80 : 0) | std::min(bits, largest);
}

static uint64_t encodeSlowly(double value, const llvm::fltSemantics *semantics,
                             int32_t mode, int32_t staysFinite) {
  if (std::isnan(value))
    return llvm::maxIntN(APFloat::getSizeInBits(*semantics));
  APFloat result(value);
  bool ignored = false;
  result.convert(*semantics, RoundingMode(mode), &ignored);
  if (staysFinite && !result.isFinite())
    result = APFloat::getLargest(*semantics, value < 0);
  return result.bitcastToAPInt().getZExtValue();
}

Value *ptx::decode(Builder &b, const Format &format, Value *bits) {
  if (format.getLaneBits() == 8)
    return callSimulator(b, decodeByte, b.CreateZExt(bits, b.getInt32Ty()),
                         format.semantics);
  if (format.semantics == &APFloat::BFloat())
    return b.CreateBitCast(b.CreateShl(b.CreateZExt(bits, b.getInt32Ty()), 16),
                           b.getFloatTy());
  Value *value = b.CreateBitCast(
      bits, llvm::Type::getFloatingPointTy(b.getContext(), *format.semantics));
  return format.getLaneBits() == 16 ? b.CreateFPExt(value, b.getFloatTy())
                                    : value;
}

Value *ptx::encode(Builder &b, const Format &format, Value *value) {
  unsigned width = format.getLaneBits();
  llvm::Type *type = b.getIntNTy(width);
  if (width == 64)
    return b.CreateBitCast(b.CreateFPExt(value, b.getDoubleTy()), type);
  if (width < 32 && value->getType()->isDoubleTy())
    return encode(b, format, value, RoundingMode::NearestTiesToEven);
  Value *bits = nullptr;
  if (format.semantics == &APFloat::BFloat()) {
    bits = b.CreateBitCast(value, b.getInt32Ty());
    Value *bias =
        b.CreateAdd(b.CreateAnd(b.CreateLShr(bits, 16), 1), b.getInt32(0x7FFF));
    bits = b.CreateTrunc(b.CreateLShr(b.CreateAdd(bits, bias), 16), type);
  } else {
    bits = b.CreateBitCast(
        b.CreateFPTrunc(value, width == 16 ? b.getHalfTy() : b.getFloatTy()),
        type);
  }
  return b.CreateSelect(b.CreateFCmpUNO(value, value),
                        b.getIntN(width, llvm::maxIntN(width)), bits);
}

Value *ptx::encode(Builder &b, const Format &format, Value *value,
                   RoundingMode mode, bool staysFinite) {
  unsigned width = format.getLaneBits();
  bool isNearest = mode == RoundingMode::NearestTiesToEven;
  bool isSingle = value->getType()->isFloatTy();
  if (isNearest && !staysFinite && (width >= 32 || (width == 16 && isSingle)))
    return encode(b, format, value);
  Value *bits =
      isNearest && staysFinite && width == 8 && isSingle
          ? callSimulator(b, encodeByte, value,
                          APFloat::semanticsPrecision(*format.semantics) - 1)
          : callSimulator(b, encodeSlowly,
                          b.CreateFPExt(value, b.getDoubleTy()),
                          format.semantics, int(mode), staysFinite);
  return b.CreateTrunc(bits, b.getIntNTy(width));
}

Value *ptx::flushBits(Builder &b, const Format &format, Value *bits) {
  Value *exponent =
      b.CreateAnd(bits, APFloat::getInf(*format.semantics).bitcastToAPInt());
  return b.CreateSelect(
      b.CreateIsNull(exponent),
      b.CreateAnd(bits, llvm::APInt::getSignMask(format.getLaneBits())), bits);
}

Value *ptx::saturate(Builder &b, Value *value) {
  Value *zero = llvm::ConstantFP::get(value->getType(), 0.0);
  Value *one = llvm::ConstantFP::get(value->getType(), 1.0);
  return b.CreateSelect(b.CreateFCmpOGT(value, zero),
                        b.CreateSelect(b.CreateFCmpOLT(value, one), value, one),
                        zero);
}

std::optional<RoundingMode> ptx::takeRounding(Instruction &i,
                                              StringRef suffix) {
  constexpr std::pair<StringRef, RoundingMode> modes[] = {
      {"rn", RoundingMode::NearestTiesToEven},
      {"rz", RoundingMode::TowardZero},
      {"rm", RoundingMode::TowardNegative},
      {"rp", RoundingMode::TowardPositive}};
  for (auto [name, mode] : modes)
    if (i.take((name + suffix).str()))
      return mode;
  return std::nullopt;
}
