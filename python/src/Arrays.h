// Python's arrays as arguments, and Pane's memory as results.

#ifndef PANE_PYTHON_SRC_ARRAYS_H
#define PANE_PYTHON_SRC_ARRAYS_H

#include "Driver/Array.h"
#include "Runtime/Device.h"

#include <nanobind/nanobind.h>

#include <optional>

namespace mlir::pane::python {

namespace nb = nanobind;

/// Raises the exception that stands for the status of `error`, if it is one.
void check(llvm::Error error);

template <typename T> T take(llvm::Expected<T> value) {
  check(value.takeError());
  return std::move(*value);
}

struct Device {
  PaneDeviceKind kind;
  int32_t ordinal;

  bool operator==(const Device &) const = default;
};

/// An array, in host memory unless it has a device.
struct View {
  ArrayType type;
  /// The first element.
  char *data = nullptr;
  /// In bytes. There are none if the array is contiguous and row-major.
  Shape strides;
  std::optional<Device> device;
  bool writable = true;
  /// The array whose own memory this is, if Pane may write to it.
  nb::object source = nb::none();
  /// The array that a library has made to hold a result.
  nb::object made = nb::none();
  /// Keeps the memory alive. It must be released with the GIL held.
  std::shared_ptr<void> owner;

  static View allocate(const ArrayType &type, std::optional<Device> device);

  Shape getStrides() const;
  void setStrides(llvm::ArrayRef<int64_t> bytes);
  /// Whether a kernel can take the array as it is.
  bool isDense() const;
  /// The memory from the lowest element to the end of the highest.
  std::pair<char *, char *> getBounds() const;
  bool overlaps(const View &other) const;
};

void bindArrays(nb::module_ &module);
void bindCalls(nb::module_ &module);
void bindPrograms(nb::module_ &module);
void bindXla(nb::module_ &module);

} // namespace mlir::pane::python

#endif // PANE_PYTHON_SRC_ARRAYS_H
