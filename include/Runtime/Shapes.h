// The check of a call's extents, for compiled programs with `?`.

#ifndef PANE_RUNTIME_SHAPES_H
#define PANE_RUNTIME_SHAPES_H

#include "Runtime/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Checks `extents`, one for each `?` in `types`, and has `rule` find `sizes`
/// from them. Gives the status. A failure of `rule` becomes PaneBadInput, with
/// a message that names the shapes.
///
/// `types` lists the arguments: "?x3xf32, i64". For the first `?` of each,
/// `limits` has the largest product of its extents. It has 0 for the others,
/// and ends with -1.
PANE_EXPORT int32_t paneFindShapes(void (*rule)(const int64_t *extents,
                                                int64_t *sizes),
                                   const char *types, const int64_t *limits,
                                   const int64_t *extents, int64_t *sizes);

#ifdef __cplusplus
}
#endif

#endif // PANE_RUNTIME_SHAPES_H
