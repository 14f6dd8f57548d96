// One GPU, as a guest beside the libraries that also use it.

#ifndef PANE_RUNTIME_GPU_GPU_H
#define PANE_RUNTIME_GPU_GPU_H

#include "Driver.h"

namespace pane {

/// A method that gives false or null has called paneFail. None of them leaves
/// the thread with another current device, except `makeCurrent`.
class Gpu {
public:
  /// A GPU stays open until the process ends: programs are unloaded by
  /// destructors that may run after this library's.
  static Gpu *open(const Driver &driver, int ordinal);
  /// Gives the unused memory of every pool back to its device.
  static void trimPools();

  /// Makes the GPU current while it lives.
  class Visit {
  public:
    explicit Visit(const Gpu &gpu);
    Visit(const Visit &) = delete;
    ~Visit();

  private:
    const Gpu &gpu;
    void *previousContext = nullptr;
    int previousOrdinal = 0;
  };

  /// A visit for setting something up apart from the caller's stream, which is
  /// harmless to a graph that is being captured.
  class SetupVisit : Visit {
  public:
    explicit SetupVisit(const Gpu &gpu);
    ~SetupVisit();

  private:
    const Driver &driver;
    int captureMode = relaxedCaptureMode;
  };

  bool makeCurrent() const;

  /// Memory for work on `stream`.
  void *allocate(int64_t bytes, void *stream) const;
  /// Memory for any stream, with a copy of `contents` unless that is null.
  void *allocateShared(int64_t bytes, const void *contents = nullptr) const;
  void release(void *pointer, void *stream) const;
  void releaseWhenIdle(void *pointer) const;

  const Driver &driver;
  const int ordinal;
  std::string chip;

private:
  Gpu(const Driver &driver, int ordinal) : driver(driver), ordinal(ordinal) {}

  bool identify();
  bool prepare();

  /// On CUDA the primary context, which PyTorch, JAX and CuPy share.
  void *context = nullptr;
  /// Null if the driver or the device has none.
  void *pool = nullptr;
  /// For work that must not wait behind the caller's.
  void *ownStream = nullptr;
};

/// Fails the call, because the device has no room for `bytes`.
void failToAllocate(int64_t bytes);

/// The calling thread's GPU, or null if its call has failed or it has selected
/// none, which is a failure.
Gpu *getSelectedGpu();

/// Whether the thread's stream is capturing a graph.
bool isCapturing();

} // namespace pane

#endif // PANE_RUNTIME_GPU_GPU_H
