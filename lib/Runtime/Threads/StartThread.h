// Starts a worker's thread without harm to the process.

#ifndef PANE_RUNTIME_THREADS_STARTTHREAD_H
#define PANE_RUNTIME_THREADS_STARTTHREAD_H

namespace pane {

/// Runs `serve(argument)` on a detached thread, which brings the pool to
/// `workers` threads. Gives false if the process cannot afford it.
bool startThread(void *(*serve)(void *), void *argument, int workers);

} // namespace pane

#endif // PANE_RUNTIME_THREADS_STARTTHREAD_H
