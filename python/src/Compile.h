// The compiler's steps, such that a lack of memory is an error. They need no
// GIL.

#ifndef PANE_PYTHON_SRC_COMPILE_H
#define PANE_PYTHON_SRC_COMPILE_H

#include "Driver/Executable.h"

namespace mlir::pane::python {

llvm::Expected<Program> load(llvm::StringRef text, llvm::StringRef file,
                             const std::string &entry);

/// Imports `program` for these types of arguments, and compiles it.
llvm::Expected<Executable> compile(Program &program,
                                   llvm::ArrayRef<ArrayType> arguments,
                                   const CompileOptions &options);

} // namespace mlir::pane::python

#endif // PANE_PYTHON_SRC_COMPILE_H
