// The default check of a result: two arrays match if both can be right.

#ifndef PANE_DRIVER_RESULTCHECKER_H
#define PANE_DRIVER_RESULTCHECKER_H

#include "Driver/Program.h"

namespace mlir::pane {

enum class Freedom : uint8_t;

class ResultChecker {
public:
  /// `compilation` is that of a program which has been imported without `?`.
  /// `arguments` must outlive the checker.
  ResultChecker(std::shared_ptr<Compilation> compilation, size_t numResults,
                llvm::ArrayRef<Array> arguments);
  ~ResultChecker();

  /// Copies an argument that a call will overwrite, if it may be needed.
  llvm::Error keepArgument(unsigned index);

  /// Says how `actual` and `expected`, two versions of the result at `index`,
  /// differ by more than rounding explains. The interpreter runs at most once,
  /// and only if they are not close enough to tell without it.
  llvm::Expected<std::optional<std::string>>
  compare(size_t index, const Array &actual, const Array &expected);

private:
  std::shared_ptr<Compilation> compilation;
  llvm::ArrayRef<Array> originals;
  std::vector<Array> copies;
  std::vector<const void *> arguments;
  llvm::SmallVector<Freedom> freedoms;
  std::vector<std::unique_ptr<ResultBounds>> bounds;
};

} // namespace mlir::pane

#endif // PANE_DRIVER_RESULTCHECKER_H
