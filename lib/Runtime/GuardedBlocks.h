// The allocator behind paneSetGuardPages.

#ifndef PANE_LIB_RUNTIME_GUARDEDBLOCKS_H
#define PANE_LIB_RUNTIME_GUARDEDBLOCKS_H

#include <cstdint>

namespace pane {

bool guardsBlocks();
/// Null if there is no memory.
void *allocateGuarded(int64_t bytes);
/// Whether `memory` came from allocateGuarded, and so has been freed.
bool freeIfGuarded(void *memory);

} // namespace pane

#endif // PANE_LIB_RUNTIME_GUARDEDBLOCKS_H
