// Global memory: allocations, their addresses, and the bounds of accesses.

#ifndef PANE_SIMULATOR_DEVICE_MEMORY_H
#define PANE_SIMULATOR_DEVICE_MEMORY_H

#include "Simulator/Device/Races.h"

#include <algorithm>
#include <deque>
#include <map>
#include <memory>

namespace pane::sim {

struct Stream;

/// The offsets from `begin` up to `end`.
struct Span {
  int64_t begin = INT64_MAX, end = 0;

  bool isEmpty() const { return begin >= end; }
  bool overlaps(Span other) const {
    return begin < other.end && other.begin < end;
  }
  void include(int64_t offset, int64_t bytes) {
    begin = std::min(begin, offset);
    end = std::max(end, offset + bytes);
  }
};

/// A block of device memory. It has an address from the call that asks for it,
/// but bytes only between the moments at which a stream allocates and frees it.
class Allocation {
public:
  Allocation(int device, int64_t bytes);
  Allocation(const Allocation &) = delete;
  ~Allocation();

  uint64_t getAddress() const { return address; }
  /// An address for a part, with bounds of its own.
  uint64_t getView(int64_t offset, int64_t size);

  void begin();
  void end();

  /// A piece of work that has touched the block.
  struct Use {
    Stream *stream;
    uint64_t position;
    std::string work;
    Span span;
    bool isStore;
  };

  const int device;
  const int64_t bytes;
  char *data = nullptr;
  bool wasFreed = false;
  std::deque<Use> uses;
  /// What the running kernel has done.
  Span loaded, stored;
  std::unique_ptr<RaceDetector> races;

private:
  uint64_t address;
  std::map<std::pair<int64_t, int64_t>, uint64_t> views;
};

struct Location {
  /// Null if the range is at fault.
  Allocation *allocation = nullptr;
  int64_t offset = 0;

  char *getData() const { return allocation->data + offset; }
};

/// Where a range lies, or with `fault` set to what is wrong with it.
Location locate(uint64_t address, int64_t bytes, std::string &fault);
/// The same for work on `device` that touches the range now.
Location locateLive(uint64_t address, int64_t bytes, int device,
                    std::string &fault);

bool isDeviceAddress(uint64_t address);
std::string describeBounds(int64_t offset, int64_t bytes);

} // namespace pane::sim

#endif // PANE_SIMULATOR_DEVICE_MEMORY_H
