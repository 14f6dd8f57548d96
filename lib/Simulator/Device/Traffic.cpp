// Counts memory traffic as a GPU would make it, one warp at a time.

#include "Simulator/Device/Traffic.h"

#include <algorithm>
#include <array>

using namespace pane::sim;

namespace {
constexpr uint64_t sectorBytes = 32;
constexpr uint64_t bankBytes = 4;
constexpr int64_t bankCount = 32;

/// Calls `visit` for each distinct unit of memory that sorted accesses touch.
template <typename Visit>
void forEachUnit(const std::vector<uint64_t> &addresses, uint64_t bytes,
                 uint64_t unitBytes, Visit visit) {
  uint64_t next = 0;
  for (uint64_t address : addresses)
    for (next = std::max(next, address / unitBytes);
         next * unitBytes < address + bytes; ++next)
      visit(next);
}
} // namespace

void TrafficCounter::record(const Access &access, bool isShared,
                            uint32_t thread, uint64_t address) {
  int32_t site = access.number;
  if (site >= std::ssize(sites))
    sites.resize(site + 1);
  Site &entry = sites[site];
  if (entry.starts.empty())
    activeSites.push_back(site);
  if (entry.starts.empty() || entry.lastThread != thread)
    entry.starts.push_back(entry.addresses.size());
  entry.kind = isShared         ? AccessKind::Shared
               : access.isStore ? AccessKind::GlobalStore
                                : AccessKind::GlobalLoad;
  entry.bytes = access.bytes;
  entry.lastThread = thread;
  entry.addresses.push_back(address);
}

void TrafficCounter::flush(PaneSimulatorStatistics &statistics) {
  for (int32_t number : activeSites) {
    Site &site = sites[number];
    site.starts.push_back(site.addresses.size());
    for (size_t turn = 0;; ++turn) {
      request.clear();
      for (size_t lane = 0; lane + 1 < site.starts.size(); ++lane)
        if (site.starts[lane] + turn < site.starts[lane + 1])
          request.push_back(site.addresses[site.starts[lane] + turn]);
      if (request.empty())
        break;
      countRequest(site, statistics);
    }
    site.addresses.clear();
    site.starts.clear();
  }
  activeSites.clear();
}

void TrafficCounter::countRequest(const Site &site,
                                  PaneSimulatorStatistics &statistics) {
  if (!std::ranges::is_sorted(request))
    std::ranges::sort(request);

  if (site.kind != AccessKind::Shared) {
    int64_t &bytes = site.kind == AccessKind::GlobalLoad
                         ? statistics.globalLoadBytes
                         : statistics.globalStoreBytes;
    uint64_t end = 0;
    for (uint64_t address : request) {
      bytes += address + site.bytes - std::max(address, end);
      end = address + site.bytes;
    }
    forEachUnit(request, site.bytes, sectorBytes,
                [&](uint64_t) { statistics.sectorBytes += sectorBytes; });
    return;
  }

  std::array<int64_t, bankCount> wordsInBank{};
  int64_t words = 0;
  forEachUnit(request, site.bytes, bankBytes, [&](uint64_t word) {
    ++wordsInBank[word % bankCount];
    ++words;
  });
  ++statistics.sharedRequests;
  statistics.bankConflicts +=
      std::ranges::max(wordsInBank) - (words + bankCount - 1) / bankCount;
}
