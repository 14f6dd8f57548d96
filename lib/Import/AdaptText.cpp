// Rewrites MLIR text as other tools save it into what MLIR's parser reads.

#include "Import/Text.h"
#include "Scanner.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::pane;

/// The element count of a shape such as `11x11xi1`, or 0 for any other token.
static uint64_t countBooleans(StringRef shape) {
  uint64_t count = 1, size = 0;
  while (!shape.consumeInteger(10, size) && shape.consume_front("x"))
    count = llvm::SaturatingMultiply(count, size);
  return shape == "i1" ? count : 0;
}

/// The digits of each `dense<"0x0100..."> : tensor<...xi1>` with a byte for
/// each element. Later versions of MLIR print that, and ours expects a bit for
/// each.
static SmallVector<StringRef> findUnpackedBooleans(StringRef text) {
  constexpr StringLiteral pattern[] = {"dense", "<",      "",  ">",
                                       ":",     "tensor", "<", ""};
  SmallVector<StringRef> found, matched;
  (void)forEachToken(text, [&](StringRef token) {
    StringRef wanted = pattern[matched.size()];
    if (wanted.empty() || token == wanted)
      matched.push_back(token);
    else
      matched.clear();
    if (matched.size() < std::size(pattern))
      return success();
    StringRef digits = matched[2];
    if (digits.consume_front("\"0x") && digits.consume_back("\"") &&
        digits.size() > 2 && digits.size() % 2 == 0 &&
        digits.size() / 2 == countBooleans(token) &&
        llvm::all_of(digits, llvm::isHexDigit))
      found.push_back(digits);
    matched.clear();
    return success();
  });
  return found;
}

static std::string packBooleans(StringRef digits) {
  std::string bytes = llvm::fromHex(digits);
  SmallVector<uint8_t> packed(llvm::divideCeil(bytes.size(), 8));
  for (auto [index, byte] : llvm::enumerate(bytes))
    packed[index / 8] |= (byte != 0) << index % 8;
  return llvm::toHex(packed);
}

std::unique_ptr<llvm::MemoryBuffer>
pane::adaptMlirText(llvm::MemoryBufferRef file) {
  StringRef text = file.getBuffer();
  bool isMarked = text.consume_front(byteOrderMark);
  SmallVector<StringRef> constants = findUnpackedBooleans(text);
  if (!isMarked && constants.empty())
    return nullptr;
  std::string adapted = text.str();
  for (StringRef digits : constants) {
    std::string packed = packBooleans(digits) + '"';
    packed.resize(digits.size() + 1, ' ');
    adapted.replace(digits.data() - text.data(), packed.size(), packed);
  }
  return llvm::MemoryBuffer::getMemBufferCopy(adapted,
                                              file.getBufferIdentifier());
}
