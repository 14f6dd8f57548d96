// What the runtime needs from a GPU driver or a simulator.

#ifndef PANE_RUNTIME_GPU_BACKEND_H
#define PANE_RUNTIME_GPU_BACKEND_H

#include "Runtime/Device.h"

#include <array>
#include <memory>
#include <string>

namespace pane {

using Extent = std::array<int64_t, 3>;

/// One device. A method that returns false has called paneFail.
class Backend {
public:
  virtual ~Backend() = default;

  /// Makes this the device of the calling thread.
  virtual bool activate() = 0;
  virtual const char *chip() const = 0;

  /// Leaves `pointer` null, without failing, if memory has run out.
  virtual bool allocate(int64_t bytes, void *&pointer) = 0;
  /// Waits for work that uses the block. As a destructor may call it, it
  /// reports no errors and leaves the thread's device as it is.
  virtual void release(void *pointer) = 0;
  /// Whether freed blocks are worth keeping.
  virtual bool poolsMemory() const = 0;
  virtual bool copy(void *to, const void *from, int64_t bytes,
                    PaneCopyKind kind, void *stream) = 0;
  virtual bool synchronize(void *stream) = 0;

  /// `event` is created on first use, and belongs to the caller.
  virtual bool recordEvent(void *&event, void *stream) = 0;
  virtual bool measure(void *start, void *stop, double &milliseconds) = 0;
  virtual void releaseEvent(void *event) = 0;
};

/// A device that runs binaries.
class Hardware : public Backend {
public:
  virtual bool loadModule(const void *image, void *&module) = 0;
  virtual void unloadModule(void *module) = 0;
  virtual bool findKernel(void *module, const char *name, void *&kernel) = 0;
  virtual bool launch(void *kernel, const char *name, const Extent &grid,
                      const Extent &block, int32_t sharedBytes, void *stream,
                      void **arguments) = 0;
};

/// Each gives null, and says why, if the device cannot be used.
std::unique_ptr<Hardware> openCuda(int32_t ordinal, std::string &reason);
std::unique_ptr<Hardware> openHip(int32_t ordinal, std::string &reason);

std::unique_ptr<Backend> openSimulator();

/// The calling thread's device, or null if its call has failed or it has
/// selected none, which is a failure.
Backend *currentDevice();
PaneDeviceKind currentKind();

/// Frees a block that work on any stream may still use, so not into the pool.
void freeShared(void *pointer);

/// Calls paneFail and returns false.
bool fail(int32_t status, const std::string &message);

} // namespace pane

#endif // PANE_RUNTIME_GPU_BACKEND_H
