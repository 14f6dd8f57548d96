// Host memory for what is as large as a device's buffers.

#ifndef PANE_SIMULATOR_DEVICE_HUGEPAGES_H
#define PANE_SIMULATOR_DEVICE_HUGEPAGES_H

#include <memory_resource>

namespace pane::sim {

/// Gives large blocks in huge pages, as faulting small ones in would take as
/// long as a simple kernel. Throws an Error if there is no memory.
std::pmr::memory_resource &getHugePages();

} // namespace pane::sim

#endif // PANE_SIMULATOR_DEVICE_HUGEPAGES_H
