// The one table of element types, and rounding to its floats.

#include "Support/Formats.h"
#include "llvm/Support/Error.h"

#include <bit>
#include <cmath>
#include <cstring>

using namespace llvm;
using namespace mlir;
using pane::ElementFormat;

static_assert(std::endian::native == std::endian::little);
static constexpr auto toNearest = APFloat::rmNearestTiesToEven;

/// Of those with one `npyCode`, the first is what a file holds by default.
ArrayRef<ElementFormat> ElementFormat::getAll() {
  static const ElementFormat formats[] = {
      {"i1", "pred", "bool", "b1", "uint8_t", 6, Bool, 8},
      {"i8", "s8", "int8", "i1", "int8_t", 0, Signed, 8},
      {"i16", "s16", "int16", "i2", "int16_t", 0, Signed, 16},
      {"i32", "s32", "int32", "i4", "int32_t", 0, Signed, 32},
      {"i64", "s64", "int64", "i8", "int64_t", 0, Signed, 64},
      {"ui8", "u8", "uint8", "u1", "uint8_t", 1, Unsigned, 8},
      {"ui16", "u16", "uint16", "u2", "uint16_t", 1, Unsigned, 16},
      {"ui32", "u32", "uint32", "u4", "uint32_t", 1, Unsigned, 32},
      {"ui64", "u64", "uint64", "u8", "uint64_t", 1, Unsigned, 64},
      {"f8E4M3FN", "f8e4m3fn", "float8_e4m3fn", "V1", "uint8_t", 10, Float, 8,
       &APFloat::Float8E4M3FN()},
      {"f8E5M2", "f8e5m2", "float8_e5m2", "V1", "uint8_t", 12, Float, 8,
       &APFloat::Float8E5M2()},
      {"f16", "f16", "float16", "f2", "uint16_t", 2, Float, 16,
       &APFloat::IEEEhalf()},
      {"bf16", "bf16", "bfloat16", "V2", "uint16_t", 4, Float, 16,
       &APFloat::BFloat()},
      {"f32", "f32", "float32", "f4", "float", 2, Float, 32,
       &APFloat::IEEEsingle()},
      {"f64", "f64", "float64", "f8", "double", 2, Float, 64,
       &APFloat::IEEEdouble()},
      {"complex<f32>", "c64", "complex64", "c8", "float", 5, Complex, 32,
       &APFloat::IEEEsingle()},
      {"complex<f64>", "c128", "complex128", "c16", "double", 5, Complex, 64,
       &APFloat::IEEEdouble()},
      {"f8E3M4", "f8e3m4", "float8_e3m4", "V1", "uint8_t", 7, Float, 8,
       &APFloat::Float8E3M4()},
      {"f8E4M3", "f8e4m3", "float8_e4m3", "V1", "uint8_t", 8, Float, 8,
       &APFloat::Float8E4M3()},
      {"f8E4M3B11FNUZ", "f8e4m3b11fnuz", "float8_e4m3b11fnuz", "V1", "uint8_t",
       9, Float, 8, &APFloat::Float8E4M3B11FNUZ()},
      {"f8E4M3FNUZ", "f8e4m3fnuz", "float8_e4m3fnuz", "V1", "uint8_t", 11,
       Float, 8, &APFloat::Float8E4M3FNUZ()},
      {"f8E5M2FNUZ", "f8e5m2fnuz", "float8_e5m2fnuz", "V1", "uint8_t", 13,
       Float, 8, &APFloat::Float8E5M2FNUZ()},
      {"f8E8M0FNU", "f8e8m0fnu", "float8_e8m0fnu", "V1", "uint8_t", 14, Float,
       8, &APFloat::Float8E8M0FNU()},
      {"f6E2M3FN", "f6e2m3fn", "float6_e2m3fn", "V1", "uint8_t", 15, Float, 6,
       &APFloat::Float6E2M3FN()},
      {"f6E3M2FN", "f6e3m2fn", "float6_e3m2fn", "V1", "uint8_t", 16, Float, 6,
       &APFloat::Float6E3M2FN()},
      {"f4E2M1FN", "f4e2m1fn", "float4_e2m1fn", "V1", "uint8_t", 17, Float, 4,
       &APFloat::Float4E2M1FN()},
      {"i2", "s2", "int2", "V1", "uint8_t", 0, Signed, 2},
      {"i4", "s4", "int4", "V1", "uint8_t", 0, Signed, 4},
      {"ui2", "u2", "uint2", "V1", "uint8_t", 1, Unsigned, 2},
      {"ui4", "u4", "uint4", "V1", "uint8_t", 1, Unsigned, 4},
  };
  return formats;
}

const ElementFormat *ElementFormat::find(StringRef ElementFormat::*field,
                                         StringRef value) {
  for (const ElementFormat &format : getAll())
    if (format.*field == value)
      return &format;
  return nullptr;
}

uint64_t ElementFormat::readBits(const char *data) const {
  uint64_t value = 0;
  std::memcpy(&value, data, getPartBytes());
  return value & maskTrailingOnes<uint64_t>(bits);
}

void ElementFormat::writeBits(char *data, uint64_t value) const {
  value &= maskTrailingOnes<uint64_t>(bits);
  std::memcpy(data, &value, getPartBytes());
}

double ElementFormat::readFloat(const char *data) const {
  uint64_t value = readBits(data);
  if (bits == 64)
    return std::bit_cast<double>(value);
  if (bits == 32)
    return std::bit_cast<float>(static_cast<uint32_t>(value));
  return toDouble(APFloat(*semantics, APInt(bits, value)));
}

bool pane::hasNegativeZero(const fltSemantics &semantics) {
  return APFloat::semanticsHasZero(semantics) &&
         APFloat::getZero(semantics, /*Negative=*/true).isNegative();
}

bool pane::lacksNaNOrZero(const fltSemantics &semantics) {
  return !APFloat::semanticsHasNaN(semantics) ||
         !APFloat::semanticsHasZero(semantics);
}

double pane::toDouble(const APFloat &value) {
  double number = value.convertToDouble();
  return value.isNaN() && !std::isnan(number) ? NAN : number;
}

/// For a format that is only an exponent. A tie goes up.
static APFloat roundToPowerOfTwo(const APFloat &value,
                                 const fltSemantics &semantics) {
  if (!value.isFiniteNonZero() || value.isNegative())
    return APFloat::getNaN(semantics);
  int exponent = ilogb(value), least = APFloat::semanticsMinExponent(semantics);
  exponent += scalbn(value, -exponent, toNearest) >=
              APFloat(value.getSemantics(), "1.5");
  if (exponent > APFloat::semanticsMaxExponent(semantics))
    return APFloat::getNaN(semantics);
  return {semantics, APInt(APFloat::getSizeInBits(semantics),
                           std::max(exponent - least, 0))};
}

APFloat pane::roundTo(APFloat value, const fltSemantics &semantics) {
  bool losesInfo = false;
  // APFloat's conversions between two small formats are not all defined.
  if (APFloat::getSizeInBits(value.getSemantics()) <= 16)
    value = APFloat(toDouble(value));
  if (!APFloat::semanticsHasZero(semantics))
    return roundToPowerOfTwo(value, semantics);
  if (!APFloat::semanticsHasNaN(semantics) && !value.isFinite())
    return value.isNaN() ? APFloat::getZero(semantics)
                         : APFloat::getLargest(semantics, value.isNegative());
  value.convert(semantics, toNearest, &losesInfo);
  return value;
}

std::optional<APFloat> pane::parseFloat(StringRef text,
                                        const fltSemantics &semantics,
                                        bool mayOverflow) {
  bool isDirect = APFloat::semanticsHasInf(semantics);
  APFloat number(isDirect ? semantics : APFloat::IEEEquad());
  auto status = expectedToOptional(number.convertFromString(text, toNearest));
  if (!status || (!mayOverflow && (*status & APFloat::opOverflow)))
    return std::nullopt;
  if (isDirect)
    return number;
  APFloat rounded = roundTo(number, semantics);
  bool saturates = !APFloat::semanticsHasNaN(semantics) &&
                   abs(number) > roundTo(APFloat::getLargest(semantics),
                                         APFloat::IEEEquad());
  if (rounded.isNaN() != number.isNaN() || saturates)
    return std::nullopt;
  return rounded;
}
