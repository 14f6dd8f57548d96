// LLVM's back ends.

#include "Target/Common/Backends.h"
#include "llvm/Support/TargetSelect.h"

#include <mutex>

void mlir::pane::initializeLLVMTargets() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
  });
}
