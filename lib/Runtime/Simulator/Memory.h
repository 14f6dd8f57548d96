// The simulator's global and shared memory, and the checks on accesses.

#ifndef PANE_RUNTIME_SIMULATOR_MEMORY_H
#define PANE_RUNTIME_SIMULATOR_MEMORY_H

#include <cstdint>
#include <string>
#include <vector>

namespace pane {

/// The host address of a range of device memory, or null with `fault` set to
/// what is wrong with it.
char *resolveGlobal(uint64_t address, int64_t bytes, std::string &fault);

/// A block's shared memory. Two threads race if they touch one byte between the
/// same two barriers, and one of them writes it.
class SharedMemory {
public:
  explicit SharedMemory(int64_t bytes)
      : data(bytes), writers(bytes), readers(bytes) {}

  void beginBlock();
  void passBarrier();

  /// As resolveGlobal.
  char *resolve(uint64_t pointer, int64_t bytes, bool isStore, uint32_t thread,
                std::string &fault);

  uint64_t offsetOf(const char *place) const { return place - data.data(); }

private:
  std::vector<char> data;
  /// For each byte, the interval between barriers and the thread of the last
  /// access.
  std::vector<uint32_t> writers, readers;
  uint32_t interval = 0;
};

} // namespace pane

#endif // PANE_RUNTIME_SIMULATOR_MEMORY_H
