// What compiled code assumes of the CPU. This is a C header.

#ifndef PANE_RUNTIME_PROCESSOR_H
#define PANE_RUNTIME_PROCESSOR_H

#include "Runtime/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The size of this thread's SVE vectors, or 0 if the CPU has no SVE.
PANE_EXPORT int32_t paneSveBytes(void);

/// Gives 1 if that size is `bytes`. If not, it calls paneFail and gives 0.
PANE_EXPORT int32_t paneRequireSveBytes(int32_t bytes);

#ifdef __cplusplus
}
#endif

#endif // PANE_RUNTIME_PROCESSOR_H
