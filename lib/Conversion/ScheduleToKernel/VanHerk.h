// One block of van Herk's method.

#ifndef PANE_LIB_CONVERSION_SCHEDULETOKERNEL_VANHERK_H
#define PANE_LIB_CONVERSION_SCHEDULETOKERNEL_VANHERK_H

#include "Scratch.h"

namespace mlir::pane {

/// A block of `length` windows, each of `length + 1` elements, shares one
/// boundary. Each window is a suffix of the elements before that, joined to a
/// prefix of those after it.
struct VanHerkBlock {
  /// Writes the first `count` windows, of which there is at least one.
  /// `locate` finds an element from its number, and so the start of a window.
  void build(function_ref<Values(Index)> locate, Index count,
             const Writer &write) const;

  ImplicitLocOpBuilder &b;
  const Chain &chain;
  Scratch &scratch;
  Reader source;
  /// Has a place for each window's start, which `write` may then overwrite.
  Table suffixes;
  int64_t length;
};

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_SCHEDULETOKERNEL_VANHERK_H
