// A .npy file gives an array that survives writing and reading, or an error.

#include "Driver/Npy.h"
#include "Fuzz.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace mlir::pane;

static llvm::Expected<Array> read(std::string bytes,
                                  const ElementFormat *wanted) {
  std::FILE *file = fmemopen(bytes.data(), bytes.size(), "rb");
  require(file, "the bytes can be opened");
  llvm::Expected<Array> array = readNpy(file, wanted);
  std::fclose(file);
  return array;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  llvm::ArrayRef<ElementFormat> elements = ElementFormat::getAll();
  llvm::Expected<Array> array =
      read(std::string(data, data + size), &elements[size % elements.size()]);
  if (!array) {
    requireMessage(array.takeError());
    return 0;
  }
  std::string written;
  llvm::raw_string_ostream out(written);
  writeNpy(*array, out);
  llvm::Expected<Array> again = read(written, &array->getElement());
  require(again && again->getType() == array->getType() &&
              !std::memcmp(again->data(), array->data(),
                           array->getType().getBytes()),
          "what is written reads back");
  return 0;
}
