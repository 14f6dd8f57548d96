// Finds out whether the compiler has memory enough, at no risk to the process.

#include "Rehearsal.h"
#include "Support/Error.h"
#include "llvm/ADT/STLExtras.h"

#include <csignal>
#include <mutex>

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir::pane;
using llvm::Error;

/// The copy gets this much less, which covers what is not rehearsed: loading
/// the code, and the small allocations of other threads.
constexpr rlim_t spareBytes = 16 << 20;
constexpr std::array memoryLimits = {RLIMIT_AS, RLIMIT_DATA};

namespace {
/// What the copy tells its parent. It stays zero if the copy dies.
struct Outcome {
  bool isFinished;
  bool isDiagnostic;
  PaneStatus status;
  char message[1 << 16];
};
} // namespace

static rlim_t getLimit(int resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

static Error outOfMemory() {
  rlim_t limit = std::ranges::min(llvm::map_range(memoryLimits, getLimit));
  return badInput("out of memory while compiling: the process is limited to " +
                  llvm::Twine(limit >> 20) + " MiB (ulimit -v or -d)");
}

/// Makes this process die without a message, a core file or Python's handlers.
static void prepareToDie() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  std::signal(SIGABRT, SIG_DFL);
  std::set_new_handler(std::abort);
  prctl(PR_SET_DUMPABLE, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

[[noreturn]] static void actAsCopy(llvm::function_ref<Error()> rehearsal,
                                   Outcome &outcome) noexcept {
  prepareToDie();
  for (int resource : memoryLimits) {
    // Linux takes a limit of 0 on data to mean none.
    rlim_t lower = std::max(getLimit(resource), spareBytes + 1) - spareBytes;
    rlimit limit{lower, lower};
    setrlimit(resource, &limit);
  }
  errno = 0;
  if (Error error = rehearsal()) {
    Failure failure = Failure::from(std::move(error));
    // The JIT's error for a refused mapping does not name the cause.
    if (errno == ENOMEM && !failure.isDiagnostic)
      _exit(1);
    outcome.status = failure.status;
    outcome.isDiagnostic = failure.isDiagnostic;
    failure.message.copy(outcome.message, sizeof(outcome.message) - 1);
  }
  outcome.isFinished = true;
  _exit(0);
}

static Error rehearse(llvm::function_ref<Error()> rehearsal) {
  void *shared = mmap(nullptr, sizeof(Outcome), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED)
    return outOfMemory();
  auto unmap = [](Outcome *memory) { munmap(memory, sizeof(Outcome)); };
  std::unique_ptr<Outcome, decltype(unmap)> outcome(
      static_cast<Outcome *>(shared));
  pid_t copy = fork();
  if (copy < 0)
    return badInput("compiling under a limit on memory takes a second "
                    "process, which cannot start: " +
                    llvm::errnoAsErrorCode().message());
  if (copy == 0)
    actAsCopy(rehearsal, *outcome);
  while (waitpid(copy, nullptr, 0) < 0 && errno == EINTR) {
  }
  if (!outcome->isFinished)
    return outOfMemory();
  if (outcome->status == PaneSuccess)
    return Error::success();
  return llvm::make_error<Failure>(outcome->status, outcome->message,
                                   outcome->isDiagnostic);
}

/// Threads take turns, lest they count on the same free memory, or a copy
/// inherit a lock of LLVM's that is held.
static std::mutex turn;
[[maybe_unused]] static const int freesTurnInChild =
    pthread_atfork(nullptr, nullptr, [] { std::construct_at(&turn); });

Error python::runIfMemorySuffices(llvm::function_ref<Error()> rehearsal,
                                  llvm::function_ref<Error()> work) {
  if (llvm::all_of(memoryLimits, [](int resource) {
        return getLimit(resource) == RLIM_INFINITY;
      }))
    return work();
  std::scoped_lock lock(turn);
  if (Error error = rehearse(rehearsal))
    return error;
  return work();
}
