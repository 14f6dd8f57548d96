// Host memory for what is as large as a device's buffers.

#include "Simulator/Device/HugePages.h"
#include "Simulator/Device/Error.h"

#include <cstdlib>

#include <sys/mman.h>

using namespace pane;

namespace {
class HugePages final : public std::pmr::memory_resource {
  void *do_allocate(size_t bytes, size_t alignment) override {
    constexpr size_t pageBytes = 2 << 20;
    bool isLarge = bytes >= pageBytes;
    void *block = nullptr;
    if (posix_memalign(&block, isLarge ? pageBytes : alignment, bytes) != 0)
      throw sim::Error{sim::Code::OutOfMemory};
    if (isLarge)
      madvise(block, bytes, MADV_HUGEPAGE);
    return block;
  }

  void do_deallocate(void *block, size_t, size_t) override { std::free(block); }

  bool do_is_equal(const memory_resource &other) const noexcept override {
    return this == &other;
  }
};
} // namespace

std::pmr::memory_resource &sim::getHugePages() {
  static auto &resource = *new HugePages;
  return resource;
}
