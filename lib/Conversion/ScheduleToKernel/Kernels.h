// The kernels of scheduled windows. None of them makes a choice.

#ifndef PANE_LIB_CONVERSION_SCHEDULETOKERNEL_KERNELS_H
#define PANE_LIB_CONVERSION_SCHEDULETOKERNEL_KERNELS_H

#include "Dialect/Kernel/IR/Builders.h"
#include "Dialect/Schedule/Transforms/Chain.h"
#include "Output.h"

namespace mlir::pane {

/// `chain` is one scan or one tree.
void buildScan(ImplicitLocOpBuilder &b, const Chain &chain,
               sched::TargetAttr target, Output &output);
void buildTree(ImplicitLocOpBuilder &b, const Chain &chain, Output &output);

kernel::LaunchOp buildTiles(ImplicitLocOpBuilder &b, const Chain &chain,
                            sched::TargetAttr target, Output &output);

kernel::LaunchOp buildScatter(ImplicitLocOpBuilder &b, sched::ScatterOp op,
                              sched::TargetAttr target, Output &output);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_SCHEDULETOKERNEL_KERNELS_H
