// Values as bytes, for the keys and contents of the disk cache.

#ifndef PANE_LIB_DRIVER_RECORD_H
#define PANE_LIB_DRIVER_RECORD_H

#include "Driver/Program.h"

#include <cstring>

namespace mlir::pane::record {

inline void put(std::string &bytes, int64_t number) {
  bytes.append(reinterpret_cast<const char *>(&number), sizeof(number));
}

template <typename Number>
  requires std::is_integral_v<Number>
void take(llvm::StringRef &bytes, Number &number) {
  int64_t stored = 0;
  std::memcpy(&stored, bytes.data(), sizeof(stored));
  bytes = bytes.drop_front(sizeof(stored));
  number = stored;
}

inline int64_t takeNumber(llvm::StringRef &bytes) {
  int64_t number = 0;
  take(bytes, number);
  return number;
}

inline void put(std::string &bytes, const std::string &text) {
  put(bytes, std::ssize(text));
  bytes += text;
}

inline void take(llvm::StringRef &bytes, std::string &text) {
  int64_t size = takeNumber(bytes);
  text = bytes.take_front(size);
  bytes = bytes.drop_front(size);
}

inline void put(std::string &bytes, std::optional<unsigned> index) {
  put(bytes, index ? int64_t{*index} : -1);
}

inline void take(llvm::StringRef &bytes, std::optional<unsigned> &index) {
  int64_t number = takeNumber(bytes);
  index = number < 0 ? std::nullopt : std::optional<unsigned>(number);
}

inline void put(std::string &bytes, const ArrayType &type) {
  put(bytes, type.element - ElementFormat::getAll().data());
  put(bytes, std::ssize(type.shape));
  for (int64_t size : type.shape)
    put(bytes, size);
}

inline void take(llvm::StringRef &bytes, ArrayType &type) {
  type.element = &ElementFormat::getAll()[takeNumber(bytes)];
  type.shape.resize(takeNumber(bytes));
  for (int64_t &size : type.shape)
    take(bytes, size);
}

template <typename T> void put(std::string &bytes, const std::vector<T> &list) {
  put(bytes, std::ssize(list));
  for (const T &member : list)
    put(bytes, member);
}

template <typename T> void take(llvm::StringRef &bytes, std::vector<T> &list) {
  list.clear();
  for (int64_t count = takeNumber(bytes); count > 0; --count) {
    T member;
    take(bytes, member);
    list.push_back(std::move(member));
  }
}

template <typename... Values> std::string encode(const Values &...values) {
  std::string bytes;
  (put(bytes, values), ...);
  return bytes;
}

/// `bytes` are what `encode` gave for the same types, so nothing is checked.
template <typename... Values>
void decode(llvm::StringRef bytes, Values &...values) {
  (take(bytes, values), ...);
}

} // namespace mlir::pane::record

#endif // PANE_LIB_DRIVER_RECORD_H
