// Steers LLVM's back end for AVX-512 around a case in which it never ends.

#ifndef PANE_LIB_TARGET_CPU_AVX512_H
#define PANE_LIB_TARGET_CPU_AVX512_H

#include "llvm/IR/Function.h"

namespace mlir::pane {

/// LLVM 22 splits some shuffles of 64 bytes again and again, if they come
/// straight from arithmetic. It also moves a shuffle behind the arithmetic that
/// uses it. So this puts a fence, which is no instruction, between the two.
void fenceByteShuffles(llvm::Function &function);

} // namespace mlir::pane

#endif // PANE_LIB_TARGET_CPU_AVX512_H
