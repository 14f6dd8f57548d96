// Host memory that faults when code strays outside it. This is a C header.

#ifndef PANE_RUNTIME_GUARDPAGES_H
#define PANE_RUNTIME_GUARDPAGES_H

#include "Runtime/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The end of a block that touches an inaccessible page. Only a block of whole
/// pages could touch one at both ends.
enum PaneGuardPages { PaneGuardNone, PaneGuardBefore, PaneGuardAfter };

/// Guards the blocks that paneAllocate gives from now on, in all threads. An
/// access past the guarded end, or a store past the other, ends the process
/// with a message and the status PaneCheckFailed. A block that ends at a guard
/// is aligned only as its size is, which suits CPU code but not a simulator.
PANE_EXPORT void paneSetGuardPages(enum PaneGuardPages side);

#ifdef __cplusplus
}
#endif

#endif // PANE_RUNTIME_GUARDPAGES_H
