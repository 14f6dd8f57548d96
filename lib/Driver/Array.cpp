// Row-major arrays in host memory, and their types.

#include "Driver/Array.h"
#include "Support/Error.h"
#include "Support/Limits.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstring>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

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
  if (rest.starts_with("?"))
    return badInput(
        "has the type '" + text +
        "', but each size must be a number; a ? belongs in the program");
  if (rest.starts_with("si"))
    rest = rest.drop_front();
  type.element =
      ElementFormat::find(&ElementFormat::name, rest == "index" ? "i64" : rest);
  if (type.element) {
    if (auto passed = findPassedLimit(type.shape, type.element->bytes))
      return badInput(*passed);
    return type;
  }
  auto names =
      llvm::map_range(ElementFormat::getAll(),
                      [](const ElementFormat &each) { return each.name; });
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
