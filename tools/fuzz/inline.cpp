// An inline value gives an array that survives printing and reading, or an
// error.

#include "Driver/ArrayText.h"
#include "Fuzz.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace mlir::pane;

/// A few characters can ask for all of the memory to be filled.
static bool takesLong(llvm::StringRef text) {
  auto type = llvm::expectedToOptional(ArrayType::parse(text.split('=').first));
  return type && type->getBytes() > 1 << 20 &&
         type->getBytes() <= paneMemoryLimit();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  llvm::StringRef text = llvm::toStringRef(llvm::ArrayRef(data, size));
  if (text.starts_with("@") || takesLong(text))
    return -1;
  llvm::Expected<Array> array = readArray(text, nullptr);
  if (!array) {
    requireMessage(array.takeError());
    return 0;
  }
  std::string printed;
  llvm::raw_string_ostream out(printed);
  printArray(*array, out);
  if (llvm::StringRef(printed).contains("..."))
    return 0;
  llvm::Expected<Array> again = readArray(printed, nullptr);
  require(again && again->getType() == array->getType() &&
              !std::memcmp(again->data(), array->data(),
                           array->getType().getBytes()),
          "what is printed reads back");
  return 0;
}
