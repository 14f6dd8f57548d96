// Builds calls to the runtime in the LLVM dialect.

#ifndef PANE_CONVERSION_GPUTORUNTIME_RUNTIMECALL_H
#define PANE_CONVERSION_GPUTORUNTIME_RUNTIMECALL_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::pane {

/// Calls `name`, which is declared in `module` if need be. A null `result`
/// means none.
inline Value callRuntime(ImplicitLocOpBuilder &b, ModuleOp module,
                         StringRef name, Type result, ValueRange arguments) {
  auto callee = module.lookupSymbol<LLVM::LLVMFuncOp>(name);
  if (!callee) {
    auto top = OpBuilder::atBlockBegin(module.getBody());
    callee = LLVM::LLVMFuncOp::create(
        top, module.getLoc(), name,
        LLVM::LLVMFunctionType::get(result ? result
                                           : b.getType<LLVM::LLVMVoidType>(),
                                    llvm::to_vector(arguments.getTypes())));
  }
  return LLVM::CallOp::create(b, callee, arguments).getResult();
}

inline Value createI32(ImplicitLocOpBuilder &b, int32_t value) {
  return LLVM::ConstantOp::create(b, b.getI32Type(), value);
}

inline Value createI64(ImplicitLocOpBuilder &b, int64_t value) {
  return LLVM::ConstantOp::create(b, b.getI64Type(), value);
}

} // namespace mlir::pane

#endif // PANE_CONVERSION_GPUTORUNTIME_RUNTIMECALL_H
