// The quotas that Linux's control groups give a container.

#include "ControlGroups.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

using std::string;
using Quota = std::optional<int64_t>;

static bool isListed(const string &name, const string &commaSeparated) {
  return ("," + commaSeparated + ",").find("," + name + ",") != string::npos;
}

static string dropLastSlash(const string &path) {
  return path.ends_with('/') ? path.substr(0, path.size() - 1) : path;
}

/// mountinfo writes a space or a backslash in octal, as in \040.
static string unescape(string path) {
  for (size_t at = path.find('\\'); at != string::npos;
       at = path.find('\\', at + 1))
    path.replace(at, 4, 1,
                 std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8));
  return path;
}

/// This process's group for a v1 `controller`, or for "" its v2 group.
static std::optional<string> findOwnGroup(const string &root,
                                          const string &controller) {
  std::ifstream file(root + "/proc/self/cgroup");
  for (string number, controllers, group; getline(file, number, ':') &&
                                          getline(file, controllers, ':') &&
                                          getline(file, group);)
    if (isListed(controller, controllers))
      return dropLastSlash(group);
  return std::nullopt;
}

/// The folders of this process's group and of the visible groups above it.
static std::vector<string> findGroupFolders(const string &root,
                                            const string &controller) {
  std::vector<string> folders;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (string line; getline(mounts, line);) {
    size_t separator = line.find(" - cgroup");
    if (separator == string::npos)
      continue;
    string unused, mountedGroup, mountPoint, type, options;
    std::istringstream(line) >> unused >> unused >> unused >> mountedGroup >>
        mountPoint;
    std::istringstream(line.substr(separator)) >> unused >> type >> unused >>
        options;
    bool isV2 = type == "cgroup2";
    if (!isV2 && !isListed(controller, options))
      continue;
    // A container may have only a part of the tree mounted.
    mountedGroup = dropLastSlash(unescape(mountedGroup));
    std::optional<string> group = findOwnGroup(root, isV2 ? "" : controller);
    if (!group || !(*group + "/").starts_with(mountedGroup + "/"))
      continue;
    string below = group->substr(mountedGroup.size()) + "/";
    for (size_t end = 0; end != string::npos; end = below.find('/', end + 1))
      folders.push_back(root + unescape(mountPoint) + below.substr(0, end));
  }
  return folders;
}

static void lowerTo(Quota &quota, int64_t limit) {
  if (!quota || limit < *quota)
    quota = limit;
}

Quota pane::readCpuQuota(const string &root) {
  Quota cores;
  for (const string &folder : findGroupFolders(root, "cpu")) {
    // No limit is "max" in v2, which reads as 0, and -1 in v1.
    int64_t time = 0, period = 0;
    std::ifstream(folder + "/cpu.max") >> time >> period;
    std::ifstream(folder + "/cpu.cfs_quota_us") >> time;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
    if (time > 0 && period > 0)
      lowerTo(cores, (time - 1) / period + 1);
  }
  return cores;
}

Quota pane::readMemoryQuota(const string &root) {
  Quota bytes;
  for (const string &folder : findGroupFolders(root, "memory"))
    for (const char *file : {"/memory.max", "/memory.limit_in_bytes"})
      if (int64_t limit = 0; std::ifstream(folder + file) >> limit)
        lowerTo(bytes, limit);
  return bytes;
}
