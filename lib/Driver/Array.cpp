// Row-major arrays in host memory, and their types.

#include "Driver/Array.h"
#include "Support/Error.h"
#include "Support/Limits.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <bit>
#include <cstring>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

static_assert(std::endian::native == std::endian::little);

ArrayRef<Element> Element::getAll() {
  static const Element elements[] = {
      {"i1", "bool", "b1", "uint8_t", Bool, 1},
      {"i8", "int8", "i1", "int8_t", Signed, 1},
      {"i16", "int16", "i2", "int16_t", Signed, 2},
      {"i32", "int32", "i4", "int32_t", Signed, 4},
      {"i64", "int64", "i8", "int64_t", Signed, 8},
      {"ui8", "uint8", "u1", "uint8_t", Unsigned, 1},
      {"ui16", "uint16", "u2", "uint16_t", Unsigned, 2},
      {"ui32", "uint32", "u4", "uint32_t", Unsigned, 4},
      {"ui64", "uint64", "u8", "uint64_t", Unsigned, 8},
      {"f8E4M3FN", "float8_e4m3fn", "V1", "uint8_t", Float, 1,
       &APFloat::Float8E4M3FN()},
      {"f8E5M2", "float8_e5m2", "V1", "uint8_t", Float, 1,
       &APFloat::Float8E5M2()},
      {"f16", "float16", "f2", "uint16_t", Float, 2, &APFloat::IEEEhalf()},
      {"bf16", "bfloat16", "V2", "uint16_t", Float, 2, &APFloat::BFloat()},
      {"f32", "float32", "f4", "float", Float, 4, &APFloat::IEEEsingle()},
      {"f64", "float64", "f8", "double", Float, 8, &APFloat::IEEEdouble()},
      {"complex<f32>", "complex64", "c8", "float", Complex, 8,
       &APFloat::IEEEsingle()},
      {"complex<f64>", "complex128", "c16", "double", Complex, 16,
       &APFloat::IEEEdouble()},
  };
  return elements;
}

const Element *Element::find(StringRef Element::*field, StringRef value) {
  for (const Element &element : getAll())
    if (element.*field == value)
      return &element;
  return nullptr;
}

uint64_t Element::readBits(const char *data) const {
  uint64_t bits = 0;
  std::memcpy(&bits, data, getPartBytes());
  return bits;
}

void Element::writeBits(char *data, uint64_t bits) const {
  std::memcpy(data, &bits, getPartBytes());
}

double Element::readFloat(const char *data) const {
  uint64_t bits = readBits(data);
  if (getPartBytes() == sizeof(double))
    return std::bit_cast<double>(bits);
  if (getPartBytes() == sizeof(float))
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return APFloat(*semantics, APInt(8 * bytes, bits)).convertToDouble();
}

bool ArrayType::isStatic() const { return !llvm::is_contained(shape, dynamic); }

bool ArrayType::accepts(const ArrayType &actual) const {
  return element == actual.element &&
         std::ranges::equal(shape, actual.shape, [](int64_t own, int64_t size) {
           return own == dynamic || own == size;
         });
}

static int64_t multiplySizes(int64_t product, ArrayRef<int64_t> sizes) {
  for (int64_t size : sizes)
    if (llvm::MulOverflow(product, size, product))
      product = std::numeric_limits<int64_t>::max();
  return product;
}

int64_t ArrayType::getNumElements() const { return multiplySizes(1, shape); }

int64_t ArrayType::getBytes() const {
  return multiplySizes(element->bytes, shape);
}

std::string ArrayType::str() const {
  std::string text;
  for (int64_t size : shape)
    text += (size == dynamic ? "?" : std::to_string(size)) + "x";
  return text + element->name.str();
}

Expected<ArrayType> ArrayType::parse(StringRef text) {
  ArrayType type;
  StringRef rest = text.trim();
  while (!rest.empty() && llvm::isDigit(rest.front()))
    if (rest.consumeInteger(10, type.shape.emplace_back()) ||
        !rest.consume_front("x"))
      return badInput("has the type '" + text +
                      "', which is not of the form 2x3xf32");
  if (rest.starts_with("si"))
    rest = rest.drop_front();
  type.element = Element::find(&Element::name, rest == "index" ? "i64" : rest);
  if (type.element) {
    if (auto passed = findPassedLimit(type.shape, type.element->bytes))
      return badInput(*passed);
    return type;
  }
  auto names = llvm::map_range(Element::getAll(),
                               [](const Element &each) { return each.name; });
  return badInput("has the unknown element type '" + rest +
                  "'; the types are " + llvm::join(names, ", "));
}

Error pane::checkFitsInMemory(ArrayRef<ArrayType> types) {
  double total = 0;
  for (const ArrayType &type : types)
    total += type.getBytes();
  if (total <= paneMemoryLimit())
    return Error::success();
  constexpr double gib = 1 << 30;
  const ArrayType &largest =
      *std::ranges::max_element(types, {}, &ArrayType::getBytes);
  return badInput(llvm::formatv(
      "needs {0:F1} GiB of memory, with {1:F1} GiB for {2}, but this machine "
      "has {3:F1} GiB",
      total / gib, largest.getBytes() / gib, largest.str(),
      paneMemoryLimit() / gib));
}

Expected<Array> Array::allocate(const ArrayType &type) {
  if (void *memory = paneTryAllocate(type.getBytes()))
    return Array(type, memory);
  if (Error error = checkFitsInMemory(type))
    return error;
  return badInput("does not fit in the memory that is left: it is " +
                  type.str());
}

template <size_t Bytes>
static void gatherRow(const char *source, int64_t stride, int64_t count,
                      char *target) {
  for (int64_t i = 0; i < count; ++i)
    std::memcpy(target + i * Bytes, source + i * stride, Bytes);
}

/// Gives the end of what it wrote.
static char *gatherBlock(ArrayRef<int64_t> shape, ArrayRef<int64_t> strides,
                         int64_t bytes, const char *source, char *target) {
  if (shape.size() > 1) {
    for (int64_t i = 0; i < shape[0]; ++i)
      target = gatherBlock(shape.drop_front(), strides.drop_front(), bytes,
                           source + i * strides[0], target);
    return target;
  }
  int64_t count = shape.empty() ? 1 : shape[0];
  static constexpr std::array rowCopiers = {
      gatherRow<1>, gatherRow<2>, gatherRow<4>, gatherRow<8>, gatherRow<16>};
  if (shape.empty() || strides[0] == bytes)
    std::memcpy(target, source, count * bytes);
  else
    rowCopiers[llvm::Log2_64(bytes)](source, strides[0], count, target);
  return target + count * bytes;
}

void pane::gatherElements(const ArrayType &type, const char *source,
                          ArrayRef<int64_t> byteStrides, char *target) {
  if (type.getNumElements() > 0)
    gatherBlock(type.shape, byteStrides, type.element->bytes, source, target);
}
