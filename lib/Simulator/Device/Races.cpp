// Finds races between the threads of one kernel.

#include "Simulator/Device/Races.h"

#include <bit>

using namespace pane::sim;

// From its low bits up, a stamp has one of a block's 1024 threads, the flag for
// several threads, and an interval. A stamp of 0 stands for no access.
static constexpr int threadBits = 10;
static constexpr uint64_t severalThreads = 1 << threadBits;
static constexpr int intervalShift = threadBits + 1;

[[gnu::cold]] static bool report(const char *access, uint64_t stamp,
                                 const Moment &now, std::string &fault) {
  fault = std::string("races with a ") + access + " by " +
          (stamp >> intervalShift < now.blockStart ? "another block"
           : stamp & severalThreads
               ? "other threads"
               : "thread " + std::to_string(stamp % severalThreads));
  return false;
}

void RaceDetector::refine(Page &page, int bits) {
  size_t count = size_t{1} << (pageBits - bits);
  Cell *finer = std::pmr::polymorphic_allocator<Cell>(&storage).allocate(count);
  for (size_t cell = 0; cell < count; ++cell)
    finer[cell] =
        page.cells ? page.cells[cell >> (page.cellBits - bits)] : Cell();
  page = {bits, finer};
}

inline bool RaceDetector::update(Cell &cell, const Access &access,
                                 const Moment &now, std::string &fault) {
  uint64_t own = now.interval << intervalShift | now.thread;
  auto isOtherBlock = [&](uint64_t stamp) {
    return stamp != 0 && stamp >> intervalShift < now.blockStart;
  };
  // In the same interval: the stamps differ, but only below that.
  auto isOtherThread = [&](uint64_t stamp) {
    return (stamp ^ own) - 1 < (1 << intervalShift) - 1;
  };
  if (isOtherBlock(cell.store) || isOtherThread(cell.store))
    return report("store", cell.store, now, fault);
  if (access.isStore) {
    if (isOtherBlock(cell.load) || isOtherThread(cell.load))
      return report("load", cell.load, now, fault);
    cell.store = own;
  } else if (access.isNonCoherent && cell.store != 0) {
    fault = "is through the read-only cache, but the kernel has stored there";
    return false;
  } else if (!isOtherBlock(cell.load)) {
    cell.load = isOtherThread(cell.load) ? own | severalThreads : own;
  }
  return true;
}

bool RaceDetector::record(const Access &access, int64_t offset,
                          const Moment &now, std::string &fault) {
  constexpr int64_t pageBytes = 1 << pageBits;
  int bits = std::countr_zero<uint64_t>(offset | access.bytes | pageBytes / 2);
  for (int64_t end = offset + access.bytes; offset < end;) {
    Page &page = pages[offset >> pageBits];
    if (page.cellBits > bits)
      refine(page, bits);
    int64_t first = offset & (pageBytes - 1);
    int64_t bytes = std::min(end - offset, pageBytes - first);
    offset += bytes;
    Cell *cell = page.cells + (first >> page.cellBits);
    for (Cell *last = cell + (bytes >> page.cellBits); cell != last;) {
      // Neighbours mostly have one history.
      Cell before = *cell, after = before;
      if (!update(after, access, now, fault))
        return false;
      do
        *cell++ = after;
      while (cell != last && *cell == before);
    }
  }
  return true;
}
