// The set-up of the process that the tools share.

#include "Tool.h"
#include "Driver/Error.h"
#include "Driver/OutputFiles.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Signals.h"

#include <csignal>

using namespace mlir::pane;

static void exitWithoutMemory(void *, const char *, bool) {
  llvm::errs() << "error: out of memory\n";
  // This removes the temporary files.
  llvm::sys::RunInterruptHandlers();
  std::_Exit(PaneBadInput);
}

/// For what is printed directly, such as --help.
static void checkStandardOutput() {
  if (int status = report(flushStandardOutput()))
    std::_Exit(status);
}

InitTool::InitTool(int &argc, char **&argv) : InitLLVM(argc, argv) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  llvm::install_bad_alloc_error_handler(exitWithoutMemory);
  // Made first, the streams are destroyed after the check.
  llvm::outs();
  llvm::errs();
  std::atexit(checkStandardOutput);
}
