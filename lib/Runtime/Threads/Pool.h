// The runtime's own worker threads.

#ifndef PANE_RUNTIME_THREADS_POOL_H
#define PANE_RUNTIME_THREADS_POOL_H

namespace pane {

class Job;

/// Runs `job` on this thread, and on the workers that are free or can start.
void runOnOwnPool(Job &job);

} // namespace pane

#endif // PANE_RUNTIME_THREADS_POOL_H
