// The quotas that Linux's control groups give a container.

#ifndef PANE_RUNTIME_CONTROLGROUPS_H
#define PANE_RUNTIME_CONTROLGROUPS_H

#include <cstdint>
#include <optional>
#include <string>

namespace pane {

// Each is the least quota of this process's group and of those above it, in
// cgroup v1 or v2. `root` is the folder that holds proc/ and sys/.

/// In cores, rounded up.
std::optional<int64_t> readCpuQuota(const std::string &root = "");
/// In bytes.
std::optional<int64_t> readMemoryQuota(const std::string &root = "");

} // namespace pane

#endif // PANE_RUNTIME_CONTROLGROUPS_H
