// Finds races between the threads of one kernel.

#ifndef PANE_SIMULATOR_DEVICE_RACES_H
#define PANE_SIMULATOR_DEVICE_RACES_H

#include "Simulator/Device/HugePages.h"
#include "Simulator/Device/Kernel.h"

namespace pane::sim {

/// Who makes an access, and when. Blocks run one after another, and the
/// intervals between their barriers are numbered from 1 through the launch.
struct Moment {
  uint64_t interval = 0;
  /// Accesses before this interval were another block's.
  uint64_t blockStart = 0;
  uint32_t thread = 0;
};

/// The latest store and load of each byte of some memory. Two threads race if
/// they touch one byte, one of them stores, and no barrier lies between them.
class RaceDetector {
public:
  explicit RaceDetector(int64_t bytes) : pages((bytes >> pageBits) + 1) {}

  /// Records an access. Gives false, and says what it races with, if it does.
  bool record(const Access &access, int64_t offset, const Moment &now,
              std::string &fault);

private:
  static constexpr int pageBits = 12;

  /// Each is a stamp: an interval, a flag for several threads, and a thread.
  struct Cell {
    uint64_t store = 0, load = 0;

    bool operator==(const Cell &) const = default;
  };
  /// A cell stands for as many bytes as the page's narrowest access has had.
  struct Page {
    int cellBits = pageBits;
    Cell *cells = nullptr;
  };

  void refine(Page &page, int bits);
  static bool update(Cell &cell, const Access &access, const Moment &now,
                     std::string &fault);

  std::vector<Page> pages;
  std::pmr::monotonic_buffer_resource storage{&getHugePages()};
};

} // namespace pane::sim

#endif // PANE_SIMULATOR_DEVICE_RACES_H
