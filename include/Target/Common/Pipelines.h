// The lowerings that all chips share.

#ifndef PANE_TARGET_COMMON_PIPELINES_H
#define PANE_TARGET_COMMON_PIPELINES_H

#include "Target/Common/Chip.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::pane {

/// The forms of docs/contributing/architecture.md, at which a pipeline may
/// start or stop.
enum class Form { Core, Scheduled, Kernel, Gpu };

/// From the core form to fused linalg on tensors, by the general path.
void buildLinalgPipeline(OpPassManager &pm);

/// From the form `from` to the scheduled form for `chip`. A `windowMethod`
/// overrides the cost model wherever that method applies.
void buildSchedulePipeline(OpPassManager &pm, const Chip &chip,
                           StringRef windowMethod = "", Form from = Form::Core);

/// From the form `from` to the kernel form with legal scalars, if that lies
/// ahead.
void buildKernelPipeline(OpPassManager &pm, const Chip &chip,
                         StringRef windowMethod = "", Form from = Form::Core);

/// Stands for a pipeline that cannot be built: it reports `message` and fails.
std::unique_ptr<Pass> createFailurePass(std::string message);

} // namespace mlir::pane

#endif // PANE_TARGET_COMMON_PIPELINES_H
