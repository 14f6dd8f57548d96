// The memory that a running kernel sees, and the checks on each access.

#ifndef PANE_SIMULATOR_DEVICE_ACCESSES_H
#define PANE_SIMULATOR_DEVICE_ACCESSES_H

#include "Simulator/Device/Launch.h"
#include "Simulator/Device/Memory.h"
#include "Simulator/Device/Traffic.h"

#include <optional>

namespace pane::sim {

class KernelMemory {
public:
  explicit KernelMemory(const Launch &launch);
  ~KernelMemory();

  void beginBlock();
  void passBarrier() { ++now.interval; }
  /// Ends a stretch in which each lane of one warp has run once.
  void endStretch() { traffic.flush(*launch.settings.statistics); }

  /// The host address for an access by `thread`, whose local memory is in
  /// `stack`. Null with `fault` set if the access is wrong.
  char *resolve(const Access &access, uint64_t address, uint32_t thread,
                std::span<const char> stack, std::string &fault);

  /// Checks what the kernel has touched against the work of other streams.
  void recordUses() const;

private:
  struct SharedArray {
    int64_t offset, bytes;
  };

  char *resolveGlobal(const Access &access, uint64_t address,
                      std::string &fault);
  char *resolveShared(const Access &access, uint64_t address,
                      std::string &fault);
  void touch(Allocation &allocation, bool isStoredTo);

  const Launch &launch;
  std::vector<SharedArray> sharedArrays;
  std::vector<char> shared;
  std::optional<RaceDetector> sharedRaces;
  std::vector<Allocation *> touched;
  TrafficCounter traffic;
  Moment now;
};

} // namespace pane::sim

#endif // PANE_SIMULATOR_DEVICE_ACCESSES_H
