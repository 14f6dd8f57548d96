// Real GPUs, through the CUDA driver and the HIP runtime, loaded with dlopen.

#include "Backend.h"
#include "DriverApi.h"
#include "Runtime/Runtime.h"

#include <dlfcn.h>

#include <cstring>
#include <string_view>

using namespace pane;

namespace {

/// A function of the vendor's library, which keeps its name for messages.
template <typename Signature> struct Function {
  Signature *address = nullptr;
  const char *name = "";
};

#define PANE_DECLARE(member, symbol, ...) Function<int(__VA_ARGS__)> member;
#define PANE_DECLARE_COMMON(member, cuda, hip, ...)                            \
  PANE_DECLARE(member, , __VA_ARGS__)
#define PANE_BIND(member, symbol, ...) bind(own.member, #symbol);
#define PANE_BIND_CUDA(member, cuda, hip, ...) bind(api.member, #cuda);
#define PANE_BIND_HIP(member, cuda, hip, ...) bind(api.member, #hip);

/// All that the two vendors have in common.
class Driver : public Hardware {
public:
  /// Returns why the device cannot be used, or nothing.
  std::string open(std::initializer_list<const char *> libraries,
                   int32_t ordinal) {
    std::string loadError;
    for (const char *name : libraries) {
      library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
      if (library)
        break;
      if (loadError.empty())
        loadError = dlerror();
    }
    if (!library)
      return std::string("cannot load ") + title() + ": " + loadError;
    bindFunctions();

    int count = 0;
    if (!reason.empty() || !prepare(api.initialize, 0) ||
        !prepare(api.countDevices, &count))
      return reason;
    if (ordinal < 0 || ordinal >= count)
      return std::string(title()) + " has no device " +
             std::to_string(ordinal) + "; it sees " + std::to_string(count);
    openDevice(ordinal);
    return reason;
  }

  const char *chip() const override { return chipName.c_str(); }
  bool poolsMemory() const override { return true; }

  bool allocate(int64_t bytes, void *&pointer) override {
    int code = api.allocate.address(&pointer, bytes);
    if (code != outOfMemoryCode)
      return check(code, api.allocate.name);
    pointer = nullptr;
    forgetError();
    return true;
  }

  void release(void *pointer) override { visitDevice(api.release, pointer); }

  bool copy(void *to, const void *from, int64_t bytes, PaneCopyKind kind,
            void *stream) override {
    if (kind == PaneCopyOnDevice)
      return call(api.copyOnDevice, to, from, bytes, stream);
    return call(kind == PaneCopyToHost ? api.copyToHost : api.copyToDevice, to,
                from, bytes, stream) &&
           synchronize(stream);
  }

  bool synchronize(void *stream) override {
    return call(api.synchronize, stream);
  }

  bool recordEvent(void *&event, void *stream) override {
    return (event || call(api.createEvent, &event, 0)) &&
           call(api.recordEvent, event, stream);
  }

  bool measure(void *start, void *stop, double &milliseconds) override {
    float elapsed = 0;
    if (!call(api.awaitEvent, stop) ||
        !call(api.elapsedTime, &elapsed, start, stop))
      return false;
    milliseconds = elapsed;
    return true;
  }

  void releaseEvent(void *event) override { api.destroyEvent.address(event); }

  bool loadModule(const void *image, void *&module) override {
    return check(api.loadModule.address(&module, image), api.loadModule.name,
                 " on this ", chip());
  }

  void unloadModule(void *module) override {
    visitDevice(api.unloadModule, module);
  }

  bool findKernel(void *module, const char *name, void *&kernel) override {
    return check(api.findKernel.address(&kernel, module, name),
                 api.findKernel.name, " of ", name);
  }

  bool launch(void *kernel, const char *name, const Extent &grid,
              const Extent &block, int32_t sharedBytes, void *stream,
              void **arguments) override {
    int code = api.launch.address(kernel, grid[0], grid[1], grid[2], block[0],
                                  block[1], block[2], sharedBytes, stream,
                                  arguments, nullptr);
    return check(code, api.launch.name, " of ", name);
  }

protected:
  virtual const char *title() const = 0;
  virtual void bindFunctions() = 0;
  virtual void openDevice(int32_t ordinal) = 0;
  /// Calls `function` on this device, and gives the thread its own device back.
  virtual void visitDevice(const Function<int(void *)> &function,
                           void *handle) = 0;
  /// Null for a code that the library does not know.
  virtual const char *nameError(int code) const = 0;
  /// Keeps an error that Pane has dealt with from other users of the library.
  virtual void forgetError() {}

  template <typename Signature>
  void bind(Function<Signature> &function, const char *name) {
    function = {reinterpret_cast<Signature *>(dlsym(library, name)), name};
    if (!function.address && reason.empty())
      reason = std::string(title()) + " lacks " + name;
  }

  std::string describe(int code, const std::string &action) const {
    const char *name = nameError(code);
    return action +
           " failed: " + (name ? name : "error " + std::to_string(code));
  }

  bool check(int code, const char *function, const char *link = "",
             const char *subject = "") const {
    return code == 0 ||
           fail(PaneUnavailable,
                describe(code, std::string(function) + link + subject));
  }

  template <typename Signature, typename... Arguments>
  bool call(const Function<Signature> &function, Arguments... arguments) const {
    return check(function.address(arguments...), function.name);
  }

  /// As `call`, while opening: a failure is only a reason.
  template <typename Signature, typename... Arguments>
  bool prepare(const Function<Signature> &function, Arguments... arguments) {
    int code = function.address(arguments...);
    if (code != 0)
      reason = describe(code, function.name);
    return code == 0;
  }

  struct {
    PANE_COMMON_FUNCTIONS(PANE_DECLARE_COMMON)
  } api;
  std::string chipName;

private:
  void *library = nullptr;
  std::string reason;
};

/// Works in the device's primary context, which PyTorch, JAX and CuPy share.
class Cuda final : public Driver {
  const char *title() const override { return "the CUDA driver"; }

  void bindFunctions() override {
    PANE_COMMON_FUNCTIONS(PANE_BIND_CUDA)
    PANE_CUDA_FUNCTIONS(PANE_BIND)
  }

  void openDevice(int32_t ordinal) override {
    int device = 0, major = 0, minor = 0;
    if (prepare(own.getDevice, &device, ordinal) &&
        prepare(own.getAttribute, &major, cudaMajorAttribute, device) &&
        prepare(own.getAttribute, &minor, cudaMinorAttribute, device) &&
        prepare(own.retainContext, &context, device))
      chipName = "sm_" + std::to_string(major * 10 + minor);
  }

  bool activate() override { return call(own.setContext, context); }

  void visitDevice(const Function<int(void *)> &function,
                   void *handle) override {
    void *previous = nullptr;
    if (own.getContext.address(&previous) != 0 ||
        own.setContext.address(context) != 0)
      return;
    function.address(handle);
    own.setContext.address(previous);
  }

  const char *nameError(int code) const override {
    const char *name = nullptr;
    return own.errorName.address(code, &name) == 0 ? name : nullptr;
  }

  struct {
    PANE_CUDA_FUNCTIONS(PANE_DECLARE)
  } own;
  void *context = nullptr;
};

class Hip final : public Driver {
  const char *title() const override { return "the HIP runtime"; }

  void bindFunctions() override {
    PANE_COMMON_FUNCTIONS(PANE_BIND_HIP)
    PANE_HIP_FUNCTIONS(PANE_BIND)
    bind(errorName, "hipGetErrorName");
  }

  void openDevice(int32_t ordinal) override {
    device = ordinal;
    alignas(16) char properties[hipPropertiesBytes + 1] = {};
    if (!prepare(own.getProperties, properties, device))
      return;
    // The field gcnArchName moves between releases, but it is the only one
    // after the 256-byte product name that reads like "gfx942:xnack-".
    size_t start =
        std::string_view(properties, hipPropertiesBytes).find("gfx", 256);
    chipName = start == std::string_view::npos
                   ? "unnamed"
                   : std::string(properties + start,
                                 std::strcspn(properties + start, ":"));
  }

  void visitDevice(const Function<int(void *)> &function,
                   void *handle) override {
    int previous = 0;
    if (own.getDevice.address(&previous) != 0 ||
        own.setDevice.address(device) != 0)
      return;
    function.address(handle);
    own.setDevice.address(previous);
  }

  bool activate() override { return call(own.setDevice, device); }
  void forgetError() override { own.clearError.address(); }

  const char *nameError(int code) const override {
    return errorName.address(code);
  }

  struct {
    PANE_HIP_FUNCTIONS(PANE_DECLARE)
  } own;
  Function<const char *(int)> errorName;
  int device = 0;
};

template <typename Vendor>
std::unique_ptr<Hardware> open(std::initializer_list<const char *> libraries,
                               int32_t ordinal, std::string &reason) {
  std::unique_ptr<Driver> driver = std::make_unique<Vendor>();
  reason = driver->open(libraries, ordinal);
  if (!reason.empty())
    return nullptr;
  return driver;
}

} // namespace

std::unique_ptr<Hardware> pane::openCuda(int32_t ordinal, std::string &reason) {
  return open<Cuda>({"libcuda.so.1"}, ordinal, reason);
}

std::unique_ptr<Hardware> pane::openHip(int32_t ordinal, std::string &reason) {
  return open<Hip>({"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6",
                    "libamdhip64.so.5", "/opt/rocm/lib/libamdhip64.so"},
                   ordinal, reason);
}
