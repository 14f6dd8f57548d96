// Texts that change whenever a file or Pane's build does.

#include "Fingerprint.h"
#include "Runtime/Runtime.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

#include <link.h>

using namespace mlir;
using Segment = ElfW(Phdr);

std::string pane::fingerprintFile(StringRef path) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status))
    return path.str();
  return llvm::formatv(
      "{0} {1} {2}", path, status.getSize(),
      status.getLastModificationTime().time_since_epoch().count());
}

static StringRef getContents(const dl_phdr_info &library,
                             const Segment &segment) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives numbers.
  return {reinterpret_cast<const char *>(library.dlpi_addr + segment.p_vaddr),
          segment.p_memsz};
}

/// The linker's hash of a library, if it left one.
static std::optional<StringRef> findBuildId(const dl_phdr_info &library) {
  for (const Segment &segment :
       ArrayRef(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE)
      continue;
    size_t alignment = std::max<size_t>(segment.p_align, 4);
    StringRef notes = getContents(library, segment);
    while (notes.size() >= sizeof(ElfW(Nhdr))) {
      const auto &note = *reinterpret_cast<const ElfW(Nhdr) *>(notes.data());
      size_t start = llvm::alignTo(sizeof(note) + note.n_namesz, alignment);
      if (note.n_type == NT_GNU_BUILD_ID &&
          notes.substr(sizeof(note)).starts_with("GNU"))
        return notes.substr(start, note.n_descsz);
      notes = notes.substr(llvm::alignTo(start + note.n_descsz, alignment));
    }
  }
  return std::nullopt;
}

static bool isPartOfBuild(const dl_phdr_info &library) {
  const char *landmarks[] = {
      reinterpret_cast<const char *>(&pane::fingerprintFile),
      reinterpret_cast<const char *>(&paneAbiVersion),
      reinterpret_cast<const char *>(&registerMLIRContextCLOptions),
      reinterpret_cast<const char *>(&llvm::sys::getProcessTriple)};
  for (const Segment &segment :
       ArrayRef(library.dlpi_phdr, library.dlpi_phnum)) {
    StringRef contents = getContents(library, segment);
    for (const char *landmark : landmarks)
      if (landmark >= contents.begin() && landmark < contents.end())
        return true;
  }
  return false;
}

StringRef pane::fingerprintBuild() {
  static const std::string fingerprint = [] {
    std::string text;
    dl_iterate_phdr(
        [](dl_phdr_info *library, size_t, void *text) {
          if (isPartOfBuild(*library)) {
            std::optional<StringRef> id = findBuildId(*library);
            *static_cast<std::string *>(text) +=
                id ? id->str() : fingerprintFile(library->dlpi_name);
          }
          return 0;
        },
        &text);
    return text;
  }();
  return fingerprint;
}
