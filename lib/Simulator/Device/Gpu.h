// One simulated GPU: what the driver calls of both vendors do to it.

#ifndef PANE_SIMULATOR_DEVICE_GPU_H
#define PANE_SIMULATOR_DEVICE_GPU_H

#include "Simulator/Device/Launch.h"
#include "Simulator/Device/Streams.h"

namespace pane::sim {

/// What a vendor's devices allow a launch.
struct Limits {
  Dim3 block;
  int64_t sharedBytes;
  /// AMD's devices count a grid's threads, not its blocks, in 32 bits.
  bool countsThreads;
};

/// A pool for allocation in stream order. It only counts the bytes that a real
/// one would hold: every block is fresh, so that stale pointers fault.
struct Pool {
  void trim(uint64_t bytes) {
    reserved = std::min(reserved, std::max(bytes, used + beingFreed));
  }

  uint64_t releaseThreshold = 0;
  uint64_t reserved = 0, used = 0, beingFreed = 0;
};

enum class Direction { ToDevice, ToHost, OnDevice };

/// Every method may throw an Error.
class Gpu {
public:
  Gpu(int ordinal, std::string chip, Limits limits);

  /// Null, 1 and 2 name the default streams.
  Stream &findStream(void *handle);
  void synchronize(Stream &stream);
  void synchronize();

  static uint64_t getTotalBytes();
  uint64_t getFreeBytes() const;
  uint64_t allocate(uint64_t bytes);
  static Gpu &findOwner(std::deque<Gpu> &gpus, uint64_t address);
  /// Waits for all work first.
  void release(uint64_t address);
  Pool &createPool() { return pools.emplace_back(); }
  Pool &getDefaultPool() { return pools.front(); }
  uint64_t allocate(uint64_t bytes, Pool &pool, Stream &stream);
  void release(uint64_t address, Stream &stream);
  /// An address for a part of a block, with bounds of its own.
  static uint64_t view(uint64_t address, int64_t offset, int64_t bytes);

  /// Host memory too is touched only when the copy runs.
  void copy(uint64_t to, uint64_t from, uint64_t bytes, Direction direction,
            Stream &stream);
  /// Stores the low `width` bytes of `value`, `count` times.
  void fill(uint64_t to, uint32_t value, uint64_t width, uint64_t count,
            Stream &stream);
  /// `kernel` expires when its module is unloaded.
  void launch(const std::shared_ptr<const Kernel> &kernel, const Dim3 &grid,
              const Dim3 &block, void **arguments, Stream &stream,
              const Settings &settings);

  const int ordinal;
  /// Empty for a device that takes any chip's code.
  const std::string chip;
  Streams streams;

private:
  struct Block {
    std::shared_ptr<Allocation> allocation;
    Pool *pool = nullptr;
    bool isInGraph = false;
  };

  Block takeBlock(uint64_t address);
  void await(const Clock &clock);
  void checkLimits(const Kernel &kernel, const Dim3 &grid,
                   const Dim3 &block) const;
  char *touch(const char *work, uint64_t address, int64_t bytes,
              bool isStore) const;

  Limits limits;
  std::map<uint64_t, Block> blocks;
  std::deque<Pool> pools{1};
  uint64_t unpooledBytes = 0;
};

} // namespace pane::sim

#endif // PANE_SIMULATOR_DEVICE_GPU_H
