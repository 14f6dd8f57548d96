// Builds calls to the runtime in the LLVM dialect.

#ifndef PANE_UTILS_RUNTIMECALL_H
#define PANE_UTILS_RUNTIMECALL_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::pane {

/// Calls `name`, which is declared in `module` if need be. A null `result`
/// means none. If the name is taken, the call does not verify.
inline LLVM::CallOp callRuntime(ImplicitLocOpBuilder &b, ModuleOp module,
                                StringRef name, Type result,
                                ValueRange arguments) {
  auto type = LLVM::LLVMFunctionType::get(
      result ? result : b.getType<LLVM::LLVMVoidType>(),
      llvm::to_vector(arguments.getTypes()));
  if (!module.lookupSymbol(name)) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(module.getBody());
    LLVM::LLVMFuncOp::create(b, name, type);
  }
  return LLVM::CallOp::create(b, type, name, arguments);
}

inline Value createI32(ImplicitLocOpBuilder &b, int32_t value) {
  return LLVM::ConstantOp::create(b, b.getI32Type(), value);
}

inline Value createI64(ImplicitLocOpBuilder &b, int64_t value) {
  return LLVM::ConstantOp::create(b, b.getI64Type(), value);
}

} // namespace mlir::pane

#endif // PANE_UTILS_RUNTIMECALL_H
