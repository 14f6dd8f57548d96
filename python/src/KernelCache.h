// The compiled code of the kernels that XLA calls.

#ifndef PANE_PYTHON_SRC_KERNELCACHE_H
#define PANE_PYTHON_SRC_KERNELCACHE_H

#include "Driver/Executable.h"

#include <list>
#include <mutex>

namespace mlir::pane::python {

class KernelCache {
public:
  using Kernel = std::shared_ptr<const Executable>;

  static KernelCache &get();

  /// `digest` stands for `text`. `shapes` fix each `?` of its arguments.
  llvm::Expected<Kernel> find(llvm::StringRef digest, llvm::StringRef text,
                              const Target &target,
                              llvm::ArrayRef<Shape> shapes = {});

private:
  struct Entry {
    std::string digest, chip;
    std::vector<Shape> shapes;
    Kernel kernel;
  };

  std::mutex mutex;
  /// The most recently used come first.
  std::list<Entry> entries;
};

} // namespace mlir::pane::python

#endif // PANE_PYTHON_SRC_KERNELCACHE_H
