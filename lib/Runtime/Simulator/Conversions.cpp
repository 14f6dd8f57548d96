// NVIDIA's conversion instructions, as the PTX manual defines them.

#include "Runtime/Simulator.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace {
/// The formats are E4M3, which has no infinity, and E5M2.
int exponentBias(int32_t mantissaBits) { return mantissaBits == 3 ? 7 : 15; }
uint32_t largestFinite(int32_t mantissaBits) {
  return mantissaBits == 3 ? 0x7E : 0x7B;
}
} // namespace

uint32_t paneSimToBF16(float value) {
  auto bits = std::bit_cast<uint32_t>(value);
  return std::isnan(value) ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

uint32_t paneSimToF8(float value, int32_t mantissaBits) {
  if (std::isnan(value))
    return 0x7F;
  uint32_t sign = std::signbit(value) ? 0x80 : 0;
  float magnitude = std::min(std::abs(value), 65536.0F);
  int lowest = 1 - exponentBias(mantissaBits);
  int exponent =
      std::max(int(std::bit_cast<uint32_t>(magnitude) >> 23) - 127, lowest);
  auto perUnit = std::bit_cast<float>((127 + mantissaBits - exponent) << 23);
  // A significand that rounds up to a power of two carries into the exponent.
  uint32_t bits =
      ((exponent - lowest) << mantissaBits) + std::lrint(magnitude * perUnit);
  return sign | std::min(bits, largestFinite(mantissaBits));
}

float paneSimFromF8(uint32_t bits, int32_t mantissaBits) {
  uint32_t rest = bits & 0x7F;
  int exponent = std::max<int>(rest >> mantissaBits, 1);
  float magnitude =
      rest <= largestFinite(mantissaBits)
          ? std::ldexp(float(rest - ((exponent - 1) << mantissaBits)),
                       exponent - exponentBias(mantissaBits) - mantissaBits)
      : mantissaBits == 2 && rest == 0x7C ? INFINITY
                                          : NAN;
  return bits & 0x80 ? -magnitude : magnitude;
}
