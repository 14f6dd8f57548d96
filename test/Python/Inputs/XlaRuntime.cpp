// Calls a handler as XLA's GPU runtime does, for one argument and one result.

#include "xla/ffi/api/c_api.h"

#include <cstdio>
#include <cstring>

struct Context {
  void *stream;
  int32_t ordinal;
  void *(*allocate)(size_t bytes);
  void (*release)(void *data);
};

static const Context &contextOf(const auto *args) {
  return *reinterpret_cast<const Context *>(args->ctx);
}

static XLA_FFI_Api makeApi() {
  XLA_FFI_Api api{};
  api.XLA_FFI_Error_Create = [](XLA_FFI_Error_Create_Args *args) {
    std::fprintf(stderr, "%s\n", args->message);
    return reinterpret_cast<XLA_FFI_Error *>(1);
  };
  api.XLA_FFI_Stream_Get = [](auto *args) -> XLA_FFI_Error * {
    args->stream = contextOf(args).stream;
    return nullptr;
  };
  api.XLA_FFI_DeviceOrdinal_Get = [](auto *args) -> XLA_FFI_Error * {
    args->device_ordinal = contextOf(args).ordinal;
    return nullptr;
  };
  api.XLA_FFI_DeviceMemory_Allocate = [](auto *args) -> XLA_FFI_Error * {
    args->data = contextOf(args).allocate(args->size);
    return nullptr;
  };
  api.XLA_FFI_DeviceMemory_Free = [](auto *args) -> XLA_FFI_Error * {
    contextOf(args).release(args->data);
    return nullptr;
  };
  return api;
}

/// Both buffers are vectors of `length` elements. Gives whether the stage
/// works.
extern "C" bool runStage(XLA_FFI_Handler *handler, XLA_FFI_ExecutionStage stage,
                         XLA_FFI_ExecutionContext *context, const char *program,
                         void *input, void *output, int64_t length) {
  static const XLA_FFI_Api api = makeApi();
  XLA_FFI_Buffer buffers[2] = {{.data = input, .rank = 1, .dims = &length},
                               {.data = output, .rank = 1, .dims = &length}};
  void *pointers[] = {&buffers[0], &buffers[1]};
  XLA_FFI_ByteSpan digest{"digest", 6}, key{"program", 7};
  XLA_FFI_ByteSpan text{program, std::strlen(program)};
  XLA_FFI_ByteSpan *names[] = {&digest, &key};
  void *values[] = {&text, &text};
  XLA_FFI_AttrType types[] = {XLA_FFI_AttrType_STRING, XLA_FFI_AttrType_STRING};
  XLA_FFI_CallFrame frame{
      .api = &api,
      .ctx = context,
      .stage = stage,
      .args = {.size = 1, .args = &pointers[0]},
      .rets = {.size = 1, .rets = &pointers[1]},
      .attrs = {.size = 2, .types = types, .names = names, .attrs = values}};
  return handler(&frame) == nullptr;
}
