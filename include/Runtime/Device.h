// The runtime's C interface to GPUs and their simulators.
//
// Each thread has a current device and a stream. A function that fails records
// the cause with paneFail and returns false or null: status 3 when a real
// device cannot do the work, 1 when a simulator finds a fault, and 2 when
// memory runs out. Once a call has failed, later work is skipped.

#ifndef PANE_RUNTIME_DEVICE_H
#define PANE_RUNTIME_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum PaneDeviceKind {
  PaneDeviceCuda,
  PaneDeviceRocm,
  PaneDeviceCudaSim,
  PaneDeviceRocmSim,
} PaneDeviceKind;

typedef enum PaneCopyKind {
  PaneCopyToDevice,
  PaneCopyToHost,
  PaneCopyOnDevice,
} PaneCopyKind;

/// Null if `kind` can run here, or else the reason. It records no failure.
const char *paneDeviceProbe(PaneDeviceKind kind);

/// Which of several GPUs this thread's later selections mean. At first 0.
void paneDeviceSetOrdinal(int32_t ordinal);

/// Makes a device current. Compiled functions select their kind themselves.
bool paneDeviceSelect(PaneDeviceKind kind);

/// The current device's chip, such as "sm_90". Empty for a simulator, which
/// runs any chip's code.
const char *paneDeviceChip(void);

/// The CUstream or hipStream_t on which this thread works. At first null, the
/// default stream. Compiled functions return without waiting for it.
void paneDeviceSetStream(void *stream);
void *paneDeviceStream(void);
bool paneDeviceSynchronize(void);

/// Memory of the current device, which the host must not dereference. Freed
/// blocks are kept for later work on the same stream.
void *paneDeviceAllocate(int64_t bytes);
void paneDeviceFree(void *pointer);

/// Copies in stream order, and waits if one side is the host. A copy from a
/// pointer to itself does nothing.
bool paneDeviceCopy(void *to, const void *from, int64_t bytes,
                    PaneCopyKind kind);

/// Times the work between the two calls with device events. Stopping waits for
/// that work, and gives milliseconds, or a negative number on failure.
bool paneDeviceStartTimer(void);
double paneDeviceStopTimer(void);

/// A request is one memory instruction of one warp.
typedef struct PaneSimulatorStatistics {
  int64_t launches;
  /// The distinct bytes of each request, summed.
  int64_t globalLoadBytes;
  int64_t globalStoreBytes;
  /// The size of the 32-byte sectors that those bytes lie in. The share that
  /// was used is (globalLoadBytes + globalStoreBytes) / sectorBytes.
  int64_t sectorBytes;
  int64_t sharedRequests;
  /// The passes over shared memory beyond the fewest that requests could take.
  int64_t bankConflicts;
} PaneSimulatorStatistics;

/// Seed 0 runs blocks and threads in order; another shuffles them. Counting
/// traffic slows a run. Both hold for the calling thread.
void paneSimulatorConfigure(uint64_t seed, bool countTraffic);

/// What this thread's launches have done since the last call.
PaneSimulatorStatistics paneSimulatorTakeStatistics(void);

#ifdef __cplusplus
}
#endif

#endif // PANE_RUNTIME_DEVICE_H
