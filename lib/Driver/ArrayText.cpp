// Arrays as they are typed and printed on a command line.

#include "Driver/ArrayText.h"
#include "Driver/Npy.h"
#include "Support/Error.h"
#include "Support/Limits.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::pane;
using llvm::Expected;

static std::optional<uint64_t> parseReal(StringRef text,
                                         const ElementFormat &element) {
  std::string lower = text.lower();
  StringRef word = lower;
  if (!word.consume_front("-"))
    word.consume_front("+");
  if (word == "nan")
    lower = "nan";
  if (word == "inf" || word == "infinity")
    lower = text.starts_with("-") ? "-inf" : "inf";
  auto value = parseFloat(lower, *element.semantics, /*mayOverflow=*/true);
  if (!value || (value->isNaN() && lower != "nan"))
    return std::nullopt;
  return value->bitcastToAPInt().getZExtValue();
}

static std::optional<uint64_t> parseInteger(StringRef text,
                                            const ElementFormat &element) {
  if (element.kind == ElementFormat::Bool && text.equals_insensitive("true"))
    return 1;
  if (element.kind == ElementFormat::Bool && text.equals_insensitive("false"))
    return 0;
  if (text.consume_front("+") && text.starts_with("-"))
    return std::nullopt;
  unsigned radix = text.contains_insensitive("0x") ? 0 : 10;
  unsigned width = element.kind == ElementFormat::Bool ? 1 : element.bits;
  if (int64_t value = 0; element.kind == ElementFormat::Signed) {
    if (!text.getAsInteger(radix, value) && llvm::isIntN(width, value))
      return value;
  } else if (uint64_t bits = 0;
             !text.getAsInteger(radix, bits) && llvm::isUIntN(width, bits)) {
    return bits;
  }
  return std::nullopt;
}

static Expected<Array> parseInline(StringRef text) {
  if (!text.contains('='))
    return badInput(
        text.ends_with(".npy")
            ? "names a file, so it must start with @"
            : "is neither @FILE.npy nor TYPE=VALUES, such as 2xf32=1,2");
  auto [typeText, valueText] = text.split('=');
  Expected<ArrayType> type = ArrayType::parse(typeText);
  if (!type)
    return type.takeError();
  SmallVector<StringRef> words;
  llvm::SplitString(valueText, words, ",[]() \t\r\n");

  const ElementFormat &element = *type->element;
  int64_t count = type->getNumElements();
  int64_t parts = element.getNumParts();
  int64_t given = words.size() / parts;
  if (words.size() % parts)
    return badInput("needs a real and an imaginary part for each element");
  if (given != count && given != 1)
    return badInput("has " + countOf(given, "value") + ", but " + type->str() +
                    " takes " + Twine(count) +
                    (count == 1 ? "" : ", or one to fill it"));

  std::string bytes(given * element.bytes, '\0');
  for (auto [index, word] : llvm::enumerate(words)) {
    if (word.size() > maxNumberLength)
      return badInput("cannot be read: " + describeLongNumber());
    std::optional<uint64_t> bits = element.semantics
                                       ? parseReal(word, element)
                                       : parseInteger(word, element);
    if (!bits)
      return badInput("holds '" + word + "', which is not a value of " +
                      element.name);
    element.writeBits(&bytes[index * element.getPartBytes()], *bits);
  }
  Expected<Array> array = Array::allocate(*type);
  if (array)
    gatherElements({&element, {count}}, bytes.data(),
                   given == count ? element.bytes : 0, array->data());
  return array;
}

Expected<Array> pane::readArray(StringRef text, const ElementFormat *wanted) {
  return text.consume_front("@") ? readNpy(text, wanted) : parseInline(text);
}

static std::string formatPart(const ElementFormat &element, const char *data) {
  uint64_t bits = element.readBits(data);
  if (element.kind == ElementFormat::Signed)
    return std::to_string(llvm::SignExtend64(bits, element.bits));
  if (!element.semantics)
    return std::to_string(bits);
  double value = element.readFloat(data);
  if (std::isnan(value))
    return "nan";
  char text[32];
  std::to_chars_result end =
      element.getPartBytes() == sizeof(double)
          ? std::to_chars(text, std::end(text), value)
          : std::to_chars(text, std::end(text), static_cast<float>(value));
  return {text, end.ptr};
}

std::string pane::formatElement(const Array &array, int64_t index) {
  const ElementFormat &element = array.getElement();
  std::string first = formatPart(element, array.at(index));
  if (element.kind != ElementFormat::Complex)
    return first;
  return "(" + first + "," +
         formatPart(element, array.at(index) + element.getPartBytes()) + ")";
}

static void printRow(const Array &array, int64_t start, int64_t count,
                     raw_ostream &out) {
  for (int64_t i = 0; i < count; ++i)
    out << (i ? " " : "") << formatElement(array, start + i);
}

static void printBlock(const Array &array, ArrayRef<int64_t> shape,
                       int64_t start, int64_t count, raw_ostream &out) {
  if (shape.size() <= 1)
    return printRow(array, start, count, out);
  int64_t step = count / shape[0];
  for (int64_t i = 0; i < shape[0]; ++i) {
    out << "[";
    printBlock(array, shape.drop_front(), start + i * step, step, out);
    out << "]";
  }
}

void pane::printArray(const Array &array, raw_ostream &out) {
  constexpr int64_t longest = 1024, edge = 8;
  int64_t count = array.getType().getNumElements();
  out << array.getType().str() << "=";
  if (count > longest) {
    printRow(array, 0, edge, out);
    out << " ... ";
    printRow(array, count - edge, edge, out);
  } else if (count > 0) {
    printBlock(array, array.getType().shape, 0, count, out);
  }
}
