// The way from any program to the core form.

#ifndef PANE_IMPORT_PIPELINE_H
#define PANE_IMPORT_PIPELINE_H

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::pane {

void registerImport(DialectRegistry &registry);
void registerImportPasses();
void buildImportPipeline(OpPassManager &pm);
/// The same, but that complex functions stay whole, for the interpreter. Do not
/// canonicalize what this gives.
void buildReferencePipeline(OpPassManager &pm);

} // namespace mlir::pane

#endif // PANE_IMPORT_PIPELINE_H
