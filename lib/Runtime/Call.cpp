// The status of a call, and its interruption.

#include "CoarseClock.h"
#include "FloatMode.h"
#include "Runtime/Runtime.h"
#include "ThreadState.h"

#include <cstdio>
#include <cstdlib>

using namespace pane;

/// Too short for a person to notice, and long beside the time that Python takes
/// to hand over its lock.
static constexpr std::chrono::milliseconds interruptCheckInterval(50);

// GNU ld prints this beside its error about a symbol without an ABI version.
asm(R"(.pushsection .gnu.warning.paneBeginCall
       .string "this code is for an older Pane runtime; compile it again"
       .popsection)");

int32_t paneAbiVersion() { return PANE_ABI_VERSION; }

void paneBeginCall() {
  ThreadState &thread = getThreadState();
  if (thread.depth++ > 0)
    return;
  thread.call = &thread.ownCall;
  thread.call->status.store(PaneSuccess, std::memory_order_relaxed);
  thread.call->message.clear();
  thread.nextInterruptCheck.reset();
  // XLA's threads, for one, flush subnormals.
  thread.hostFloatMode = exchangeFloatMode(exactFloatMode);
}

int32_t paneEndCall() {
  ThreadState &thread = getThreadState();
  if (--thread.depth == 0) {
    setFloatMode(thread.hostFloatMode);
    thread.call = nullptr;
  }
  return thread.ownCall.status;
}

void paneFail(int32_t status, const char *message) {
  Call *call = getThreadState().call;
  if (!call) {
    std::fprintf(stderr, "pane runtime: error: %s\n", message);
    std::fflush(nullptr);
    std::_Exit(status);
  }
  int32_t none = PaneSuccess;
  if (call->status.compare_exchange_strong(none, status))
    call->message = message;
}

int32_t paneCallStatus() {
  Call *call = getThreadState().call;
  return call ? call->status.load() : int32_t{PaneSuccess};
}

const char *paneLastError() { return getThreadState().ownCall.message.c_str(); }

void paneSetInterruptCheck(bool (*shouldStop)(void *), void *context) {
  ThreadState &thread = getThreadState();
  thread.shouldStop = shouldStop;
  thread.stopContext = context;
}

/// The check may run any code of the host, such as a Python signal handler that
/// calls Pane, while a kernel is using this thread's scratch.
static bool askHostWhetherToStop(ThreadState &thread) {
  FreshThreadState outsideCall;
  unsigned floatMode = exchangeFloatMode(thread.hostFloatMode);
  bool stop = thread.shouldStop(thread.stopContext);
  setFloatMode(floatMode);
  return stop;
}

int32_t panePoll() {
  ThreadState &thread = getThreadState();
  if (!thread.call)
    return PaneSuccess;
  if (!thread.shouldStop || thread.call != &thread.ownCall ||
      thread.call->status != PaneSuccess)
    return thread.call->status;
  if (thread.nextInterruptCheck) {
    if (getCoarseTime() < *thread.nextInterruptCheck)
      return PaneSuccess;
    if (askHostWhetherToStop(thread))
      paneFail(PaneInterrupted, "the call was interrupted");
  }
  thread.nextInterruptCheck = getCoarseTime() + interruptCheckInterval;
  return thread.call->status;
}
