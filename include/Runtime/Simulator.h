// What kernels that were compiled for a simulator call.

#ifndef PANE_RUNTIME_SIMULATOR_H
#define PANE_RUNTIME_SIMULATOR_H

#include <cstdint>

namespace pane {

/// Each is followed by its y and z.
enum class SimRegister : int32_t {
  ThreadX = 0,
  BlockX = 3,
  BlockSizeX = 6,
  GridSizeX = 9,
  Lane = 12,
};

enum class SimShuffle : int32_t { Index, Up, Down, Butterfly };

/// A pointer into shared memory carries the bounds of its array, 20 bits each,
/// above a 24-bit position that is biased so that it may be negative.
constexpr int sharedPositionBits = 24;
constexpr int sharedBoundBits = 20;
constexpr uint64_t makeSharedPointer(uint64_t offset, uint64_t bytes) {
  return (offset << sharedBoundBits | bytes) << sharedPositionBits |
         uint64_t{1} << (sharedPositionBits - 1);
}

} // namespace pane

// A `site` numbers the calling instruction within its module.
extern "C" {

/// Runs `entry(arguments)` for each thread. `sizes` holds the grid and block.
void paneSimLaunch(const char *name, void (*entry)(void *), void *arguments,
                   const int64_t *sizes, int32_t warpSize, int64_t sharedBytes);

/// A pointer to a part of `block` that has bounds of its own, and is freed with
/// the block.
void *paneSimView(void *block, int64_t offset, int64_t bytes);

int32_t paneSimRead(pane::SimRegister which);

/// Each checks an access, and gives the host address to perform it on.
void *paneSimGlobal(int32_t site, uint64_t address, int32_t bytes,
                    int32_t isStore);
void *paneSimShared(int32_t site, uint64_t address, int32_t bytes,
                    int32_t isStore);

void paneSimBarrier(int32_t site);

/// PTX's shfl.sync for a whole warp. `clamp` bounds the source lane.
int32_t paneSimShuffle(int32_t site, pane::SimShuffle mode, int32_t value,
                       int32_t operand, int32_t clamp);

/// PTX's cvt.rn.bf16.f32, cvt.rn.satfinite to an 8-bit float with 2 or 3
/// mantissa bits, and the exact way back from one.
uint32_t paneSimToBF16(float value);
uint32_t paneSimToF8(float value, int32_t mantissaBits);
float paneSimFromF8(uint32_t bits, int32_t mantissaBits);
}

#endif // PANE_RUNTIME_SIMULATOR_H
