// The way from any program to the core form.

#include "Import/Pipeline.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

void pane::registerImport(DialectRegistry &) {}
void pane::registerImportPasses() {}
void pane::buildImportPipeline(OpPassManager &pm) {
  pm.addPass(createInlinerPass());
}
