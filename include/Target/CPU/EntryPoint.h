// The functions by which compiled code is called from outside.

#ifndef PANE_TARGET_CPU_ENTRYPOINT_H
#define PANE_TARGET_CPU_ENTRYPOINT_H

#include "llvm/IR/Module.h"

namespace mlir::pane {

/// Adds `int32_t name(buffers...)`, which calls `body` and gives the status.
llvm::Function *addEntry(llvm::Function &body, const llvm::Twine &name);

/// Adds `int32_t name(void **buffers)`, which calls `entry`.
void addPackedEntry(llvm::Function &entry, const llvm::Twine &name);

/// Replaces `list`, such as "llvm.global_ctors", by a function that calls its
/// members.
void replaceListByFunction(llvm::Module &module, llvm::StringRef list,
                           llvm::StringRef name);

/// Keeps all that the module defines so far out of its symbol table.
void hideDefinitions(llvm::Module &module);

} // namespace mlir::pane

#endif // PANE_TARGET_CPU_ENTRYPOINT_H
