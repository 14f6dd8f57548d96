// Describes x86 and Arm processors by name.

#ifndef PANE_TARGET_COMMON_CPUCHIPS_H
#define PANE_TARGET_COMMON_CPUCHIPS_H

#include "Target/Common/Chip.h"

namespace mlir::pane {

/// An empty name means the host.
llvm::Expected<Chip> lookupCpu(llvm::StringRef name);

} // namespace mlir::pane

#endif // PANE_TARGET_COMMON_CPUCHIPS_H
