// Python's arrays as arguments, and Pane's memory as results.

#include "Arrays.h"
#include "Gil.h"
#include "Support/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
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

static nb::dlpack::dtype getDLPackType(const ElementFormat &element) {
  return {element.dlpackCode,
          static_cast<uint8_t>(element.bits * element.getNumParts()), 1};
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

Shape View::getStrides() const {
  if (!strides.empty())
    return strides;
  Shape dense(type.shape.size());
  int64_t next = type.element->bytes;
  for (auto [stride, size] : llvm::reverse(llvm::zip(dense, type.shape)))
    stride = std::exchange(next, next * size);
  return dense;
}

void View::setStrides(llvm::ArrayRef<int64_t> bytes) {
  strides.clear();
  if (type.getNumElements() == 0)
    return;
  for (auto [size, stride, dense] : llvm::zip(type.shape, bytes, getStrides()))
    if (size != 1 && stride != dense)
      return strides.assign(bytes.begin(), bytes.end());
}

/// The bytes by which `data` is past the last address that a kernel can take.
static uintptr_t getMisalignment(const View &view, const char *data) {
  constexpr int64_t widestGpuAccess = 16;
  return reinterpret_cast<uintptr_t>(data) %
         (view.device ? widestGpuAccess : view.type.element->getPartBytes());
}

bool View::isDense() const {
  return strides.empty() &&
         (getMisalignment(*this, data) == 0 || type.getNumElements() == 0);
}

std::pair<char *, char *> View::getBounds() const {
  if (strides.empty())
    return {data, data + type.getBytes()};
  char *begin = data, *end = data + type.element->bytes;
  for (auto [size, stride] : llvm::zip(type.shape, strides))
    (stride < 0 ? begin : end) += (size - 1) * stride;
  return {begin, end};
}

bool View::overlaps(const View &other) const {
  auto [begin, end] = getBounds();
  auto [otherBegin, otherEnd] = other.getBounds();
  return std::max(begin, otherBegin) < std::min(end, otherEnd);
}

/// A dense copy, unless the array is dense already.
static View pack(const View &view) {
  if (view.device ? view.strides.empty() : view.isDense())
    return view;
  if (view.device)
    check(badInput("an array on a GPU must be contiguous"));
  View copy = View::allocate(view.type, std::nullopt);
  withoutGil([&] {
    gatherElements(view.type, view.data, view.getStrides(), copy.data);
  });
  return copy;
}

/// A flat, dense array that holds all of the view's elements among its own, if
/// there is one.
static std::optional<View> findBase(View view) {
  int64_t bytes = view.type.element->bytes;
  auto [begin, end] = view.getBounds();
  begin -= getMisalignment(view, begin);
  if ((view.data - begin) % bytes != 0)
    return std::nullopt;
  for (auto [size, stride] : llvm::zip(view.type.shape, view.strides))
    if (size != 1 && stride % bytes != 0)
      return std::nullopt;
  view.type.shape = {(end - begin) / bytes};
  view.data = begin;
  view.strides.clear();
  return view;
}

static View transpose(const View &view, const std::vector<size_t> &axes) {
  if (!std::ranges::is_permutation(
          axes, llvm::to_vector(llvm::seq(view.type.shape.size()))))
    throw nb::value_error("that is no order of the array's axes");
  View result = view;
  Shape before = view.getStrides(), after;
  for (auto [size, axis] : llvm::zip(result.type.shape, axes)) {
    size = view.type.shape[axis];
    after.push_back(before[axis]);
  }
  result.setStrides(after);
  return result;
}

static View reshape(View view, const std::vector<int64_t> &shape) {
  int64_t count = view.type.getNumElements();
  view.type.shape.assign(shape.begin(), shape.end());
  if (!view.strides.empty() || view.type.getNumElements() != count)
    throw nb::value_error("the array cannot take that shape");
  return view;
}

/// An array of `sizes` x 0 bytes beside `view`, which tells a program sizes.
static View makeSizeCarrier(const View &view,
                            const std::vector<int64_t> &sizes) {
  ArrayType type{ElementFormat::find(&ElementFormat::name, "i8"),
                 Shape(sizes.begin(), sizes.end())};
  type.shape.push_back(0);
  return {.type = std::move(type),
          .data = view.data - getMisalignment(view, view.data),
          .device = view.device};
}

static View makeInteger(int64_t value) {
  static const ElementFormat *element =
      ElementFormat::find(&ElementFormat::name, "i64");
  auto owner = std::make_shared<int64_t>(value);
  return {.type = {element, {}},
          .data = reinterpret_cast<char *>(owner.get()),
          .owner = owner};
}

static const ElementFormat &getElement(size_t index) {
  if (index >= ElementFormat::getAll().size())
    throw nb::value_error("there is no such element type");
  return ElementFormat::getAll()[index];
}

/// The buffer's own format is not asked for, since ml_dtypes' types have none.
static View viewBuffer(nb::handle array, size_t index) {
  const ElementFormat &element = getElement(index);
  struct HeldBuffer : Py_buffer {
    ~HeldBuffer() { PyBuffer_Release(this); }
  };
  auto buffer = std::make_shared<HeldBuffer>();
  if (PyObject_GetBuffer(array.ptr(), buffer.get(), PyBUF_STRIDES) != 0)
    throw nb::python_error();
  if (element.bytes != buffer->itemsize)
    throw nb::value_error("the buffer does not hold elements of that type");
  View view{
      .type = {&element, Shape(buffer->shape, buffer->shape + buffer->ndim)},
      .data = static_cast<char *>(buffer->buf),
      .writable = !buffer->readonly,
      .source = buffer->readonly ? nb::none() : nb::borrow(array),
      .owner = buffer};
  view.setStrides({buffer->strides, static_cast<size_t>(buffer->ndim)});
  return view;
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
  const ElementFormat *element =
      llvm::find_if(ElementFormat::getAll(), [&](auto &each) {
        return getDLPackType(each) == array.dtype();
      });
  // DLPack packs elements that are narrower than a byte.
  if (element == ElementFormat::getAll().end() || element->bits < 8)
    check(badInput("an array has an unsupported dtype: DLPack code " +
                   llvm::Twine(int{array.dtype().code}) + " with " +
                   llvm::Twine(int{array.dtype().bits}) + " bits"));
  Shape shape, strides;
  for (size_t dim = 0; dim < array.ndim(); ++dim) {
    shape.push_back(array.shape(dim));
    strides.push_back(array.stride(dim) * element->bytes);
  }
  View view{.type = {element, shape},
            .data = static_cast<char *>(const_cast<void *>(array.data())),
            .device = getDevice(array.device_type(), array.device_id()),
            .writable = !source.is_none(),
            .source = source,
            .owner = std::make_shared<nb::ndarray<nb::ro>>(array)};
  view.setStrides(strides);
  return view;
}

static nb::ndarray<nb::array_api>
exportDLPack(nb::pointer_and_handle<View> self) {
  const View &view = *self.p;
  if (view.type.element->bits < 8)
    check(badInput("DLPack cannot pass " + view.type.element->dtype +
                   " with a byte for each element"));
  llvm::SmallVector<size_t> shape(view.type.shape.begin(),
                                  view.type.shape.end());
  int device = !view.device                          ? nb::device::cpu::value
               : view.device->kind == PaneDeviceCuda ? nb::device::cuda::value
                                                     : nb::device::rocm::value;
  Shape strides = view.getStrides();
  for (int64_t &stride : strides)
    stride /= view.type.element->bytes;
  return {view.data,
          shape.size(),
          shape.data(),
          self.h,
          view.strides.empty() ? nullptr : strides.data(),
          getDLPackType(*view.type.element),
          device,
          view.device ? view.device->ordinal : 0};
}

/// The same bits as elements of another type of the same size.
static View reinterpret(View view, size_t element) {
  if (getElement(element).bytes != view.type.element->bytes)
    throw nb::value_error("the array does not hold elements of that size");
  view.type.element = &getElement(element);
  return view;
}

/// The bytes within the view's bounds.
static int exportBuffer(PyObject *self, Py_buffer *buffer, int flags) {
  const View &view = *nb::inst_ptr<View>(self);
  auto [begin, end] = view.getBounds();
  if (!view.device)
    return PyBuffer_FillInfo(buffer, self, begin, end - begin, !view.writable,
                             flags);
  buffer->obj = nullptr;
  PyErr_SetString(PyExc_BufferError, "the array is on a GPU");
  return -1;
}

static nb::tuple makeTuple(llvm::ArrayRef<int64_t> numbers) {
  nb::list list;
  for (int64_t number : numbers)
    list.append(number);
  return nb::tuple(list);
}

void python::bindArrays(nb::module_ &module) {
  nb::list elements;
  for (const ElementFormat &element : ElementFormat::getAll())
    elements.append(nb::make_tuple(element.name.str(), element.dtype.str()));
  module.attr("ELEMENTS") = elements;

  static const PyType_Slot slots[] = {
      {Py_bf_getbuffer, reinterpret_cast<void *>(exportBuffer)}, {0, nullptr}};
  nb::class_<View>(module, "View", nb::type_slots(slots))
      .def_prop_ro("type", [](const View &view) { return view.type.str(); })
      .def_prop_ro("element",
                   [](const View &view) {
                     return view.type.element - ElementFormat::getAll().data();
                   })
      .def_prop_ro("shape",
                   [](const View &view) { return makeTuple(view.type.shape); })
      .def_prop_ro(
          "strides",
          [](const View &view) { return makeTuple(view.getStrides()); })
      .def_prop_ro("address",
                   [](const View &view) {
                     return reinterpret_cast<uintptr_t>(view.data);
                   })
      .def_prop_ro(
          "offset",
          [](const View &view) { return view.data - view.getBounds().first; })
      .def_prop_ro("is_contiguous",
                   [](const View &view) { return view.strides.empty(); })
      .def_prop_ro("is_dense", &View::isDense)
      .def_prop_ro("is_on_host", [](const View &view) { return !view.device; })
      .def_ro("source", &View::source)
      .def_rw("made", &View::made)
      .def("overlaps", &View::overlaps)
      .def("pack", pack)
      .def("find_base", findBase)
      .def("transpose", transpose)
      .def("reshape", reshape)
      .def("carry_sizes", makeSizeCarrier)
      .def("reinterpret", reinterpret)
      .def("export", exportDLPack);
  module.def("allocate", [](const std::vector<int64_t> &shape, size_t element) {
    return View::allocate(
        {&getElement(element), Shape(shape.begin(), shape.end())},
        std::nullopt);
  });
  module.def("view_buffer", viewBuffer);
  module.def("view_integer", makeInteger);
  module.def("view_dlpack", viewDLPack, nb::arg(), nb::arg().none());
}
