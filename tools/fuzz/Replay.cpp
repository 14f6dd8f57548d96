// Runs a fuzz target once on each file, in a build without libFuzzer.

#include "Fuzz.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

int main(int argc, char **argv) {
  for (const char *path : llvm::ArrayRef(argv + 1, argv + argc)) {
    auto file = llvm::MemoryBuffer::getFile(path);
    if (!file)
      return mlir::pane::report(llvm::createFileError(path, file.getError()));
    llvm::errs() << "Running: " << path << "\n";
    auto bytes = llvm::arrayRefFromStringRef((*file)->getBuffer());
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
  return 0;
}
