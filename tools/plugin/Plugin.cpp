// Loads Pane's dialects and passes into the stock mlir-opt.

#include "Target/Registration.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

#include <mutex>

using namespace mlir;

/// Either flag brings the passes, and both may be given.
static void registerPassesOnce() {
  static std::once_flag once;
  std::call_once(once, pane::registerPasses);
}

DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Pane", PANE_VERSION,
          [](DialectRegistry *registry) {
            pane::registerDialects(*registry);
            registerPassesOnce();
          }};
}

PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Pane", PANE_VERSION, registerPassesOnce};
}
