// The way from any program to the core form.

#include "Import/Pipeline.h"
#include "Conversion/StableHLOToPane/Passes.h"
#include "Conversion/UpstreamToCore/Passes.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Dialect/StableHLO/Dialects.h"
#include "Import/Passes.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

void pane::registerImport(DialectRegistry &registry) {
  registry.insert<stablehlo::StableHLODialect, stablehlo::ChloDialect,
                  stablehlo::SdyDialect, stablehlo::CheckDialect>();
}

void pane::registerImportPasses() {
  registerPass(createCheckSupport);
  registerPass(createInlineCalls);
  registerPass(createFlattenTuples);
  registerPass(createRefineShapes);
  registerPass(createClampIndices);
  registerPass(createConvertStableHLOToPane);
  registerPass(createConvertUpstreamToCore);
  registerPass(createCheckShapes);
  registerPass(createSimplifyScalars);
  registerPass(createVerifyCoreForm);
  registerPass(createPrintSupportedOps);
  PassPipelineRegistration<>("pane-import-pipeline",
                             "Brings any program into the core form",
                             buildImportPipeline);
}

void pane::buildImportPipeline(OpPassManager &pm) {
  buildReferencePipeline(pm);
  pm.addPass(createKeepExact());
}

void pane::buildReferencePipeline(OpPassManager &pm) {
  pm.addPass(createCheckSupport());
  pm.addPass(createInlineCalls());
  pm.addPass(createFlattenTuples());
  pm.addPass(createRefineShapes());
  pm.addPass(createClampIndices());
  pm.addPass(createConvertStableHLOToPane());
  pm.addPass(createConvertUpstreamToCore());
  pm.addPass(createCheckShapes());
  pm.addPass(createSimplifyScalars());
  pm.addPass(createVerifyCoreForm());
}
