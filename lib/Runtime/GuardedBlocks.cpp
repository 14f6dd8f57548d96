// Blocks between inaccessible pages, and the report of an access to those.

#include "GuardedBlocks.h"
#include "Runtime/GuardPages.h"

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <unordered_map>

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

/// A multiple of every page size, and wide enough to catch a stray row.
constexpr int64_t guardBytes = 1 << 20;
/// Fills fresh pages, so that an element which was never stored shows.
constexpr char poison = 0x5B;

struct Block {
  char *data;
  int64_t bytes;
  /// The accessible pages, with a guard on either side.
  char *begin, *end;
};

struct Registry {
  std::mutex mutex;
  std::unordered_map<void *, Block> blocks;
  struct sigaction previousHandler;
};

std::atomic<PaneGuardPages> guardedSide = PaneGuardNone;
/// Made at first use. Never destroyed, as threads may outlive static objects.
std::atomic<Registry *> registry = nullptr;

[[noreturn]] void report(const Block &block, const char *address) {
  std::fprintf(stderr,
               "error: an access is out of bounds, at offset %td of %" PRId64
               " bytes\n",
               address - block.data, block.bytes);
  std::_Exit(PaneCheckFailed);
}

void handleFault(int signal, siginfo_t *info, void *) {
  Registry &all = *registry;
  const auto *address = static_cast<const char *>(info->si_addr);
  // No thread touches a guard while it holds the lock.
  std::scoped_lock lock(all.mutex);
  for (const auto &[data, block] : all.blocks)
    if (address >= block.begin - guardBytes && address < block.end + guardBytes)
      report(block, address);
  // The instruction runs again, and faults into the handler before this one.
  sigaction(signal, &all.previousHandler, nullptr);
}

void checkUntouched(const Block &block, const char *begin, const char *end) {
  const char *changed =
      std::find_if(begin, end, [](char byte) { return byte != poison; });
  if (changed != end)
    report(block, changed);
}

} // namespace

void paneSetGuardPages(PaneGuardPages side) {
  static std::once_flag once;
  if (side != PaneGuardNone)
    std::call_once(once, [] {
      registry = new Registry;
      auto unlock = [] { registry.load()->mutex.unlock(); };
      pthread_atfork([] { registry.load()->mutex.lock(); }, unlock, unlock);
      struct sigaction handler = {};
      handler.sa_sigaction = handleFault;
      handler.sa_flags = SA_SIGINFO | SA_ONSTACK;
      sigaction(SIGSEGV, &handler, &registry.load()->previousHandler);
    });
  guardedSide = side;
}

bool pane::guardsBlocks() { return guardedSide != PaneGuardNone; }

void *pane::allocateGuarded(int64_t bytes) {
  int64_t page = sysconf(_SC_PAGESIZE);
  int64_t open = (bytes + page - 1) / page * page;
  void *mapped = mmap(nullptr, open + 2 * guardBytes, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return nullptr;
  char *begin = static_cast<char *>(mapped) + guardBytes, *end = begin + open;
  if (open > 0 && mprotect(begin, open, PROT_READ | PROT_WRITE) != 0) {
    munmap(mapped, open + 2 * guardBytes);
    return nullptr;
  }
  std::memset(begin, poison, open);
  char *data = guardedSide == PaneGuardAfter ? end - bytes : begin;
  Registry &all = *registry;
  std::scoped_lock lock(all.mutex);
  all.blocks[data] = {data, bytes, begin, end};
  return data;
}

bool pane::freeIfGuarded(void *memory) {
  Registry *all = registry;
  if (!all)
    return false;
  std::scoped_lock lock(all->mutex);
  auto node = all->blocks.extract(memory);
  if (!node)
    return false;
  const Block &block = node.mapped();
  checkUntouched(block, block.begin, block.data);
  checkUntouched(block, block.data + block.bytes, block.end);
  munmap(block.begin - guardBytes, block.end - block.begin + 2 * guardBytes);
  return true;
}
