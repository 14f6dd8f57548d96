// The runtime's C interface to GPUs and their simulators.
//
// Each thread has a selected device and a stream. A function that fails records
// the cause with paneFail and returns false or null: status 3 when a real
// device cannot do the work, 1 when a simulator finds a fault, and 2 when
// memory runs out. Once a call has failed, later work is skipped. Only
// paneDeviceSelect changes which device the vendor's library takes as current.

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

/// Which of several GPUs this thread's later selections mean. At first -1: the
/// one that is current in the vendor's library, or else GPU 0.
void paneDeviceSetOrdinal(int32_t ordinal);

/// Selects a device, and makes it current in the vendor's library too.
bool paneDeviceSelect(PaneDeviceKind kind);
/// Selects it for Pane alone, as compiled functions do themselves.
bool paneDeviceEnter(PaneDeviceKind kind);

typedef struct PaneDeviceInfo {
  /// Such as "sm_90".
  const char *chip;
  int32_t ordinal;
  /// For CUDA 12.4, 12040.
  int32_t driverVersion;
  /// Also true for the kind PaneDeviceCuda, if the driver is the simulated one.
  bool isSimulated;
} PaneDeviceInfo;

/// These describe the selected device.
PaneDeviceInfo paneDeviceInfo(void);
const char *paneDeviceChip(void);

/// The CUstream or hipStream_t on which this thread works. At first null, the
/// default stream. Compiled functions return without waiting for it.
void paneDeviceSetStream(void *stream);
void *paneDeviceStream(void);
bool paneDeviceSynchronize(void);

/// Memory of the selected device, for work on any stream. The host must not
/// dereference it. Freeing it follows the work on this thread's stream.
void *paneDeviceAllocate(int64_t bytes);
void paneDeviceFree(void *pointer);
/// Frees it once all streams of its device are idle, which this waits for.
void paneDeviceFreeWhenIdle(void *pointer);

/// Memory for work on this thread's stream alone, which a graph can capture.
void *paneDeviceAllocateTemporary(int64_t bytes);
void paneDeviceFreeTemporary(void *pointer);

/// Where a thread's calls run.
typedef struct PaneDeviceSettings {
  int32_t ordinal;
  void *stream;
  /// If it is not null, temporaries come from here, and not from Pane's pool.
  /// It gives memory that is aligned to 16 bytes, or null if there is none. The
  /// host frees that after the call, in the order of the stream.
  void *(*allocate)(void *context, int64_t bytes);
  void *context;
} PaneDeviceSettings;

/// Sets all of those at once, and gives what they were.
PaneDeviceSettings paneDeviceExchangeSettings(PaneDeviceSettings settings);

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

/// What this thread's launches on the selected device have done since the last
/// call. A launch counts once something has waited for it.
PaneSimulatorStatistics paneSimulatorTakeStatistics(void);

#ifdef __cplusplus
}
#endif

#endif // PANE_RUNTIME_DEVICE_H
