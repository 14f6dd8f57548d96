// The attributes of the kernel form, which docs/architecture.md describes.

#ifndef PANE_UTILS_KERNELFORM_H
#define PANE_UTILS_KERNELFORM_H

#include "llvm/ADT/StringRef.h"

namespace mlir::pane {

/// In bytes, on a CPU.
constexpr int64_t cacheLine = 64;

namespace marks {

constexpr llvm::StringLiteral tiles = "pane.tiles";
constexpr llvm::StringLiteral extents = "pane.extents";
constexpr llvm::StringLiteral repeatable = "pane.repeatable";
constexpr llvm::StringLiteral fold = "pane.fold";
constexpr llvm::StringLiteral commutative = "pane.commutative";
constexpr llvm::StringLiteral parallel = "pane.parallel";
constexpr llvm::StringLiteral mayAlias = "pane.may_alias";

} // namespace marks
} // namespace mlir::pane

#endif // PANE_UTILS_KERNELFORM_H
