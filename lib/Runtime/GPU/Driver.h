// A vendor's library, loaded with dlopen: the CUDA driver, the HIP runtime, or
// a simulator of either.

#ifndef PANE_RUNTIME_GPU_DRIVER_H
#define PANE_RUNTIME_GPU_DRIVER_H

#include "DriverApi.h"
#include "Runtime/Device.h"

#include <string>

namespace pane {

constexpr int deviceKinds = PaneDeviceRocmSim + 1;

/// Calls paneFail and returns false.
bool fail(int32_t status, const std::string &message);

/// A function of the library, which keeps its name for messages.
template <typename Signature> struct Function {
  template <typename... Arguments>
  auto operator()(Arguments... arguments) const {
    return address(arguments...);
  }
  explicit operator bool() const { return address != nullptr; }

  Signature *address = nullptr;
  const char *name = "";
};

class Driver {
public:
  /// Null, with the reason, if it cannot be used. A driver is never closed.
  static const Driver *open(PaneDeviceKind kind, std::string &reason);

#define PANE_DECLARE(member, symbol, ...) Function<int(__VA_ARGS__)> member;
#define PANE_DECLARE_COMMON(member, cuda, hip, ...)                            \
  PANE_DECLARE(member, , __VA_ARGS__)
  PANE_COMMON_FUNCTIONS(PANE_DECLARE_COMMON)
  PANE_POOL_FUNCTIONS(PANE_DECLARE_COMMON)
  struct {
    PANE_CUDA_FUNCTIONS(PANE_DECLARE)
  } cuda;
  struct {
    PANE_HIP_FUNCTIONS(PANE_DECLARE)
    Function<const char *(int)> errorName;
  } hip;
  struct {
    PANE_SIMULATOR_FUNCTIONS(PANE_DECLARE)
  } simulator;
#undef PANE_DECLARE
#undef PANE_DECLARE_COMMON

  bool isHip = false;
  int deviceCount = 0;
  int version = 0;

  bool isSimulated() const { return bool(simulator.explain); }
  const char *getTitle() const {
    return isHip ? "the HIP runtime" : "the CUDA driver";
  }

  /// Fails the call unless `code` is 0. The message names `function`, followed
  /// by `link` and `subject`.
  bool check(int code, const char *function, const char *link = "",
             const char *subject = "") const;
  template <typename Signature, typename... Arguments>
  bool call(const Function<Signature> &function, Arguments... arguments) const {
    return check(function(arguments...), function.name);
  }
  /// For a destructor, which may run after a real driver has shut down: only
  /// what a simulator has found fails the call.
  void checkForFault(int code) const;
  /// Keeps an error that Pane has dealt with from other users of the library.
  void forgetError() const;

private:
  std::string describe(int code, const std::string &action) const;
  /// Each gives why the driver cannot be used, or nothing.
  std::string bind(void *library);
  std::string start();
};

} // namespace pane

#endif // PANE_RUNTIME_GPU_DRIVER_H
