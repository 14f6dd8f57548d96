// The status and the threads of a call.

#include "Runtime/Runtime.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <unordered_map>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

// Declared here because <omp.h> would be the compiler's, which may be GCC's.
extern "C" {
int omp_get_default_device();
void omp_set_default_device(int device);
int omp_get_max_threads();
void omp_set_num_threads(int count);
int kmp_get_blocktime();
void kmp_set_blocktime(int milliseconds);
}

namespace {

#ifdef __x86_64__
/// Round to nearest, keep subnormals, and mask all exceptions.
constexpr unsigned exactFloatMode = 0x1f80;

unsigned exchangeFloatMode(unsigned mode) {
  unsigned previous = _mm_getcsr();
  _mm_setcsr(mode);
  return previous;
}
#else
constexpr unsigned exactFloatMode = 0;

unsigned exchangeFloatMode(unsigned mode) { return mode; }
#endif

struct Caller;

struct Callers {
  std::mutex mutex;
  std::unordered_map<int, Caller *> byTicket;
  int nextTicket = 1 << 16;
};

/// Never destroyed, because threads may outlive static objects.
Callers &getCallers() {
  static auto *callers = new Callers;
  return *callers;
}

/// A thread that makes calls. OpenMP workers inherit the default device of the
/// thread that starts them, so during a call that setting holds the ticket by
/// which they find their caller.
struct Caller {
  Caller() {
    std::scoped_lock lock(getCallers().mutex);
    ticket = getCallers().nextTicket++;
    getCallers().byTicket[ticket] = this;
  }
  ~Caller() {
    std::scoped_lock lock(getCallers().mutex);
    getCallers().byTicket.erase(ticket);
  }

  int ticket = 0;
  int depth = 0;
  int threads = 0;
  int savedDevice = 0;
  int savedThreads = 0;
  unsigned savedFloatMode = 0;
  std::atomic<int32_t> status = PaneSuccess;
  std::string message;
};

thread_local Caller self;

Caller *findCaller() {
  if (self.depth > 0)
    return &self;
  int ticket = omp_get_default_device();
  std::scoped_lock lock(getCallers().mutex);
  auto found = getCallers().byTicket.find(ticket);
  return found == getCallers().byTicket.end() ? nullptr : found->second;
}

} // namespace

int32_t paneAbiVersion() { return PANE_ABI_VERSION; }

void paneSetThreads(int32_t count) { self.threads = count; }

int32_t paneExchangeSpinTime(int32_t milliseconds) {
  int previous = kmp_get_blocktime();
  kmp_set_blocktime(milliseconds);
  return previous;
}

void paneBeginCall() {
  Caller &caller = self;
  if (caller.depth++ > 0)
    return;
  caller.status = PaneSuccess;
  caller.message.clear();
  // XLA's threads flush subnormals, and OpenMP would pass that on to workers.
  caller.savedFloatMode = exchangeFloatMode(exactFloatMode);
  caller.savedDevice = omp_get_default_device();
  omp_set_default_device(caller.ticket);
  caller.savedThreads = caller.threads > 0 ? omp_get_max_threads() : 0;
  if (caller.threads > 0)
    omp_set_num_threads(caller.threads);
}

int32_t paneEndCall() {
  Caller &caller = self;
  if (--caller.depth == 0) {
    exchangeFloatMode(caller.savedFloatMode);
    omp_set_default_device(caller.savedDevice);
    if (caller.savedThreads > 0)
      omp_set_num_threads(caller.savedThreads);
  }
  return caller.status;
}

void paneFail(int32_t status, const char *message) {
  Caller *caller = findCaller();
  if (!caller) {
    std::fprintf(stderr, "pane runtime: error: %s\n", message);
    std::fflush(nullptr);
    std::_Exit(status);
  }
  int32_t none = PaneSuccess;
  if (caller->status.compare_exchange_strong(none, status))
    caller->message = message;
}

int32_t paneCallStatus() {
  Caller *caller = findCaller();
  return caller ? caller->status.load() : int32_t{PaneSuccess};
}

const char *paneLastError() { return self.message.c_str(); }
