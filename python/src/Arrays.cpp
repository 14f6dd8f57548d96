// Python's arrays as arguments, and Pane's memory as results.

#include "Arrays.h"
#include "Gil.h"
#include "Support/Error.h"
#include "llvm/ADT/STLExtras.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

using namespace mlir::pane;
using namespace mlir::pane::python;

void python::check(llvm::Error error) {
  if (!error)
    return;
  Failure failure = Failure::from(std::move(error));
  nb::module_::import_("pane._errors")
      .attr("raise_failure")(
          static_cast<int>(failure.status),
          nb::bytes(failure.message.data(), failure.message.size()));
}

static nb::dlpack::dtype getDLPackType(const Element &element) {
  using Code = nb::dlpack::dtype_code;
  static constexpr std::array byKind = {Code::Bool, Code::Int, Code::UInt,
                                        Code::Float, Code::Complex};
  Code code = element.name == "bf16"       ? Code::Bfloat
              : element.name == "f8E4M3FN" ? Code::Float8_E4M3FN
              : element.name == "f8E5M2"   ? Code::Float8_E5M2
                                           : byKind[element.kind];
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * element.bytes),
          1};
}

View View::allocate(const ArrayType &type, std::optional<Device> device) {
  if (!device) {
    llvm::Expected<Array> array = Array::allocate(type);
    if (!array)
      check(about("an array", array.takeError()));
    auto owner = std::make_shared<Array>(std::move(*array));
    return {.type = type, .data = owner->data(), .owner = owner};
  }
  paneBeginCall();
  void *memory = paneDeviceEnter(device->kind)
                     ? paneDeviceAllocate(type.getBytes())
                     : nullptr;
  check(checkCall(paneEndCall()));
  // Whoever has taken the array may still read it, on any stream.
  auto release = [](void *block) {
    paneBeginCall();
    paneDeviceFreeWhenIdle(block);
    paneEndCall();
  };
  return {.type = type,
          .data = static_cast<char *>(memory),
          .device = device,
          .owner = std::shared_ptr<void>(memory, release)};
}

bool View::overlaps(const View &other) const {
  return data < other.data + other.type.getBytes() &&
         other.data < data + type.getBytes();
}

static bool isDense(const View &view, llvm::ArrayRef<int64_t> byteStrides) {
  if (view.type.getNumElements() == 0)
    return true;
  int64_t dense = view.type.element->bytes;
  for (auto [size, stride] :
       llvm::reverse(llvm::zip(view.type.shape, byteStrides))) {
    if (size != 1 && stride != dense)
      return false;
    dense *= size;
  }
  return reinterpret_cast<uintptr_t>(view.data) %
             view.type.element->getPartBytes() ==
         0;
}

/// Copies an array whose elements are strided or misaligned.
static View makeDense(View view, llvm::ArrayRef<int64_t> byteStrides) {
  if (isDense(view, byteStrides))
    return view;
  if (view.device)
    check(badInput("an array on a GPU must be contiguous"));
  View copy = View::allocate(view.type, std::nullopt);
  withoutGil(
      [&] { gatherElements(view.type, view.data, byteStrides, copy.data); });
  return copy;
}

/// The buffer's own format is not asked for, since ml_dtypes' types have none.
static View viewBuffer(nb::handle array, size_t element) {
  std::shared_ptr<Py_buffer> buffer(new Py_buffer{}, [](Py_buffer *held) {
    PyBuffer_Release(held);
    delete held;
  });
  if (PyObject_GetBuffer(array.ptr(), buffer.get(), PyBUF_STRIDES) != 0)
    throw nb::python_error();
  if (element >= Element::getAll().size() ||
      Element::getAll()[element].bytes != buffer->itemsize)
    throw nb::value_error("the buffer does not hold elements of that type");
  ArrayType type{&Element::getAll()[element],
                 Shape(buffer->shape, buffer->shape + buffer->ndim)};
  return makeDense({.type = std::move(type),
                    .data = static_cast<char *>(buffer->buf),
                    .writable = !buffer->readonly,
                    .source = buffer->readonly ? nb::none() : nb::borrow(array),
                    .owner = buffer},
                   {buffer->strides, static_cast<size_t>(buffer->ndim)});
}

static std::optional<Device> getDevice(int type, int32_t ordinal) {
  switch (type) {
  case nb::device::cuda::value:
  case nb::device::cuda_managed::value:
    return Device{PaneDeviceCuda, ordinal};
  case nb::device::rocm::value:
    return Device{PaneDeviceRocm, ordinal};
  case nb::device::cpu::value:
  case nb::device::cuda_host::value:
  case nb::device::rocm_host::value:
    return std::nullopt;
  default:
    check(badInput("an array is on a device of DLPack type " +
                   llvm::Twine(type) + ", which Pane cannot use"));
    return std::nullopt;
  }
}

/// Without a `source`, the array is read-only.
static View viewDLPack(const nb::ndarray<nb::ro> &array,
                       const nb::object &source) {
  const Element *element = llvm::find_if(Element::getAll(), [&](auto &each) {
    return getDLPackType(each) == array.dtype();
  });
  if (element == Element::getAll().end())
    check(badInput("an array has an unsupported dtype: DLPack code " +
                   llvm::Twine(int{array.dtype().code}) + " with " +
                   llvm::Twine(int{array.dtype().bits}) + " bits"));
  Shape shape, strides;
  for (size_t dim = 0; dim < array.ndim(); ++dim) {
    shape.push_back(array.shape(dim));
    strides.push_back(array.stride(dim) * element->bytes);
  }
  return makeDense(
      {.type = {element, shape},
       .data = static_cast<char *>(const_cast<void *>(array.data())),
       .device = getDevice(array.device_type(), array.device_id()),
       .writable = !source.is_none(),
       .source = source,
       .owner = std::make_shared<nb::ndarray<nb::ro>>(array)},
      strides);
}

static nb::ndarray<nb::array_api>
exportDLPack(nb::pointer_and_handle<View> self) {
  const View &view = *self.p;
  llvm::SmallVector<size_t> shape(view.type.shape.begin(),
                                  view.type.shape.end());
  int device = !view.device                          ? nb::device::cpu::value
               : view.device->kind == PaneDeviceCuda ? nb::device::cuda::value
                                                     : nb::device::rocm::value;
  return {view.data,    shape.size(),
          shape.data(), self.h,
          nullptr,      getDLPackType(*view.type.element),
          device,       view.device ? view.device->ordinal : 0};
}

/// The same bits as elements of another type of the same size.
static View reinterpret(View view, size_t element) {
  if (element >= Element::getAll().size() ||
      Element::getAll()[element].bytes != view.type.element->bytes)
    throw nb::value_error("the array does not hold elements of that size");
  view.type.element = &Element::getAll()[element];
  return view;
}

static int exportBuffer(PyObject *self, Py_buffer *buffer, int flags) {
  const View &view = *nb::inst_ptr<View>(self);
  if (!view.device)
    return PyBuffer_FillInfo(buffer, self, view.data, view.type.getBytes(),
                             !view.writable, flags);
  buffer->obj = nullptr;
  PyErr_SetString(PyExc_BufferError, "the array is on a GPU");
  return -1;
}

void python::bindArrays(nb::module_ &module) {
  nb::list elements;
  for (const Element &element : Element::getAll())
    elements.append(nb::make_tuple(element.name.str(), element.dtype.str()));
  module.attr("ELEMENTS") = elements;

  static const PyType_Slot slots[] = {
      {Py_bf_getbuffer, reinterpret_cast<void *>(exportBuffer)}, {0, nullptr}};
  nb::class_<View>(module, "View", nb::type_slots(slots))
      .def_prop_ro("type", [](const View &view) { return view.type.str(); })
      .def_prop_ro("element",
                   [](const View &view) {
                     return view.type.element - Element::getAll().data();
                   })
      .def_prop_ro("shape",
                   [](const View &view) {
                     return std::vector(view.type.shape.begin(),
                                        view.type.shape.end());
                   })
      .def_prop_ro("is_on_host", [](const View &view) { return !view.device; })
      .def_ro("source", &View::source)
      .def_rw("made", &View::made)
      .def("reinterpret", reinterpret)
      .def("export", exportDLPack);
  module.def("view_buffer", viewBuffer);
  module.def("view_dlpack", viewDLPack, nb::arg(), nb::arg().none());
}
