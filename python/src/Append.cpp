// The usual update in place, at the least cost for each call.

#include "Append.h"
#include "Arrays.h"
#include "Gil.h"
#include "Interrupts.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::pane;
using namespace mlir::pane::python;
using Numbers = llvm::SmallVector<int64_t, 12>;

namespace {
class DenseBuffer {
public:
  DenseBuffer() = default;
  DenseBuffer(const DenseBuffer &) = delete;
  ~DenseBuffer() { PyBuffer_Release(&buffer); }

  /// Whether `array` is dense and suits `type`. Appends the size of each `?`.
  bool take(nb::handle array, int flags, const ArrayType &type,
            Numbers &extents) {
    if (PyObject_GetBuffer(array.ptr(), &buffer, flags | PyBUF_C_CONTIGUOUS)) {
      PyErr_Clear();
      return false;
    }
    if (buffer.ndim != std::ssize(type.shape) ||
        buffer.itemsize != type.element->bytes ||
        reinterpret_cast<uintptr_t>(begin()) % type.element->getPartBytes())
      return false;
    for (auto [d, declared] : llvm::enumerate(type.shape)) {
      if (declared == ArrayType::dynamic)
        extents.push_back(buffer.shape[d]);
      else if (declared != buffer.shape[d])
        return false;
    }
    return true;
  }

  char *begin() const { return static_cast<char *>(buffer.buf); }
  char *end() const { return begin() + buffer.len; }

private:
  Py_buffer buffer{};
};
} // namespace

static bool readIntegers(nb::handle sequence, Numbers &numbers) {
  bool isTuple = PyTuple_CheckExact(sequence.ptr());
  if (!isTuple && !PyList_CheckExact(sequence.ptr()))
    return false;
  for (Py_ssize_t i = 0, count = PySequence_Size(sequence.ptr()); i < count;
       ++i) {
    PyObject *item =
        (isTuple ? PyTuple_GetItem : PyList_GetItem)(sequence.ptr(), i);
    if (!PyLong_CheckExact(item))
      return false;
    int overflow = 0;
    numbers.push_back(PyLong_AsLongLongAndOverflow(item, &overflow));
    if (overflow != 0)
      return false;
  }
  return true;
}

bool python::tryUpdate(const Executable &executable, nb::handle array,
                       nb::handle update, nb::handle starts) {
  llvm::ArrayRef<ArrayType> types = executable.getSignature().arguments;
  Numbers position, extents;
  DenseBuffer whole, block;
  if (executable.getTarget().device || executable.getAlias(0) != 0 ||
      !readIntegers(starts, position) || position.size() + 2 != types.size() ||
      !whole.take(array, PyBUF_WRITABLE, types[0], extents) ||
      !block.take(update, 0, types[1], extents) ||
      (whole.begin() < block.end() && block.begin() < whole.end()))
    return false;
  llvm::SmallVector<void *, 12> buffers = {whole.begin(), block.begin()};
  llvm::append_range(buffers, llvm::make_pointer_range(position));
  buffers.push_back(whole.begin());

  paneSetThreads(0);
  Interruptible interruptible(Interruptible::Caller::Python);
  // The program checks that the update fits, before it writes anything.
  bool hasFailed = llvm::errorToBool(
      withoutGil([&] { return executable.call(buffers.data(), extents); }));
  if (interruptible.hasRaised())
    interruptible.rethrow();
  return !hasFailed;
}
