// Files that keep the compiler's work for other processes of the same user.

#ifndef PANE_LIB_DRIVER_DISKCACHE_H
#define PANE_LIB_DRIVER_DISKCACHE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <optional>

namespace mlir::pane {

/// The place for what follows from a key. Nothing here fails: an entry that
/// cannot be read is absent, and one that cannot be written stays so.
class CacheEntry {
public:
  /// Nothing if PANE_CACHE is `off`, or its folder is not the user's alone.
  /// Pane's build is a part of every key.
  static std::optional<CacheEntry> locate(llvm::ArrayRef<llvm::StringRef> key);
  /// The entry whose key is this one's and `more`.
  CacheEntry extend(llvm::ArrayRef<llvm::StringRef> more) const;

  /// Exactly what some process wrote for this key, or nothing.
  std::optional<std::string> read() const;
  void write(llvm::StringRef contents) const;

private:
  using Digest = std::array<uint8_t, 32>;

  Digest hashWith(llvm::ArrayRef<llvm::StringRef> parts) const;
  std::string getPath() const;

  std::string folder;
  Digest digest = {};
};

} // namespace mlir::pane

#endif // PANE_LIB_DRIVER_DISKCACHE_H
