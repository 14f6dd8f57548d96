// Makes Pane's dialects and passes known to MLIR.

#ifndef PANE_TARGET_REGISTRATION_H
#define PANE_TARGET_REGISTRATION_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::pane {

/// Every dialect, extension and translation that Pane's pipelines use.
void registerDialects(DialectRegistry &registry);

/// Pane's passes and pipelines, by their flags.
void registerPasses();

} // namespace mlir::pane

#endif // PANE_TARGET_REGISTRATION_H
