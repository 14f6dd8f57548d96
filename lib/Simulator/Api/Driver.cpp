// The state of a simulated driver, and what surrounds each call of it.

#include "Simulator/Api/Driver.h"
#include "llvm/ADT/StringExtras.h"

#include <cstdio>
#include <mutex>

#include <pthread.h>

using namespace pane;
using namespace pane::sim;
using llvm::StringRef;

namespace {

/// A thread's state is never destroyed before it ends, since destructors of
/// programs and of other libraries still call the driver.
struct ThreadState {
  Gpu *gpu = nullptr;
  Settings settings;
  Error latest{Code::Success};
};

ThreadState &getThread() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(
        &created, [](void *own) { delete static_cast<ThreadState *>(own); });
    return created;
  }();
  if (!pthread_getspecific(key))
    pthread_setspecific(key, new ThreadState);
  return *static_cast<ThreadState *>(pthread_getspecific(key));
}

std::mutex &getMutex() {
  static auto *mutex = [] {
    auto unlock = [] { getMutex().unlock(); };
    pthread_atfork([] { getMutex().lock(); }, unlock, unlock);
    return new std::mutex;
  }();
  return *mutex;
}

} // namespace

int sim::serve(const char *name, llvm::function_ref<void()> body) {
  static const bool traces = std::getenv("PANE_SIM_TRACE");
  static const auto planted =
      StringRef(std::getenv("PANE_SIM_FAIL")).split(':');
  std::scoped_lock lock(getMutex());
  if (traces)
    std::fprintf(stderr, "called %s\n", name);
  try {
    if (int code = 0;
        planted.first == name && llvm::to_integer(planted.second, code))
      throw Error{Code(code)};
    body();
    return 0;
  } catch (const Error &error) {
    getThread().latest = error;
  } catch (const std::bad_alloc &) {
    getThread().latest = {Code::OutOfMemory};
  }
  return int(getThread().latest.code);
}

std::deque<Gpu> &sim::getGpus() {
  static auto *gpus = [] {
    auto *all = new std::deque<Gpu>;
    const char *chips = std::getenv("PANE_SIM_DEVICES");
    for (StringRef chip : llvm::split(chips ? chips : ",", ','))
      if (!chips || chip.starts_with(vendor.prefix))
        all->emplace_back(all->size(), chip.str(), vendor.limits);
    return all;
  }();
  return *gpus;
}

Gpu &sim::getGpu(int ordinal) {
  if (ordinal < 0 || ordinal >= std::ssize(getGpus()))
    throw Error{Code::InvalidDevice};
  return getGpus()[ordinal];
}

StringRef sim::getChip(const Gpu &gpu) {
  return gpu.chip.empty() ? vendor.usualChip : StringRef(gpu.chip);
}

int sim::getDriverVersion() {
  constexpr int usualVersion = 13000; // CUDA 13.0
  int version = 0;
  return llvm::to_integer(std::getenv("PANE_SIM_DRIVER"), version)
             ? version
             : usualVersion;
}

Gpu *&sim::getCurrent() { return getThread().gpu; }

Gpu &sim::current() {
  if (!getCurrent() && !vendor.hasDefaultDevice)
    throw Error{Code::InvalidContext};
  return getCurrent() ? *getCurrent() : getGpu(0);
}

Settings &sim::getSettings() { return getThread().settings; }

const Error &sim::getLatestError() { return getThread().latest; }
