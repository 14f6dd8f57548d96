// Row-major arrays in host memory, and their types.

#ifndef PANE_DRIVER_ARRAY_H
#define PANE_DRIVER_ARRAY_H

#include "Runtime/Runtime.h"
#include "Support/Formats.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <limits>
#include <memory>

namespace mlir::pane {

using Shape = llvm::SmallVector<int64_t, 6>;

struct ArrayType {
  /// A `?` dimension.
  static constexpr int64_t dynamic = std::numeric_limits<int64_t>::min();

  const ElementFormat *element = nullptr;
  Shape shape;

  bool operator==(const ArrayType &) const = default;
  bool isStatic() const;
  /// Whether `actual` is this type, but for `?` dimensions.
  bool accepts(const ArrayType &actual) const;
  /// These two stop at the largest int64_t.
  int64_t getNumElements() const;
  int64_t getBytes() const;

  /// The form "2x3xf32".
  std::string str() const;
  static llvm::Expected<ArrayType> parse(llvm::StringRef text);
};

/// Fails if arrays of these static types do not fit in memory together.
llvm::Error checkFitsInMemory(llvm::ArrayRef<ArrayType> types);

class Array {
public:
  /// The elements are left as they are found.
  static llvm::Expected<Array> allocate(const ArrayType &type);

  const ArrayType &getType() const { return type; }
  const ElementFormat &getElement() const { return *type.element; }
  char *data() const { return memory.get(); }
  char *at(int64_t index) const { return data() + index * type.element->bytes; }

private:
  Array(ArrayType type, void *memory)
      : type(std::move(type)), memory(static_cast<char *>(memory), paneFree) {}

  ArrayType type;
  std::unique_ptr<char, void (*)(void *)> memory;
};

/// Copies elements that lie `byteStrides` apart to `target`, in row-major
/// order.
void gatherElements(const ArrayType &type, const char *source,
                    llvm::ArrayRef<int64_t> byteStrides, char *target);

} // namespace mlir::pane

#endif // PANE_DRIVER_ARRAY_H
