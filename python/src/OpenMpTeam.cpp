// Lends a call the threads of another library's OpenMP team.

#include "OpenMpTeam.h"
#include "Runtime/Runtime.h"
#include "llvm/ADT/SmallVector.h"

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

using namespace mlir::pane;

namespace {
/// One parallel region, which lasts for the whole call.
struct Region {
  using Task = std::pair<void (*)(void *), void *>;

  static void schedule(void *context, void (*task)(void *), void *data) {
    auto &self = *static_cast<Region *>(context);
    std::scoped_lock lock(self.mutex);
    self.tasks.emplace_back(task, data);
    self.hasTasks = true;
  }

  bool runOneTask() {
    if (!hasTasks)
      return false;
    std::unique_lock lock(mutex);
    if (tasks.empty())
      return false;
    auto [task, data] = tasks.pop_back_val();
    hasTasks = !tasks.empty();
    lock.unlock();
    task(data);
    return true;
  }

  void lead() {
    PaneWorkers workers{threads, schedule, this};
    paneSetWorkers(&workers);
    // No exception may leave a parallel region.
    try {
      call();
    } catch (...) {
      raised = std::current_exception();
    }
    paneSetWorkers(nullptr);
    isOver = true;
    while (runOneTask())
      continue;
  }

  static void enter(void *context) {
    auto &self = *static_cast<Region *>(context);
    if (std::this_thread::get_id() == self.caller)
      return self.lead();
    while (!self.isOver)
      if (!self.runOneTask())
        std::this_thread::yield();
  }

  llvm::function_ref<void()> call;
  int threads;
  std::thread::id caller = std::this_thread::get_id();
  std::exception_ptr raised = nullptr;
  std::atomic<bool> hasTasks = false, isOver = false;
  std::mutex mutex = {};
  llvm::SmallVector<Task, 16> tasks = {};
};
} // namespace

void python::runWithTeam(StartTeam start, int threads,
                         llvm::function_ref<void()> call) {
  Region region{call, threads};
  // The default size, since GNU's runtime starts new threads for another.
  start(Region::enter, &region, /*threads=*/0, /*flags=*/0);
  if (region.raised)
    std::rethrow_exception(region.raised);
}
