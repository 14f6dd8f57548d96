// The set-up of the process that the tools share.

#include "Tool.h"
#include "Driver/OutputFiles.h"
#include "Support/Error.h"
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

static struct sigaction otherFaults;

/// MLIR makes ops with a malloc whose result it does not check.
static void handleFault(int number, siginfo_t *fault, void *) {
  constexpr uintptr_t nearNull = 1 << 20;
  if (errno == ENOMEM && reinterpret_cast<uintptr_t>(fault->si_addr) < nearNull)
    exitWithoutMemory(nullptr, nullptr, false);
  sigaction(number, &otherFaults, nullptr);
  // A real fault comes again on return, but one that was sent does not.
  if (fault->si_code <= 0)
    std::raise(number);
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
  struct sigaction faults = {};
  faults.sa_sigaction = handleFault;
  faults.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &faults, &otherFaults);
  // Made first, the streams are destroyed after the check.
  llvm::outs();
  llvm::errs();
  std::atexit(checkStandardOutput);
}
