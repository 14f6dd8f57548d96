// mlir-opt with Pane's dialects, passes and pipelines.

#include "Target/Registration.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::pane::registerDialects(registry);
  mlir::registerAllPasses();
  mlir::pane::registerPasses();
  constexpr int badInput = 2;
  return mlir::failed(
             mlir::MlirOptMain(argc, argv, "Pane optimizer\n", registry))
             ? badInput
             : 0;
}
