// A module with its context, and the diagnostics of work on it.

#ifndef PANE_DRIVER_COMPILATION_H
#define PANE_DRIVER_COMPILATION_H

#include "Driver/Program.h"
#include "Driver/Target.h"
#include "Resume.h"
#include "Target/CPU/EntryPoint.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::pane {

class CpuModule;

/// "file:line:column: ", or nothing.
std::string formatLocation(Location location);

/// A program in LLVM IR, whose function `bodyName` is the entry of the kernel
/// form.
struct NativeProgram {
  static constexpr llvm::StringLiteral bodyName = "pane_program";

  std::unique_ptr<CpuModule> module;
  /// For each result, the argument whose buffer it may share.
  std::vector<std::optional<unsigned>> aliases;
  /// For each argument, whether it is a scalar that the host code takes itself.
  std::vector<bool> isByValue;
  /// Only if the program has a `?`.
  std::optional<ShapeRule> shapeRule;
};

class Compilation {
public:
  Compilation(std::shared_ptr<const llvm::MemoryBuffer> text,
              LoadOptions options);

  /// Parses the text, and chooses the entry function.
  llvm::Error parse();

  const LoadOptions &getOptions() const { return options; }
  /// What is compiled.
  ModuleOp getModule() { return *module; }
  func::FuncOp getEntry();
  const std::optional<Resumption> &getResumption() const { return resumption; }
  /// The form that the module has once it is imported.
  Form getForm() const { return resumption ? resumption->form : Form::Core; }

  /// Makes a program with schedules one without, before it is imported.
  llvm::Error dropSchedules();
  /// Imports the module, or if it has schedules, a copy without them.
  llvm::Error import();
  /// The core form that this gave, for the interpreter. A program that came in
  /// the kernel form has none.
  llvm::Expected<func::FuncOp> getReference();

  /// The name of the chip to compile for.
  llvm::Expected<std::string> chooseChip(const CompileOptions &how) const;

  /// Runs the passes that `build` adds.
  llvm::Error run(ModuleOp subject, function_ref<void(OpPassManager &)> build);

  /// Lowers a copy of the module to code for `host` that runs on `chip`.
  llvm::Expected<NativeProgram> lowerToNative(const Signature &signature,
                                              const CompileOptions &how,
                                              const Chip &chip,
                                              const Chip &host);

  bool hasWarned() const { return warned; }
  /// The error diagnostics since the last call, for work that has failed.
  llvm::Error takeFailure() { return takeFailure(errorStatus); }
  llvm::Error takeFailure(PaneStatus status);

private:
  void handle(Diagnostic &diagnostic);
  llvm::Error chooseEntry();

  std::shared_ptr<const llvm::MemoryBuffer> text;
  LoadOptions options;
  llvm::SourceMgr sources;
  MLIRContext context;
  OwningOpRef<ModuleOp> module, unscheduled;
  std::optional<Resumption> resumption;
  std::string entryName;
  bool warned = false;
  std::string errors;
  /// That of the last of `errors`.
  PaneStatus errorStatus = PaneBadInput;
};

} // namespace mlir::pane

#endif // PANE_DRIVER_COMPILATION_H
