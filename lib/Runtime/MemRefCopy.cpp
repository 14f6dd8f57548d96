// The strided copy that upstream's lowering of memref.copy calls.

#include "Runtime/Runtime.h"

#include <cstring>

namespace {

/// MLIR's descriptor of a ranked memref. The sizes and then the strides follow.
struct Descriptor {
  char *allocated;
  char *aligned;
  int64_t offset;

  const int64_t *sizes() const {
    return reinterpret_cast<const int64_t *>(this + 1);
  }
};

struct UnrankedMemRef {
  int64_t rank;
  const Descriptor *descriptor;

  char *data(int64_t elementBytes) const {
    return descriptor->aligned + descriptor->offset * elementBytes;
  }
  int64_t size(int64_t dim) const { return descriptor->sizes()[dim]; }
  int64_t stride(int64_t dim) const { return descriptor->sizes()[rank + dim]; }
};

void copyFrom(int64_t dim, int64_t elementBytes, const UnrankedMemRef &source,
              const char *from, const UnrankedMemRef &target, char *to) {
  if (dim == source.rank) {
    std::memcpy(to, from, elementBytes);
    return;
  }
  for (int64_t i = 0; i < source.size(dim); ++i)
    copyFrom(dim + 1, elementBytes, source,
             from + i * source.stride(dim) * elementBytes, target,
             to + i * target.stride(dim) * elementBytes);
}

} // namespace

extern "C" PANE_EXPORT void memrefCopy(int64_t elementBytes, const void *from,
                                       const void *to) {
  const auto &source = *static_cast<const UnrankedMemRef *>(from);
  const auto &target = *static_cast<const UnrankedMemRef *>(to);
  copyFrom(0, elementBytes, source, source.data(elementBytes), target,
           target.data(elementBytes));
}
