// Runs a kernel's threads as fibers, which meet at barriers and shuffles.

#ifndef PANE_SIMULATOR_DEVICE_LAUNCH_H
#define PANE_SIMULATOR_DEVICE_LAUNCH_H

#include "Runtime/Device.h"
#include "Simulator/Device/Kernel.h"

#include <array>
#include <memory>

namespace pane::sim {

/// The size of a grid or a block, or a position in one.
using Dim3 = std::array<int64_t, 3>;

std::string format(const Dim3 &extent);

/// How the launches of one host thread run, and what they have counted.
struct Settings {
  uint64_t seed = 0;
  bool countTraffic = false;
  std::shared_ptr<PaneSimulatorStatistics> statistics =
      std::make_shared<PaneSimulatorStatistics>();
};

struct Launch {
  const Kernel &kernel;
  Dim3 grid, block;
  std::vector<uint64_t> arguments;
  int device;
  Settings settings;

  /// Throws the first fault.
  void run() const;
};

} // namespace pane::sim

#endif // PANE_SIMULATOR_DEVICE_LAUNCH_H
