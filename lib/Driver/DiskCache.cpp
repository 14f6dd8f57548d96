// Files that keep the compiler's work for other processes of the same user.
//
// An entry is FOLDER/a/a3f0....pane: a checksum of its key and contents, and
// then the contents. It appears by a rename, so no process needs a lock.

#include "DiskCache.h"
#include "Fingerprint.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
using mlir::pane::CacheEntry;
namespace fs = sys::fs;

/// Each of the 16 subfolders has its own limits, so that every write can afford
/// to enforce them.
constexpr uint64_t subfolderBytes = 32 << 20;
constexpr size_t subfolderFiles = 512;
constexpr StringLiteral extension = ".pane";

static bool isPrivate(const fs::file_status &status, fs::file_type type) {
  return status.type() == type && status.getUser() == geteuid() &&
         !(status.permissions() & (fs::group_write | fs::others_write));
}

static bool makePrivateFolder(StringRef path) {
  fs::file_status status;
  if (fs::status(path, status) &&
      (fs::create_directories(path, /*IgnoreExisting=*/true, fs::owner_all) ||
       fs::status(path, status)))
    return false;
  return isPrivate(status, fs::file_type::directory_file);
}

static std::optional<std::string> findFolder() {
  SmallString<128> folder(sys::Process::GetEnv("PANE_CACHE").value_or(""));
  if (folder == "off")
    return std::nullopt;
  if (folder.empty()) {
    if (!sys::path::cache_directory(folder) || sys::path::is_relative(folder))
      return std::nullopt;
    sys::path::append(folder, "pane");
  }
  if (fs::make_absolute(folder) || !makePrivateFolder(folder))
    return std::nullopt;
  return std::string(folder);
}

/// Removes the files that were used longest ago, until the rest are within the
/// limits. LLVM's pruneCache would end the process if the folder went away.
static void prune(StringRef subfolder) {
  std::vector<std::tuple<sys::TimePoint<>, uint64_t, std::string>> files;
  std::error_code error;
  for (fs::directory_iterator file(subfolder, error), end;
       !error && file != end; file.increment(error))
    if (StringRef(file->path()).ends_with(extension))
      if (ErrorOr<fs::basic_file_status> status = file->status())
        files.emplace_back(status->getLastModificationTime(), status->getSize(),
                           file->path());
  llvm::sort(files, std::greater());
  uint64_t bytes = 0;
  size_t count = 0;
  for (const auto &[time, size, path] : files) {
    bytes += size;
    if (++count > subfolderFiles || bytes > subfolderBytes)
      unlink(path.c_str());
  }
}

/// A write past the process's limit would raise a signal.
static uint64_t getLargestEntry() {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  return std::min<uint64_t>(limit.rlim_cur, subfolderBytes / 2);
}

CacheEntry::Digest CacheEntry::hashWith(ArrayRef<StringRef> parts) const {
  BLAKE3 hash;
  hash.update(digest);
  for (StringRef part : parts) {
    hash.update(utostr(part.size()) + ":");
    hash.update(part);
  }
  return hash.final();
}

std::string CacheEntry::getPath() const {
  std::string name = toHex(digest, /*LowerCase=*/true);
  return folder + "/" + name.front() + "/" + name + extension.str();
}

std::optional<CacheEntry> CacheEntry::locate(ArrayRef<StringRef> key) {
  std::optional<std::string> folder = findFolder();
  if (!folder)
    return std::nullopt;
  CacheEntry root;
  root.folder = *folder;
  return root.extend(fingerprintBuild()).extend(key);
}

CacheEntry CacheEntry::extend(ArrayRef<StringRef> more) const {
  CacheEntry entry = *this;
  entry.digest = hashWith(more);
  return entry;
}

std::optional<std::string> CacheEntry::read() const {
  int file = open(getPath().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0)
    return std::nullopt;
  scope_exit closer([&] { close(file); });
  // The open file is asked, since its path may have led anywhere.
  fs::file_status status;
  if (fs::status(file, status) ||
      !isPrivate(status, fs::file_type::regular_file) ||
      status.getSize() > subfolderBytes)
    return std::nullopt;
  std::string data(status.getSize(), 0);
  if (::read(file, data.data(), data.size()) != std::ssize(data))
    return std::nullopt;
  StringRef contents = StringRef(data).substr(sizeof(Digest));
  if (!StringRef(data).starts_with(toStringRef(hashWith(contents))))
    return std::nullopt;
  futimens(file, nullptr);
  return contents.str();
}

void CacheEntry::write(StringRef contents) const {
  std::string path = getPath();
  StringRef subfolder = sys::path::parent_path(path);
  if (sizeof(Digest) + contents.size() > getLargestEntry() ||
      !makePrivateFolder(subfolder))
    return;
  // With this extension, the draft of a process that died is pruned in time.
  std::string draft = (subfolder + "/XXXXXX" + extension).str();
  int file = mkostemps(draft.data(), extension.size(), O_CLOEXEC);
  if (file < 0)
    return;
  std::string data = (toStringRef(hashWith(contents)) + contents).str();
  bool isWhole = ::write(file, data.data(), data.size()) == std::ssize(data);
  if (close(file) != 0 || !isWhole || fs::rename(draft, path))
    unlink(draft.c_str());
  prune(subfolder);
}
