// Lets a kernel's code call the simulator's own functions.

#ifndef PANE_SIMULATOR_CODE_CALLS_H
#define PANE_SIMULATOR_CODE_CALLS_H

#include "llvm/IR/IRBuilder.h"

namespace pane::sim {

using Builder = llvm::IRBuilder<>;

template <typename Type> llvm::Type *getLlvmType(Builder &b) {
  if constexpr (std::is_void_v<Type>)
    return b.getVoidTy();
  else if constexpr (std::is_pointer_v<Type>)
    return b.getPtrTy();
  else if constexpr (std::is_floating_point_v<Type>)
    return sizeof(Type) == 4 ? b.getFloatTy() : b.getDoubleTy();
  else
    return b.getIntNTy(8 * sizeof(Type));
}

/// `value` as a constant of `Type`, unless it is an LLVM value already.
template <typename Type, typename Given>
llvm::Value *toLlvmValue(Builder &b, Given value) {
  if constexpr (std::is_convertible_v<Given, llvm::Value *>)
    return value;
  else if constexpr (std::is_pointer_v<Type>)
    return b.CreateIntToPtr(b.getInt64(reinterpret_cast<uintptr_t>(value)),
                            b.getPtrTy());
  else
    return llvm::ConstantInt::get(getLlvmType<Type>(b),
                                  static_cast<uint64_t>(value));
}

/// Calls `function` by its address. Each argument is an LLVM value, or a C++
/// integer, enumerator or pointer.
template <typename Result, typename... Parameters, typename... Arguments>
llvm::Value *callSimulator(Builder &b, Result (*function)(Parameters...),
                           Arguments... arguments) {
  auto *type = llvm::FunctionType::get(getLlvmType<Result>(b),
                                       {getLlvmType<Parameters>(b)...}, false);
  return b.CreateCall(type, toLlvmValue<void *>(b, function),
                      {toLlvmValue<Parameters>(b, arguments)...});
}

} // namespace pane::sim

#endif // PANE_SIMULATOR_CODE_CALLS_H
