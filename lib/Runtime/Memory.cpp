// Aligned host memory, with a pool of large blocks.

#include "ControlGroups.h"
#include "GPU/Gpu.h"
#include "GuardedBlocks.h"
#include "Runtime/Runtime.h"
#include "ThreadState.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <list>
#include <mutex>
#include <string>

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

constexpr int64_t alignment = 64;
constexpr int64_t hugePageBytes = 2 << 20;
/// From this size on, malloc would map and unmap pages for each request.
constexpr int64_t largeBytes = 128 << 10;
constexpr size_t maxIdleBlocks = 64;

/// Precedes the memory that is handed out.
struct alignas(alignment) Block {
  int64_t bytes;
};

int64_t roundUp(int64_t value, int64_t step) {
  return (value + step - 1) / step * step;
}

/// Maps `bytes`, with huge pages where the system offers them.
Block *mapBlock(int64_t bytes) {
  int64_t slack = bytes >= hugePageBytes ? hugePageBytes : 0;
  void *mapped = mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return nullptr;
  char *start = static_cast<char *>(mapped);
  if (slack) {
    auto address = reinterpret_cast<intptr_t>(mapped);
    int64_t skipped = roundUp(address, hugePageBytes) - address;
    if (skipped)
      munmap(start, skipped);
    start += skipped;
    munmap(start + bytes, slack - skipped);
    madvise(start, bytes, MADV_HUGEPAGE);
  }
  return new (start) Block{bytes};
}

/// A block that starts with the pages of `smaller`, which then need no faults.
Block *growBlock(Block *smaller, int64_t bytes) {
  int64_t had = smaller->bytes;
  void *moved = mremap(smaller, had, bytes, MREMAP_MAYMOVE);
  if (moved == MAP_FAILED) {
    munmap(smaller, had);
    return mapBlock(bytes);
  }
  if (bytes >= hugePageBytes)
    madvise(moved, bytes, MADV_HUGEPAGE);
  return new (moved) Block{bytes};
}

Block *getEnd(Block *block, int64_t bytes) {
  return reinterpret_cast<Block *>(reinterpret_cast<char *>(block) + bytes);
}

/// Idle blocks are split, joined and grown, so that arrays of ever new sizes
/// reuse the same pages.
class Pool {
public:
  /// Never destroyed, because threads may outlive static objects.
  static Pool &get() {
    static Pool *pool = [] {
      auto unlock = [] { get().mutex.unlock(); };
      pthread_atfork([] { get().mutex.lock(); }, unlock, unlock);
      return new Pool;
    }();
    return *pool;
  }

  Block *take(int64_t bytes) {
    std::scoped_lock lock(mutex);
    Block *block = takeNearest(bytes);
    if (block && block->bytes - bytes >= std::max(bytes / 4, largeBytes)) {
      addIdle(new (getEnd(block, bytes)) Block{block->bytes - bytes});
      block->bytes = bytes;
    } else if (!block || block->bytes < bytes) {
      int64_t room = paneMemoryLimit() - usedBytes - bytes;
      if (room < 0) {
        if (block)
          addIdle(block);
        return nullptr;
      }
      // The system would grant more than it has, and kill the process later.
      shrink(room / 2);
      block = block ? growBlock(block, bytes) : mapBlock(bytes);
    }
    usedBytes += block ? block->bytes : 0;
    return block;
  }

  void give(Block *block) {
    std::scoped_lock lock(mutex);
    usedBytes -= block->bytes;
    std::erase_if(idle, [&](Block *other) {
      Block *first = std::min(block, other), *second = std::max(block, other);
      if (getEnd(first, first->bytes) != second)
        return false;
      idleBytes -= other->bytes;
      first->bytes += second->bytes;
      block = first;
      return true;
    });
    addIdle(block);
    shrink(paneMemoryLimit() / 8);
  }

  void release() {
    std::scoped_lock lock(mutex);
    shrink(0);
  }

private:
  /// The smallest idle block of at least `bytes`, or else the largest.
  Block *takeNearest(int64_t bytes) {
    auto nearest = std::ranges::min_element(idle, {}, [&](Block *block) {
      return std::pair(block->bytes < bytes, std::abs(block->bytes - bytes));
    });
    // A few pages are not worth the loss of alignment to huge ones.
    if (nearest == idle.end() || (*nearest)->bytes < bytes / 2)
      return nullptr;
    Block *block = *nearest;
    idleBytes -= block->bytes;
    idle.erase(nearest);
    return block;
  }

  void addIdle(Block *block) {
    idleBytes += block->bytes;
    idle.push_front(block);
  }

  void shrink(int64_t limit) {
    while (idleBytes > limit || idle.size() > maxIdleBlocks) {
      idleBytes -= idle.back()->bytes;
      munmap(idle.back(), idle.back()->bytes);
      idle.pop_back();
    }
  }

  std::mutex mutex;
  /// The most recently used come first.
  std::list<Block *> idle;
  int64_t idleBytes = 0;
  int64_t usedBytes = 0;
};

/// A fork during the first use would leave the child waiting for it to end.
[[gnu::constructor]] void createPool() { Pool::get(); }

} // namespace

int64_t paneMemoryLimit() {
  // Set without a lock, which a forked child might find taken.
  static std::atomic<int64_t> limit;
  if (!limit)
    limit = std::min<int64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                              pane::readMemoryQuota().value_or(INT64_MAX));
  return limit;
}

void *paneTryAllocate(int64_t bytes) {
  if (bytes < 0 || (bytes >= largeBytes && bytes > paneMemoryLimit()))
    return nullptr;
  if (pane::guardsBlocks())
    return pane::allocateGuarded(bytes);
  int64_t total = roundUp(bytes, alignment) + alignment;
  Block *block = nullptr;
  if (total >= largeBytes)
    block = Pool::get().take(roundUp(total, sysconf(_SC_PAGESIZE)));
  else if (void *memory = std::aligned_alloc(alignment, total))
    block = new (memory) Block{total};
  return block ? block + 1 : nullptr;
}

void *paneAllocate(int64_t bytes) {
  void *memory = paneTryAllocate(bytes);
  if (!memory) {
    std::string message = "out of memory: cannot allocate " +
                          std::to_string(bytes) + " bytes; this machine has " +
                          std::to_string(paneMemoryLimit());
    paneFail(PaneBadInput, message.c_str());
  }
  return memory;
}

void paneFree(void *memory) {
  if (!memory || pane::freeIfGuarded(memory))
    return;
  Block *block = static_cast<Block *>(memory) - 1;
  if (block->bytes >= largeBytes)
    Pool::get().give(block);
  else
    std::free(block);
}

void *paneThreadScratch(int64_t bytes) {
  pane::ThreadState &thread = pane::getThreadState();
  if (!thread.scratch || bytes > thread.scratchBytes) {
    thread.scratch.reset();
    thread.scratch.reset(paneAllocate(bytes));
    thread.scratchBytes = bytes;
  }
  return thread.scratch.get();
}

void paneReleaseMemory() {
  Pool::get().release();
  pane::Gpu::trimPools();
}
