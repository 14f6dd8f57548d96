// The state of a simulated driver, and what surrounds each call of it.
//
// The environment describes the machine when the driver is first called:
//
//   PANE_SIM_DEVICES=sm_90,sm_70    a device for each chip
//   PANE_SIM_DRIVER=12040           the version of CUDA, here 12.4
//   PANE_SIM_FAIL=cuLaunchKernel:701   makes a function return a code
//   PANE_SIM_TRACE=1                names each call on standard error

#ifndef PANE_SIMULATOR_API_DRIVER_H
#define PANE_SIMULATOR_API_DRIVER_H

#include "Simulator/Code/Module.h"
#include "Simulator/Device/Gpu.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#define PANE_SIM_EXPORT extern "C" __attribute__((visibility("default")))

namespace pane::sim {

/// Each of the two libraries defines this.
extern const struct Vendor {
  /// What the names of its chips start with.
  llvm::StringRef prefix;
  /// What a device reports if it takes the code of any chip.
  llvm::StringRef usualChip;
  Limits limits;
  /// Whether a thread starts with device 0, and not with none.
  bool hasDefaultDevice;
  std::unique_ptr<Module> (*load)(llvm::StringRef text, const Gpu &gpu);
} vendor;

/// Runs the function `name`, one call at a time, and gives its error code.
int serve(const char *name, llvm::function_ref<void()> body);

std::deque<Gpu> &getGpus();
Gpu &getGpu(int ordinal);
llvm::StringRef getChip(const Gpu &gpu);
int getDriverVersion();

/// The calling thread's device, or null.
Gpu *&getCurrent();
/// The same, but no device is an error.
Gpu &current();

Settings &getSettings();
/// The calling thread's latest error.
const Error &getLatestError();

} // namespace pane::sim

#endif // PANE_SIMULATOR_API_DRIVER_H
