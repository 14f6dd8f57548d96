// The addresses of OpenMP's entry points, under names of Pane's own.
//
// Through these, an object file links with the runtime alone, and compiled code
// uses the same OpenMP as the runtime in a process that has loaded several.

#include "Runtime/Runtime.h"

// The real signatures do not matter to an address.
#define PANE_OPENMP_ENTRY(name)                                                \
  extern "C" void kmpc_##name() asm("__kmpc_" #name);                          \
  extern "C" PANE_EXPORT void (*const pane_kmpc_##name)() = kmpc_##name;

// NOLINTBEGIN(readability-identifier-naming)
PANE_OPENMP_ENTRY(barrier)
PANE_OPENMP_ENTRY(dispatch_fini_8u)
PANE_OPENMP_ENTRY(dispatch_init_8u)
PANE_OPENMP_ENTRY(dispatch_next_8u)
PANE_OPENMP_ENTRY(for_static_fini)
PANE_OPENMP_ENTRY(for_static_init_8u)
PANE_OPENMP_ENTRY(fork_call)
PANE_OPENMP_ENTRY(fork_call_if)
PANE_OPENMP_ENTRY(global_thread_num)
PANE_OPENMP_ENTRY(push_num_threads)
// NOLINTEND(readability-identifier-naming)
