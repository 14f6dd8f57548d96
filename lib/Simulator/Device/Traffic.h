// Counts memory traffic as a GPU would make it, one warp at a time.

#ifndef PANE_SIMULATOR_DEVICE_TRAFFIC_H
#define PANE_SIMULATOR_DEVICE_TRAFFIC_H

#include "Runtime/Device.h"
#include "Simulator/Device/Kernel.h"

#include <cstddef>
#include <vector>

namespace pane::sim {

enum class AccessKind { GlobalLoad, GlobalStore, Shared };

/// Simulated lanes run one after another. Their n-th accesses by the same
/// instruction are what real lanes would make together: one request.
class TrafficCounter {
public:
  void record(const Access &access, bool isShared, uint32_t thread,
              uint64_t address);

  /// Ends a stretch in which each lane of one warp has run once.
  void flush(PaneSimulatorStatistics &statistics);

private:
  struct Site {
    AccessKind kind;
    int32_t bytes;
    uint32_t lastThread;
    std::vector<uint64_t> addresses;
    /// Where each lane's addresses start.
    std::vector<size_t> starts;
  };

  void countRequest(const Site &site, PaneSimulatorStatistics &statistics);

  std::vector<Site> sites;
  std::vector<int32_t> activeSites;
  std::vector<uint64_t> request;
};

} // namespace pane::sim

#endif // PANE_SIMULATOR_DEVICE_TRAFFIC_H
