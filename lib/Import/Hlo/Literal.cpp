// Reads the elements of an HLO constant.

#include "Support/Formats.h"
#include "Support/Limits.h"
#include "Syntax.h"
#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::hlo;

static std::optional<APInt> readInteger(StringRef text, IntegerType type) {
  unsigned width = type.getWidth();
  if (width == 1 && (text == "true" || text == "false"))
    return APInt(1, text == "true");
  if (type.isUnsigned() || width == 1) {
    uint64_t number;
    if (!text.getAsInteger(10, number) && llvm::isUIntN(width, number))
      return APInt(width, number);
  } else if (int64_t number;
             !text.getAsInteger(10, number) && llvm::isIntN(width, number)) {
    return APInt(width, number, /*isSigned=*/true);
  }
  return std::nullopt;
}

static std::optional<APInt> readFloat(StringRef text, FloatType type) {
  auto number =
      parseFloat(text, type.getFloatSemantics(), /*mayOverflow=*/false);
  return number ? std::optional(number->bitcastToAPInt()) : std::nullopt;
}

/// Appends the bits of a number, or of both parts of a complex one.
static void readElement(Cursor &cursor, Type type, SmallVector<APInt> &bits) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    cursor.expect("(");
    readElement(cursor, complex.getElementType(), bits);
    cursor.expect(",");
    readElement(cursor, complex.getElementType(), bits);
    return cursor.expect(")");
  }
  StringRef text = cursor.value();
  if (text.size() > maxNumberLength)
    return cursor.source.fail(text, describeLongNumber());
  auto integer = dyn_cast<IntegerType>(type);
  if (auto read = integer ? readInteger(text, integer)
                          : readFloat(text, cast<FloatType>(type)))
    return bits.push_back(*read);
  cursor.source.fail(text, "'" + text.take_front(40) +
                               "' is not a value of the constant's type");
}

static void readElements(Cursor &cursor, ArrayRef<int64_t> shape, Type element,
                         SmallVector<APInt> &bits) {
  if (shape.empty())
    return readElement(cursor, element, bits);
  StringRef start = cursor.rest();
  int64_t count = 0;
  cursor.list("{", "}", [&] {
    if (cursor.startsWith("..."))
      cursor.source.fail(start,
                         "the constant's values were elided as {...}; print "
                         "the module again with large constants");
    readElements(cursor, shape.drop_front(), element, bits);
    ++count;
  });
  if (count != shape.front() && (count || !llvm::is_contained(shape, 0)))
    cursor.source.fail(start, "expected " + Twine(shape.front()) +
                                  " elements, but found " + Twine(count));
}

DenseElementsAttr hlo::parseLiteral(Cursor &cursor, RankedTensorType type) {
  if (!type.hasStaticShape())
    cursor.source.fail(cursor.rest(), "a constant cannot have a '?' size");
  SmallVector<APInt> bits;
  Type element = type.getElementType();
  readElements(cursor, type.getShape(), element, bits);
  if (cursor.source.failed)
    return nullptr;
  if (isa<IntegerType>(element))
    return DenseElementsAttr::get(type, bits);
  std::vector<char> bytes;
  for (const APInt &number : bits) {
    unsigned size = llvm::divideCeil(number.getBitWidth(), 8);
    bytes.resize(bytes.size() + size);
    llvm::StoreIntToMemory(
        number, reinterpret_cast<uint8_t *>(&bytes[bytes.size() - size]), size);
  }
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}
