// HLO text gives a module that verifies, or else an error.

#include "Import/Hlo.h"
#include "Fuzz.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::pane;

/// A context takes longer to make than a text to read, but never frees a type.
static MLIRContext &getContext() {
  static std::optional<MLIRContext> context;
  static unsigned uses = 0;
  if (uses++ % 1000 == 0)
    context.emplace(MLIRContext::Threading::DISABLED);
  return *context;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  MLIRContext &context = getContext();
  context.printOpOnDiagnostic(false);
  std::string errors;
  ScopedDiagnosticHandler collect(
      &context, [&](Diagnostic &error) { errors += error.str(); });
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(
                                 llvm::toStringRef(ArrayRef(data, size))),
                             SMLoc());
  OwningOpRef<ModuleOp> module = parseHlo(sources, &context);
  require(!module != errors.empty(), "there is either a module or an error");
  require(!module || succeeded(verify(*module)), "the module verifies");
  return 0;
}
