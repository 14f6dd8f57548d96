// Calls of compiled programs, for Python.

#include "Append.h"
#include "Arrays.h"
#include "Driver/Invocation.h"
#include "Gil.h"
#include "Interrupts.h"
#include "OpenMpTeam.h"
#include "Support/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <nanobind/stl/vector.h>

using namespace mlir::pane;
using namespace mlir::pane::python;
using llvm::Error;
using llvm::Twine;

/// The GPU that holds some of the arguments, if any does.
static std::optional<Device> findDevice(const Target &target,
                                        llvm::ArrayRef<View *> arguments) {
  std::optional<Device> device;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    if (!argument->device)
      continue;
    if (target.device && argument->device->kind != target.device)
      check(badInput("argument " + Twine(index) +
                     " is on a GPU that the target " + target.name +
                     " cannot reach"));
    device = argument->device;
  }
  return device;
}

namespace {
/// The memory of one call, from the library that owns its GPU if that has an
/// allocator. `gpu` is a Gpu of _gpu.py, or None.
class CallMemory {
public:
  CallMemory(nb::handle gpu, std::optional<Device> device)
      : gpu(gpu), device(device),
        isLibrarys(device && nb::cast<bool>(gpu.attr("allocates"))) {}

  PaneDeviceSettings getSettings() {
    if (!device)
      return {-1, nullptr, nullptr, nullptr};
    auto stream = nb::cast<uintptr_t>(gpu.attr("stream"));
    return {device->ordinal, reinterpret_cast<void *>(stream),
            isLibrarys ? allocateTemporary : nullptr, this};
  }

  View allocate(const ArrayType &type) const {
    if (!isLibrarys)
      return View::allocate(type, device);
    return nb::cast<View>(
        gpu.attr("allocate")(std::vector(type.shape.begin(), type.shape.end()),
                             type.element - ElementFormat::getAll().data()));
  }

  /// What the library raised for a temporary, such as its own lack of memory.
  std::exception_ptr raised;

private:
  static void *allocateTemporary(void *context, int64_t bytes) {
    auto &self = *static_cast<CallMemory *>(context);
    nb::gil_scoped_acquire gil;
    try {
      ArrayType type{ElementFormat::find(&ElementFormat::name, "ui8"), {bytes}};
      return self.temporaries.emplace_back(self.allocate(type)).data;
    } catch (const std::exception &) {
      self.raised = std::current_exception();
      return nullptr;
    }
  }

  nb::handle gpu;
  std::optional<Device> device;
  bool isLibrarys;
  std::vector<View> temporaries;
};

/// One call: its arguments, then a place for each result, then `run`.
class Call {
public:
  Call(const Executable &executable, llvm::ArrayRef<View *> arguments,
       nb::handle gpu)
      : executable(executable), arguments(arguments),
        device(findDevice(executable.getTarget(), arguments)),
        waits(!device || nb::cast<bool>(gpu.attr("must_wait"))),
        memory(gpu, device), scope(memory.getSettings()) {}

  /// Checks the arguments, and finds the types of the results.
  Error findTypes();
  llvm::ArrayRef<ArrayType> getResultTypes() const { return types.results; }

  /// The argument that `result` can replace without harm to others, or null.
  const View *findDonor(unsigned result) const;
  /// Whether the kernel can write `result` to `view`.
  bool canWrite(unsigned result, const View &view) const;
  View allocate(const ArrayType &type) const { return memory.allocate(type); }
  void addResult(const View &view);

  void run(int threads, StartTeam team = nullptr);

private:
  const Executable &executable;
  llvm::ArrayRef<View *> arguments;
  std::optional<Device> device;
  bool waits;
  CallMemory memory;
  DeviceScope scope;
  CallTypes types;
  llvm::SmallVector<Buffer, 8> buffers;
};
} // namespace

Error Call::findTypes() {
  llvm::SmallVector<ArrayType, 8> given;
  for (const View *argument : arguments) {
    if (!argument->strides.empty())
      return badInput("argument " + Twine(given.size()) +
                      " must be contiguous");
    given.push_back(argument->type);
    buffers.push_back({argument->data, argument->device.has_value(), false});
  }
  return executable.findTypes(given, types);
}

const View *Call::findDonor(unsigned result) const {
  std::optional<unsigned> alias = executable.getAlias(result);
  if (!alias)
    return nullptr;
  const View *donor = arguments[*alias];
  bool isFree = donor->writable && donor->device == device &&
                donor->type.getBytes() == types.results[result].getBytes() &&
                llvm::count_if(arguments, [&](const View *argument) {
                  return argument->overlaps(*donor);
                }) <= 1;
  return isFree ? donor : nullptr;
}

bool Call::canWrite(unsigned result, const View &view) const {
  if (!view.writable || !view.isDense() || view.device != device ||
      view.type.getBytes() != types.results[result].getBytes())
    return false;
  const View *donor = findDonor(result);
  return (donor && donor->data == view.data) ||
         llvm::none_of(arguments, [&](const View *argument) {
           return argument->overlaps(view);
         });
}

void Call::addResult(const View &view) {
  unsigned result = buffers.size() - arguments.size();
  if (const View *donor = findDonor(result); donor && donor->data == view.data)
    buffers[*executable.getAlias(result)].writable = true;
  buffers.push_back({view.data, device.has_value()});
}

void Call::run(int threads, StartTeam team) {
  paneSetThreads(threads);
  Interruptible interruptible(Interruptible::Caller::Python);
  auto invoke = [&]() -> Error {
    Invocation invocation(executable,
                          device ? std::optional(device->kind) : std::nullopt);
    if (Error error = invocation.bind(buffers, types.extents))
      return error;
    if (Error error = invocation.run(waits))
      return error;
    return invocation.fetch();
  };
  Error outcome = withoutGil([&]() -> Error {
    if (!team || threads <= 1 || device)
      return invoke();
    std::optional<Error> error;
    runWithTeam(team, threads, [&] { error = invoke(); });
    return std::move(*error); // NOLINT(bugprone-unchecked-optional-access)
  });
  if (interruptible.hasRaised()) {
    llvm::consumeError(std::move(outcome));
    interruptible.rethrow();
  }
  if (memory.raised) {
    llvm::consumeError(std::move(outcome));
    std::rethrow_exception(memory.raised);
  }
  check(std::move(outcome));
}

static std::vector<View> call(const Executable &executable,
                              const std::vector<View *> &arguments, int threads,
                              nb::handle gpu) {
  Call call(executable, arguments, gpu);
  check(call.findTypes());
  std::vector<View> results;
  for (auto [index, type] : llvm::enumerate(call.getResultTypes())) {
    const View *donor = call.findDonor(index);
    // A reshape or a bitcast may lie between the two.
    results.emplace_back(donor ? *donor : call.allocate(type)).type = type;
    call.addResult(results.back());
  }
  call.run(threads);
  return results;
}

/// For a program with one result, whose elements `shape` groups anew. Gives
/// `out` if the kernel could write there, and else a new array.
static nb::object callInto(const Executable &executable,
                           const std::vector<View *> &arguments, nb::handle gpu,
                           const std::vector<int64_t> &shape, nb::object out) {
  Call call(executable, arguments, gpu);
  check(call.findTypes());
  llvm::ArrayRef<ArrayType> types = call.getResultTypes();
  ArrayType type{types.size() == 1 ? types[0].element : nullptr,
                 Shape(shape.begin(), shape.end())};
  if (!type.element || type.getBytes() != types[0].getBytes())
    throw nb::value_error("the program has no result of that shape");
  if (out.is_none() || !call.canWrite(0, nb::cast<const View &>(out)))
    out = nb::cast(call.allocate(type));
  call.addResult(nb::cast<const View &>(out));
  call.run(/*threads=*/0);
  return out;
}

/// Writes each result to an array that the caller made. `team` is 0, or the
/// address of a `StartTeam`.
static void fill(const Executable &executable,
                 const std::vector<View *> &arguments,
                 const std::vector<View *> &results, int threads,
                 nb::handle gpu, uintptr_t team) {
  Call call(executable, arguments, gpu);
  check(call.findTypes());
  if (results.size() != call.getResultTypes().size())
    throw nb::value_error("the program has another number of results");
  for (auto [index, result] : llvm::enumerate(results)) {
    if (!call.canWrite(index, *result))
      throw nb::value_error("a result cannot be written to the given array");
    call.addResult(*result);
  }
  call.run(threads, reinterpret_cast<StartTeam>(team));
}

static bool accepts(const Executable &executable,
                    const std::vector<View *> &arguments) {
  CallTypes types;
  return !llvm::errorToBool(executable.findTypes(
      llvm::map_to_vector(arguments, [](View *view) { return view->type; }),
      types));
}

void python::bindCalls(nb::module_ &module) {
  nb::class_<Executable>(module, "Executable")
      .def("accepts", accepts)
      .def("call", call, nb::arg(), nb::arg(), nb::arg().none())
      .def("call_into", callInto, nb::arg(), nb::arg().none(), nb::arg(),
           nb::arg().none())
      .def("fill", fill, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg())
      .def("try_update", tryUpdate, nb::arg(), nb::arg(), nb::arg().none());
}
