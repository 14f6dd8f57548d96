// Reads and writes whole files, and runs tools on them.

#ifndef PANE_SUPPORT_FILES_H
#define PANE_SUPPORT_FILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::pane {

/// Reads a file, a pipe or, for "-", standard input, up to `maxProgramBytes`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readProgramFile(llvm::StringRef path);

/// Gives the error of any step, where LLVM's streams would end the process.
std::error_code writeFile(llvm::StringRef path,
                          llvm::function_ref<void(llvm::raw_ostream &)> fill);

/// Runs `tool INPUT -o OUTPUT flags...` in a temporary folder, and gives the
/// output. `tool` is a path, and any words that must follow it. `inputName` is
/// for tools that go by a file's extension.
llvm::Expected<std::string> runTool(llvm::ArrayRef<llvm::StringRef> tool,
                                    llvm::StringRef inputName,
                                    llvm::StringRef input,
                                    llvm::ArrayRef<llvm::StringRef> flags);

} // namespace mlir::pane

#endif // PANE_SUPPORT_FILES_H
