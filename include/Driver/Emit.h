// Writes a program as it is at some stage of compilation.

#ifndef PANE_DRIVER_EMIT_H
#define PANE_DRIVER_EMIT_H

#include "Driver/Program.h"
#include "Driver/Target.h"

namespace mlir::pane {

enum class Stage {
  Pane,
  Linalg,
  Kernel,
  Vector,
  Gpu,
  Nvvm,
  Rocdl,
  Llvm,
  Asm,
  Binary,
  Object,
  Shared
};

struct Artifact {
  std::string contents;
  /// The C header of an object file or a shared library.
  std::string header = "";
  /// For each result of those, the argument whose buffer it may share.
  std::vector<std::optional<unsigned>> aliases = {};
};

/// How each header starts.
constexpr llvm::StringLiteral headerSignature = "/* Made by pane-compile";

/// Whether C and C++ programs can define a function called `symbol`.
bool isUsableSymbol(llvm::StringRef symbol);

/// `program` has been imported. `symbol` names the C function of an object file
/// or a shared library. No stage needs a device.
llvm::Expected<Artifact> emit(const Program &program,
                              const CompileOptions &options, Stage stage,
                              llvm::StringRef symbol);

} // namespace mlir::pane

#endif // PANE_DRIVER_EMIT_H
