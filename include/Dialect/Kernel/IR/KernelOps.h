// The kernel dialect and its ops.

#ifndef PANE_DIALECT_KERNEL_IR_KERNELOPS_H
#define PANE_DIALECT_KERNEL_IR_KERNELOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Dialect/Kernel/IR/KernelDialect.h.inc"
#include "Dialect/Kernel/IR/KernelInterfaces.h.inc"

#define GET_OP_CLASSES
#include "Dialect/Kernel/IR/KernelOps.h.inc"

/// The dialect's description has their meanings.
namespace mlir::pane::kernel::attrs {
constexpr StringLiteral signature = "kernel.signature";
constexpr StringLiteral shapes = "kernel.shapes";
constexpr StringLiteral mayAlias = "kernel.may_alias";
constexpr StringLiteral tasks = "kernel.tasks";
constexpr StringLiteral threadScratch = "kernel.thread_scratch";
constexpr StringLiteral maxTrips = "kernel.max_trips";
constexpr StringLiteral separateViews = "kernel.separate_views";
} // namespace mlir::pane::kernel::attrs

#endif // PANE_DIALECT_KERNEL_IR_KERNELOPS_H
