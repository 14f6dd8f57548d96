// Files that appear whole and together, or not at all.

#ifndef PANE_DRIVER_OUTPUTFILES_H
#define PANE_DRIVER_OUTPUTFILES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace mlir::pane {

class OutputFiles {
public:
  /// No output may replace `program`, where "-" is standard input.
  explicit OutputFiles(llvm::StringRef program) : program(program) {}
  OutputFiles(const OutputFiles &) = delete;
  /// Removes whatever was not committed.
  ~OutputFiles();

  /// Fails if `path` is the program or is write-protected, under any name.
  llvm::Error checkReplaceable(llvm::StringRef path) const;
  /// Makes sure that `path` can be written. "-" is standard output.
  llvm::Error add(llvm::StringRef path);
  /// Fills the file that was added at `index`.
  llvm::Error write(size_t index,
                    llvm::function_ref<void(llvm::raw_ostream &)> fill);
  /// Drops each output that would replace the file which `input` names, and
  /// says whether there was one. Indices then mean nothing.
  bool spare(llvm::StringRef input);
  bool hasStandardOutput() const;
  /// Holds text for standard output, which is printed by `commit`.
  llvm::raw_ostream &print() { return printer; }
  llvm::Error commit();

private:
  struct File {
    std::string path;
    /// Empty for standard output, and for a device or a pipe, which is written
    /// directly.
    std::string temporary;
  };
  std::string program;
  std::vector<File> files;
  std::string printed;
  llvm::raw_string_ostream printer{printed};
};

bool namesStandardOutput(llvm::StringRef path);

/// Gives the error of any write to `llvm::outs()` since the last call.
llvm::Error flushStandardOutput();

} // namespace mlir::pane

#endif // PANE_DRIVER_OUTPUTFILES_H
