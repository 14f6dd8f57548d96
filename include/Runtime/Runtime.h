// The host runtime: memory, threads and the status of a call. This is a C
// header.

#ifndef PANE_RUNTIME_RUNTIME_H
#define PANE_RUNTIME_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

#define PANE_EXPORT __attribute__((visibility("default")))

/// Changes whenever compiled programs and the runtime stop fitting together.
/// The library's SONAME ends in it.
#define PANE_ABI_VERSION 2

#define PANE_QUOTE(text) #text
#define PANE_JOIN(name, number) name PANE_QUOTE(number)
/// Every program calls this symbol first, so none links or runs with a runtime
/// of another ABI.
#define PANE_BEGIN_CALL_SYMBOL PANE_JOIN("paneBeginCallAbi", PANE_ABI_VERSION)

#ifdef __cplusplus
extern "C" {
#endif

/// How a call ended. The first four are also the exit codes of the tools.
enum PaneStatus {
  PaneSuccess = 0,
  /// A check failed, or a simulator found a fault.
  PaneCheckFailed = 1,
  /// Bad usage, program or data, or a limit was passed.
  PaneBadInput = 2,
  /// The target cannot run here.
  PaneUnavailable = 3,
  /// The check given to paneSetInterruptCheck asked for a stop.
  PaneInterrupted = 4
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

/// Sets how many threads this thread's calls use. 0 means one for each core
/// that its affinity mask and the container's CPU quota allow.
PANE_EXPORT void paneSetThreads(int32_t count);

/// A pool of `count` threads that belongs to the host. `schedule` has one of
/// them call `task(data)` once, at any time.
typedef struct PaneWorkers {
  int32_t count;
  void (*schedule)(void *context, void (*task)(void *), void *data);
  void *context;
} PaneWorkers;

/// Makes this thread's calls borrow `workers`, which is copied, until null is
/// set. The caller takes part in the work, and may be a thread of that pool. A
/// task may start late, even after the call has returned.
PANE_EXPORT void paneSetWorkers(const PaneWorkers *workers);

/// Makes this thread's calls ask `shouldStop`, until null is set. It runs on
/// this thread, about every 50 ms of a long call. If it gives true, the call
/// soon ends with PaneInterrupted. It may make calls of its own, which start
/// from the default settings and have their own status.
PANE_EXPORT void paneSetInterruptCheck(bool (*shouldStop)(void *context),
                                       void *context);

/// Runs the tasks from 0 to `count` on the call's threads, by giving ranges of
/// them to `run`. Once the call has failed, it starts no further range.
PANE_EXPORT void paneRunTasks(void (*run)(void *context, int64_t begin,
                                          int64_t end),
                              void *context, int64_t count);

/// These two enclose a call, on one thread. Pairs may nest, and then share a
/// status. paneEndCall returns that of the first failure.
PANE_EXPORT void paneBeginCall(void) __asm__(PANE_BEGIN_CALL_SYMBOL);
PANE_EXPORT int32_t paneEndCall(void);
/// Records the first failure of the call that this thread makes, or that it
/// serves as a worker. Outside any call, as under mlir-runner, it prints the
/// message and exits with the status.
PANE_EXPORT void paneFail(int32_t status, const char *message);
/// The status so far of that same call.
PANE_EXPORT int32_t paneCallStatus(void);
/// The same, after running the interrupt check if that is due. Long work asks
/// this often, and ends unless it gives PaneSuccess. It takes nanoseconds.
PANE_EXPORT int32_t panePoll(void);
/// Why this thread's latest call failed, or "". Valid until its next call.
PANE_EXPORT const char *paneLastError(void);

#ifdef __cplusplus
}
#endif

#endif // PANE_RUNTIME_RUNTIME_H
