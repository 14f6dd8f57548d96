// Seeded random arrays.

#include "Driver/RandomArray.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/APFloat.h"

#include <bit>
#include <random>

using namespace mlir;

static double toUnitRange(uint64_t bits) {
  return static_cast<double>(static_cast<int64_t>(bits)) * 0x1p-63;
}

llvm::Expected<pane::Array> pane::makeRandomArray(const ArrayType &type,
                                                  uint64_t seed) {
  llvm::Expected<Array> array = Array::allocate(type);
  if (!array)
    return array;
  const ElementFormat &element = *type.element;
  int64_t partBytes = element.getPartBytes();
  std::mt19937_64 random(seed);
  auto fill = [&](auto makeBits) {
    for (int64_t i = 0, end = type.getBytes(); i < end; i += partBytes)
      element.writeBits(array->data() + i, makeBits(random()));
  };

  if (!element.semantics) {
    uint64_t mask = type.shape.empty() ? 15 : ~uint64_t{0};
    if (element.kind == ElementFormat::Bool)
      mask = 1;
    fill([&](uint64_t bits) { return bits & mask; });
  } else if (partBytes == sizeof(double)) {
    fill([](uint64_t bits) {
      return std::bit_cast<uint64_t>(toUnitRange(bits));
    });
  } else if (partBytes == sizeof(float)) {
    fill([](uint64_t bits) {
      return std::bit_cast<uint32_t>(static_cast<float>(toUnitRange(bits)));
    });
  } else {
    // APFloat is too slow to round every element of a large array.
    std::array<uint16_t, 4096> samples;
    for (uint16_t &sample : samples) {
      double number = toUnitRange(random());
      if (!APFloat::semanticsHasSignedRepr(*element.semantics))
        number = std::abs(number);
      sample = roundTo(APFloat(number), *element.semantics)
                   .bitcastToAPInt()
                   .getZExtValue();
    }
    fill([&](uint64_t bits) { return samples[bits % samples.size()]; });
  }
  return array;
}
