// Calls of an executable on arrays that may have to be copied to a device.

#include "Driver/Invocation.h"
#include "Support/Error.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLExtras.h"

#include <chrono>
#include <cstring>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

static void copy(Buffer to, Buffer from, int64_t bytes) {
  if (to.onDevice || from.onDevice)
    paneDeviceCopy(to.data, from.data, bytes,
                   !to.onDevice    ? PaneCopyToHost
                   : from.onDevice ? PaneCopyOnDevice
                                   : PaneCopyToDevice);
  else if (to.data != from.data)
    std::memcpy(to.data, from.data, bytes);
}

/// Runs `work` with the device selected, and gives the runtime's failure.
Error Invocation::onTarget(function_ref<void()> work) {
  paneBeginCall();
  std::optional<PaneDeviceKind> device =
      home ? home : executable.getTarget().device;
  if (!device || paneDeviceEnter(*device))
    work();
  return checkCall(paneEndCall());
}

Invocation::~Invocation() {
  llvm::for_each(hostBuffers, paneFree);
  if (!deviceBuffers.empty())
    llvm::consumeError(onTarget(
        [&] { llvm::for_each(deviceBuffers, paneDeviceFreeTemporary); }));
}

/// Memory where the executable needs the buffer at `index`.
void *Invocation::allocate(size_t index, int64_t bytes) {
  return executable.isOnDevice(index)
             ? deviceBuffers.emplace_back(paneDeviceAllocateTemporary(bytes))
             : hostBuffers.emplace_back(paneAllocate(bytes));
}

Error Invocation::bind(ArrayRef<Buffer> memory, ArrayRef<int64_t> extents) {
  if (Error error = executable.findTypesFromExtents(extents, types))
    return error;
  bound.assign(memory);
  auto place = [&](const ArrayType &type) {
    size_t index = buffers.size();
    return memory[index].onDevice == executable.isOnDevice(index)
               ? memory[index].data
               : allocate(index, type.getBytes());
  };
  return onTarget([&] {
    for (auto [index, type] : llvm::enumerate(types.arguments)) {
      buffers.push_back(place(type));
      if (buffers.back() != memory[index].data)
        copy({buffers.back(), executable.isOnDevice(index)}, memory[index],
             type.getBytes());
    }
    for (auto [index, type] : llvm::enumerate(types.results)) {
      std::optional<unsigned> alias = executable.getAlias(index);
      bool isInPlace = alias && memory[*alias].writable &&
                       types.arguments[*alias].getBytes() == type.getBytes();
      buffers.push_back(isInPlace ? buffers[*alias] : place(type));
    }
  });
}

Error Invocation::run(bool wait) {
  if (Error error = executable.call(buffers.data(), types.extents))
    return error;
  if (!wait || !executable.getTarget().device)
    return Error::success();
  return onTarget(paneDeviceSynchronize);
}

Error Invocation::fetch() {
  return onTarget([&] {
    for (auto [result, type] : llvm::enumerate(types.results)) {
      size_t index = types.arguments.size() + result;
      copy(bound[index], {buffers[index], executable.isOnDevice(index)},
           type.getBytes());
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
    if (donor && types.arguments[*donor] == types.results[index] &&
        !isShared(buffers[*donor]) && !isShared(results[index]))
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
