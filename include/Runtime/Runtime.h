// The host runtime: memory, threads and the status of a call. This is a C
// header.

#ifndef PANE_RUNTIME_RUNTIME_H
#define PANE_RUNTIME_RUNTIME_H

#include <stdint.h>

#define PANE_EXPORT __attribute__((visibility("default")))

/// Changes whenever compiled programs and the runtime stop fitting together.
#define PANE_ABI_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

/// How a call ended. These are also the exit codes of the tools.
enum PaneStatus {
  PaneSuccess = 0,
  /// A check failed, or a simulator found a fault.
  PaneCheckFailed = 1,
  /// Bad usage, program or data, or a limit was passed.
  PaneBadInput = 2,
  /// The target cannot run here.
  PaneUnavailable = 3
};

/// The PANE_ABI_VERSION that the library was built with.
PANE_EXPORT int32_t paneAbiVersion(void);

/// Memory aligned to 64 bytes. Large blocks are pooled, so that repeated calls
/// fault no pages. On failure this calls paneFail and returns null.
PANE_EXPORT void *paneAllocate(int64_t bytes);
/// The same, but a failure only returns null.
PANE_EXPORT void *paneTryAllocate(int64_t bytes);
PANE_EXPORT void paneFree(void *memory);
/// As paneAllocate, but owned by the thread and valid until its next request.
PANE_EXPORT void *paneThreadScratch(int64_t bytes);
/// The most that can be allocated at once: the memory of the machine or of the
/// container.
PANE_EXPORT int64_t paneMemoryLimit(void);
/// Gives pooled blocks back to the system.
PANE_EXPORT void paneReleaseMemory(void);

/// Sets how many threads this thread's calls use. 0 means all cores.
PANE_EXPORT void paneSetThreads(int32_t count);

/// Sets how long this thread's workers spin for more work before they sleep,
/// and gives the time before. Spinning suits a run of calls, but takes cores
/// from other threads.
PANE_EXPORT int32_t paneExchangeSpinTime(int32_t milliseconds);

/// These two enclose a call, on one thread. Pairs may nest, and then share a
/// status. paneEndCall returns that of the first failure.
PANE_EXPORT void paneBeginCall(void);
PANE_EXPORT int32_t paneEndCall(void);
/// Records the first failure of the call that this thread makes, or that it
/// serves as an OpenMP worker. Outside any call, as under mlir-runner, it
/// prints the message and exits with the status.
PANE_EXPORT void paneFail(int32_t status, const char *message);
/// The status so far of that same call.
PANE_EXPORT int32_t paneCallStatus(void);
/// Why this thread's latest call failed, or "". Valid until its next call.
PANE_EXPORT const char *paneLastError(void);

#ifdef __cplusplus
}
#endif

#endif // PANE_RUNTIME_RUNTIME_H
