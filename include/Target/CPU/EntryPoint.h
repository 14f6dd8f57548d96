// The functions by which compiled code is called from outside.

#ifndef PANE_TARGET_CPU_ENTRYPOINT_H
#define PANE_TARGET_CPU_ENTRYPOINT_H

#include "llvm/IR/Module.h"

namespace mlir::pane {

/// What the entry points of a program with `?` need to know about it.
struct ShapeRule {
  /// The program's `kernel.shapes`.
  llvm::Function *function;
  /// As paneFindShapes takes them, with one limit for each `?`.
  std::string argumentTypes;
  llvm::SmallVector<int64_t> limits;
  llvm::SmallVector<llvm::SmallVector<int64_t>> resultShapes;
  unsigned numResultExtents = 0;
  /// How many buffers have a `?`.
  unsigned numSizedBuffers = 0;

  unsigned getNumExtents() const { return limits.size(); }
};

/// Adds `int32_t name(buffers...)`, which calls `body` and gives the status.
llvm::Function *addEntry(llvm::Function &body, const llvm::Twine &name);

/// Adds `int32_t name(const int64_t *extents, int64_t *sizes)`, which checks
/// the extents and gives all that `rule.function` stores.
llvm::Function *addShapeFinder(const ShapeRule &rule, const llvm::Twine &name);

/// Adds `int32_t name(buffers..., extents...)`, which calls `body` only if
/// `finder` accepts the extents.
llvm::Function *addCheckedEntry(llvm::Function &body, const ShapeRule &rule,
                                llvm::Function &finder,
                                const llvm::Twine &name);

/// Adds `int32_t name(extents..., int64_t *shape...)`, which fills in the shape
/// of each result that has a dimension.
void addShapesEntry(const ShapeRule &rule, llvm::Function &finder,
                    const llvm::Twine &name);

/// Adds `int32_t name(void **buffers)`, which calls `entry`. A parameter that
/// is no pointer is loaded from its buffer. With `numExtents`, that many last
/// parameters come from a second array.
void addPackedEntry(llvm::Function &entry, const llvm::Twine &name,
                    std::optional<unsigned> numExtents);

/// Replaces `list`, such as "llvm.global_ctors", by a function that calls its
/// members.
void replaceListByFunction(llvm::Module &module, llvm::StringRef list,
                           llvm::StringRef name);

/// Keeps all that the module defines so far out of its symbol table.
void hideDefinitions(llvm::Module &module);

} // namespace mlir::pane

#endif // PANE_TARGET_CPU_ENTRYPOINT_H
