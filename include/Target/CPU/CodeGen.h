// From the LLVM dialect to machine code for a CPU.

#ifndef PANE_TARGET_CPU_CODEGEN_H
#define PANE_TARGET_CPU_CODEGEN_H

#include "Target/Common/Chip.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CodeGen.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace mlir::pane {

/// A module of LLVM IR for one chip.
class CpuModule {
public:
  /// A failure to translate is also a diagnostic in the source's context.
  static llvm::Expected<std::unique_ptr<CpuModule>> translate(ModuleOp source,
                                                              const Chip &chip);
  ~CpuModule();

  llvm::Module &getIR() { return *module; }

  /// An instruction set extension that the chip has and this machine lacks.
  std::optional<std::string> findMissingFeature() const;

  /// Tidies the IR. It arrives vectorised and unrolled, so this is brief.
  void optimize();

  /// Assembly text or an object file. This uses up the IR.
  llvm::Expected<std::string> emit(llvm::CodeGenFileType type);

private:
  CpuModule();

  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::Module> module;
};

} // namespace mlir::pane

#endif // PANE_TARGET_CPU_CODEGEN_H
