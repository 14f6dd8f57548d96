// Calls of an executable on arrays that may have to be copied to a device.

#include "Driver/Invocation.h"
#include "Driver/Error.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLExtras.h"

#include <chrono>
#include <cstring>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

/// Runs `work` with the device selected, and gives the runtime's failure.
Error Invocation::onTarget(function_ref<void()> work) {
  paneBeginCall();
  std::optional<PaneDeviceKind> device = executable.getTarget().device;
  if (!device || paneDeviceSelect(*device))
    work();
  return checkCall(paneEndCall());
}

Invocation::~Invocation() {
  if (!deviceBuffers.empty())
    llvm::consumeError(
        onTarget([&] { llvm::for_each(deviceBuffers, paneDeviceFree); }));
}

void *Invocation::allocate(const ArrayType &type) {
  void *memory = paneDeviceAllocate(type.getBytes());
  if (memory)
    deviceBuffers.push_back(memory);
  return memory;
}

Error Invocation::bind(ArrayRef<Buffer> memory) {
  const Signature &signature = executable.getSignature();
  bound.assign(memory);
  auto needsCopy = [&](const Buffer &buffer) {
    return executable.getTarget().device && !buffer.onDevice;
  };
  return onTarget([&] {
    for (auto [buffer, type] : llvm::zip(memory, signature.arguments)) {
      buffers.push_back(needsCopy(buffer) ? allocate(type) : buffer.data);
      if (needsCopy(buffer))
        paneDeviceCopy(buffers.back(), buffer.data, type.getBytes(),
                       PaneCopyToDevice);
    }
    for (auto [index, type] : llvm::enumerate(signature.results)) {
      const Buffer &buffer = memory[buffers.size()];
      std::optional<unsigned> alias = executable.getAlias(index);
      if (alias && memory[*alias].writable)
        buffers.push_back(buffers[*alias]);
      else
        buffers.push_back(needsCopy(buffer) ? allocate(type) : buffer.data);
    }
  });
}

Error Invocation::run(bool wait) {
  if (Error error = executable.call(buffers.data()))
    return error;
  if (!wait || !executable.getTarget().device)
    return Error::success();
  return onTarget(paneDeviceSynchronize);
}

Error Invocation::fetch() {
  const Signature &signature = executable.getSignature();
  return onTarget([&] {
    for (auto [result, type] : llvm::enumerate(signature.results)) {
      size_t index = signature.arguments.size() + result;
      const Buffer &target = bound[index];
      if (executable.getTarget().device)
        paneDeviceCopy(target.data, buffers[index], type.getBytes(),
                       target.onDevice ? PaneCopyOnDevice : PaneCopyToHost);
      else if (target.data != buffers[index])
        std::memcpy(target.data, buffers[index], type.getBytes());
    }
  });
}

void Invocation::passOnDonations() {
  const Signature &signature = executable.getSignature();
  void **results = buffers.data() + signature.arguments.size();
  // A buffer that some result shares has been passed on already.
  auto isShared = [&](void *buffer) {
    return llvm::count(buffers, buffer) > 1;
  };
  for (auto [index, donor] : llvm::enumerate(signature.donors))
    if (donor && !isShared(buffers[*donor]) && !isShared(results[index]))
      std::swap(buffers[*donor], results[index]);
}

Expected<double> Invocation::benchmark() {
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;
  std::vector<double> times;
  auto sample = [&](size_t fewest, size_t most, Milliseconds budget) -> Error {
    times.clear();
    Clock::time_point begin = Clock::now(), end = begin;
    while (times.size() < fewest ||
           (times.size() < most && end - begin < budget)) {
      passOnDonations();
      Clock::time_point start = Clock::now();
      if (Error error = run())
        return error;
      end = Clock::now();
      times.push_back(Milliseconds(end - start).count());
    }
    return Error::success();
  };
  // The warm-up lets pages fault in, and threads settle on their cores.
  if (Error error = sample(1, 100'000, Milliseconds(300)))
    return error;
  if (Error error = sample(3, 100'000, Milliseconds(1000)))
    return error;
  auto middle = times.begin() + times.size() / 2;
  std::ranges::nth_element(times, middle);
  return *middle;
}
