// What the fuzz targets share.

#ifndef PANE_TOOLS_FUZZ_FUZZ_H
#define PANE_TOOLS_FUZZ_FUZZ_H

#include "Driver/Array.h"
#include "llvm/Support/ErrorHandling.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

namespace mlir::pane {

inline void require(bool holds, const char *rule) {
  if (!holds)
    llvm::reportFatalInternalError(llvm::Twine("broken rule: ") + rule);
}

inline void requireMessage(llvm::Error error) {
  require(!toString(std::move(error)).empty(), "a rejection says why");
}

} // namespace mlir::pane

#endif // PANE_TOOLS_FUZZ_FUZZ_H
