// A kernel as host code, and the functions that such code calls.

#ifndef PANE_SIMULATOR_DEVICE_KERNEL_H
#define PANE_SIMULATOR_DEVICE_KERNEL_H

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace pane::sim {

struct Kernel {
  struct Parameter {
    int64_t bytes;
    /// Whether the address of some store is computed from it.
    bool isStoredTo;
  };

  std::string name;
  /// Runs one thread. Each argument is in the low bytes of a word.
  void (*entry)(const uint64_t *arguments) = nullptr;
  std::vector<Parameter> parameters;
  /// The size of each array in shared memory.
  std::vector<int64_t> sharedArrays;
  /// The module's read-only tables, which lie in host memory.
  std::vector<std::span<const char>> tables;
  int64_t mostThreads = 1024;
  int32_t warpSize = 32;
};

/// The bytes of a kernel's widest load or store, to which arrays are aligned.
constexpr int64_t widestAccess = 16;

/// What fresh memory and unspecified results hold, so that using them shows.
constexpr char poison = 0x5B;

/// Shared arrays lie far apart, so that no stray access reaches the next one.
constexpr int sharedSpacingBits = 20;
constexpr uint64_t getSharedAddress(uint64_t array) {
  return (2 * array + 1) << (sharedSpacingBits - 1);
}

enum class Space { Generic, Global, Shared, Local };

/// An instruction that loads or stores.
struct Access {
  int32_t number;
  Space space;
  int32_t bytes, alignment;
  bool isStore;
  /// Whether it goes through a cache that does not see the kernel's stores.
  bool isNonCoherent;
};

/// Each but the last is followed by its y and z.
enum class Register : int32_t {
  ThreadX = 0,
  BlockX = 3,
  BlockSizeX = 6,
  GridSizeX = 9,
  Lane = 12,
};

enum class Shuffle : int32_t { Index, Up, Down, Butterfly };

/// These act on the running thread. A `site` numbers the calling instruction.
namespace thread {

int32_t read(Register which);
/// Checks an access, and gives the host address to perform it on.
void *access(const Access *access, uint64_t address);
void barrier(int32_t site);
/// PTX's shfl.sync. `clamp` bounds the source lane, and `members` has a bit for
/// each lane that must take part. Bit 32 of the result says that the source was
/// within that bound.
uint64_t shuffle(int32_t site, Shuffle mode, uint32_t value, int32_t operand,
                 int32_t clamp, uint64_t members);
void trap();

} // namespace thread
} // namespace pane::sim

#endif // PANE_SIMULATOR_DEVICE_KERNEL_H
