// The handler by which XLA calls a Pane kernel.
//
// A call carries its program as text, so a compiled JAX function stays valid
// after the kernel has left the cache, or in another process.

#include "Arrays.h"
#include "Driver/Invocation.h"
#include "Gil.h"
#include "Interrupts.h"
#include "KernelCache.h"
#include "Support/Error.h"
#include "xla/ffi/api/c_api.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string_view.h>

#include <cstring>

using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using python::KernelCache;

static StringRef getAttribute(const XLA_FFI_Attrs &attributes, StringRef name) {
  auto toText = [](const void *span) {
    const auto &bytes = *static_cast<const XLA_FFI_ByteSpan *>(span);
    return StringRef(bytes.ptr, bytes.len);
  };
  for (int64_t i = 0; i < attributes.size; ++i)
    if (attributes.types[i] == XLA_FFI_AttrType_STRING &&
        toText(attributes.names[i]) == name)
      return toText(attributes.attrs[i]);
  return "";
}

/// Frees `error`, and tells whether there was one.
static bool hasFailed(const XLA_FFI_CallFrame &frame, XLA_FFI_Error *error) {
  if (!error)
    return false;
  XLA_FFI_Error_Destroy_Args destroy{XLA_FFI_Error_Destroy_Args_STRUCT_SIZE,
                                     nullptr, error};
  frame.api->XLA_FFI_Error_Destroy(&destroy);
  return true;
}

namespace {
/// XLA's device, stream and scratch memory, for one call on a GPU.
class DeviceContext {
public:
  explicit DeviceContext(const XLA_FFI_CallFrame &frame) : frame(frame) {}
  DeviceContext(const DeviceContext &) = delete;

  /// XLA frees in the order of its stream, so kernels may still be queued.
  ~DeviceContext() {
    for (auto [data, bytes] : blocks) {
      XLA_FFI_DeviceMemory_Free_Args request{
          XLA_FFI_DeviceMemory_Free_Args_STRUCT_SIZE, nullptr, frame.ctx, bytes,
          data};
      hasFailed(frame, frame.api->XLA_FFI_DeviceMemory_Free(&request));
    }
  }

  /// Makes them this thread's own.
  XLA_FFI_Error *adopt() {
    XLA_FFI_Stream_Get_Args stream{XLA_FFI_Stream_Get_Args_STRUCT_SIZE, nullptr,
                                   frame.ctx, nullptr};
    XLA_FFI_DeviceOrdinal_Get_Args device{
        XLA_FFI_DeviceOrdinal_Get_Args_STRUCT_SIZE, nullptr, frame.ctx, 0};
    if (XLA_FFI_Error *error = frame.api->XLA_FFI_Stream_Get(&stream))
      return error;
    if (XLA_FFI_Error *error = frame.api->XLA_FFI_DeviceOrdinal_Get(&device))
      return error;
    scope.emplace(PaneDeviceSettings{device.device_ordinal, stream.stream,
                                     allocate, this});
    return nullptr;
  }

private:
  static void *allocate(void *context, int64_t bytes) {
    constexpr size_t alignment = 16;
    auto &self = *static_cast<DeviceContext *>(context);
    XLA_FFI_DeviceMemory_Allocate_Args request{
        XLA_FFI_DeviceMemory_Allocate_Args_STRUCT_SIZE,
        nullptr,
        self.frame.ctx,
        static_cast<size_t>(bytes),
        alignment,
        nullptr};
    if (hasFailed(self.frame,
                  self.frame.api->XLA_FFI_DeviceMemory_Allocate(&request)))
      return nullptr;
    return self.blocks.emplace_back(request.data, bytes).first;
  }

  const XLA_FFI_CallFrame &frame;
  std::optional<DeviceScope> scope;
  llvm::SmallVector<std::pair<void *, size_t>, 2> blocks;
};
} // namespace

/// XLA's pool, so that two pools do not compete for the cores. Where XLA runs
/// without one, the kernel has only the calling thread.
static PaneWorkers getWorkers(XLA_FFI_CallFrame &frame) {
  int64_t count = 1;
  XLA_FFI_ThreadPool_NumThreads_Args size{
      XLA_FFI_ThreadPool_NumThreads_Args_STRUCT_SIZE, nullptr, frame.ctx,
      &count};
  if (hasFailed(frame, frame.api->XLA_FFI_ThreadPool_NumThreads(&size)))
    count = 1;
  auto schedule = [](void *context, void (*task)(void *), void *data) {
    const auto &frame = *static_cast<const XLA_FFI_CallFrame *>(context);
    XLA_FFI_ThreadPool_Schedule_Args request{
        XLA_FFI_ThreadPool_Schedule_Args_STRUCT_SIZE, nullptr, frame.ctx, task,
        data};
    if (hasFailed(frame, frame.api->XLA_FFI_ThreadPool_Schedule(&request)))
      task(data);
  };
  return {static_cast<int32_t>(count), schedule, &frame};
}

/// Replaces by a copy each argument whose buffer XLA also gave for a result,
/// unless the code updates just that argument in place. XLA may pass one array
/// twice, and the code may be for another chip than the call was traced on.
static Error separateBuffers(const Executable &kernel,
                             llvm::MutableArrayRef<void *> buffers,
                             std::vector<Array> &copies) {
  const Signature &signature = kernel.getSignature();
  llvm::ArrayRef<void *> results = buffers.take_back(signature.results.size());
  for (auto [index, type] : llvm::enumerate(signature.arguments)) {
    const auto *result = llvm::find(results, buffers[index]);
    if (result == results.end() || type.getBytes() == 0 ||
        kernel.getAlias(result - results.begin()) == index)
      continue;
    if (std::optional<PaneDeviceKind> device = kernel.getTarget().device) {
      paneBeginCall();
      paneDeviceEnter(*device);
      buffers[index] = paneDeviceAllocateTemporary(type.getBytes());
      paneDeviceCopy(buffers[index], *result, type.getBytes(),
                     PaneCopyOnDevice);
      if (Error error = checkCall(paneEndCall()))
        return error;
      continue;
    }
    Expected<Array> copy = Array::allocate(type);
    if (!copy)
      return copy.takeError();
    buffers[index] = std::memcpy(copy->data(), *result, type.getBytes());
    copies.push_back(std::move(*copy));
  }
  return Error::success();
}

/// For each argument that `kernel` can update in place, the result.
static std::map<unsigned, unsigned> getAliases(const Executable &kernel) {
  const Signature &signature = kernel.getSignature();
  std::map<unsigned, unsigned> aliases;
  for (auto [index, type] : llvm::enumerate(signature.results))
    // XLA shares a buffer only between arrays of one type.
    if (std::optional<unsigned> argument = kernel.getAlias(index);
        argument && signature.arguments[*argument] == type)
      aliases[*argument] = index;
  return aliases;
}

/// For a GPU that Pane has no code for.
static Error callOnCopies(const Executable &kernel, PaneDeviceKind home,
                          llvm::ArrayRef<void *> buffers) {
  Invocation invocation(kernel, home);
  if (Error error =
          invocation.bind(llvm::map_to_vector(buffers, [](void *data) {
            return Buffer{.data = data, .onDevice = true};
          })))
    return error;
  if (Error error = invocation.run())
    return error;
  return invocation.fetch();
}

static int64_t countInByte(XLA_FFI_DataType type) {
  switch (type) {
  case XLA_FFI_DataType_S2:
  case XLA_FFI_DataType_U2:
    return 4;
  case XLA_FFI_DataType_S4:
  case XLA_FFI_DataType_U4:
  case XLA_FFI_DataType_F4E2M1FN:
    return 2;
  default:
    return 1;
  }
}

static Error callKernel(XLA_FFI_CallFrame &frame, const Target &platform) {
  const Target &target = platform.orElseCpu();
  StringRef text = getAttribute(frame.attrs, "program");
  // An export with symbolic shapes has them only now.
  std::vector<Shape> shapes;
  if (text.contains('?'))
    for (void *argument : llvm::ArrayRef(frame.args.args, frame.args.size)) {
      const auto &buffer = *static_cast<const XLA_FFI_Buffer *>(argument);
      shapes.emplace_back(buffer.dims, buffer.dims + buffer.rank);
    }
  Expected<KernelCache::Kernel> kernel = KernelCache::get().find(
      getAttribute(frame.attrs, "digest"), text, target, shapes);
  if (!kernel)
    return kernel.takeError();
  // Loading waits for the device, which can deadlock once collectives run.
  if (frame.stage == XLA_FFI_ExecutionStage_INITIALIZE)
    return (*kernel)->prepare();
  llvm::SmallVector<void *, 8> buffers;
  auto add = [&](llvm::ArrayRef<void *> given,
                 llvm::ArrayRef<ArrayType> types) {
    return std::ranges::equal(given, types, [&](void *item, auto &type) {
      const auto &buffer = *static_cast<const XLA_FFI_Buffer *>(item);
      buffers.push_back(buffer.data);
      llvm::ArrayRef dims(buffer.dims, buffer.rank);
      // The kernel takes the bytes in which XLA packs narrow elements.
      if (int64_t count = countInByte(buffer.dtype); count > 1)
        return llvm::divideCeilSigned(llvm::product_of(dims), count) ==
               type.getBytes();
      return dims.equals(type.shape);
    });
  };
  const Signature &signature = (*kernel)->getSignature();
  if (!add(llvm::ArrayRef(frame.args.args, frame.args.size),
           signature.arguments) ||
      !add(llvm::ArrayRef(frame.rets.rets, frame.rets.size), signature.results))
    return badInput("XLA passed other shapes than the kernel was made for");
  if (platform.device && !target.device)
    return callOnCopies(**kernel, *platform.device, buffers);
  std::vector<Array> copies;
  if (Error error = separateBuffers(**kernel, buffers, copies))
    return error;
  paneSetThreads(0);
  if (!target.device) {
    PaneWorkers workers = getWorkers(frame);
    paneSetWorkers(&workers);
  }
  python::Interruptible interruptible(python::Interruptible::Caller::Xla);
  Error error = (*kernel)->call(buffers.data());
  paneSetWorkers(nullptr);
  return error;
}

static XLA_FFI_Error *handle(XLA_FFI_CallFrame &frame, StringRef targetName) {
  if (frame.extension_start &&
      frame.extension_start->type == XLA_FFI_Extension_Metadata) {
    XLA_FFI_Metadata &metadata =
        *reinterpret_cast<XLA_FFI_Metadata_Extension *>(frame.extension_start)
             ->metadata;
    // Nothing newer is used, so JAX may be older than the one that built this.
    metadata.api_version.major_version = 0;
    metadata.api_version.minor_version = 1;
    metadata.traits = 0;
    return nullptr;
  }
  const Target &target = *llvm::cantFail(Target::find(targetName));
  DeviceContext context(frame);
  if (XLA_FFI_Error *error = target.device ? context.adopt() : nullptr)
    return error;
  Error error = callKernel(frame, target);
  if (!error)
    return nullptr;
  std::string message = "Pane: " + toString(std::move(error));
  XLA_FFI_Error_Create_Args failure{XLA_FFI_Error_Create_Args_STRUCT_SIZE,
                                    nullptr, message.c_str(),
                                    XLA_FFI_Error_Code_INTERNAL};
  return frame.api->XLA_FFI_Error_Create(&failure);
}

void python::bindXla(nb::module_ &module) {
  auto wrap = [](XLA_FFI_Handler *handler) {
    return nb::capsule(reinterpret_cast<void *>(handler));
  };
  auto inStages = [&](XLA_FFI_Handler *handler) {
    nb::dict stages;
    stages["initialize"] = wrap(handler);
    stages["execute"] = wrap(handler);
    return stages;
  };
  nb::dict handlers;
  handlers["cpu"] = wrap([](auto *frame) { return handle(*frame, "cpu"); });
  handlers["CUDA"] =
      inStages([](auto *frame) { return handle(*frame, "cuda"); });
  handlers["ROCM"] =
      inStages([](auto *frame) { return handle(*frame, "rocm"); });
  module.attr("XLA_HANDLERS") = handlers;

  module.def("prepare_kernel",
             [](std::string_view digest, std::string_view text) {
               const Target &cpu = *take(Target::find("cpu"));
               return getAliases(*take(withoutGil([&] {
                 return KernelCache::get().find(digest, text, cpu);
               })));
             });
}
