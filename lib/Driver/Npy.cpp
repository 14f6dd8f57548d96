// NumPy's .npy files.

#include "Driver/Npy.h"
#include "Driver/Error.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

#include <cstring>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

static constexpr llvm::StringLiteral magic = "\x93NUMPY";

namespace {
struct Header {
  ArrayType type;
  bool bigEndian = false;
  bool fortranOrder = false;
};
} // namespace

/// Removes all that precedes the elements from `file`, and gives the Python
/// dictionary in it.
static Expected<StringRef> takeHeaderText(StringRef &file) {
  if (file.empty())
    return badInput("is empty");
  if (file.starts_with("PK"))
    return badInput("is an .npz or zip archive; save each array with np.save");
  if (file.starts_with("\x80"))
    return badInput("is a pickle, not a .npy file; save it with np.save");
  if (!magic.starts_with(file.take_front(magic.size())))
    return badInput("is not a .npy file: it does not start with \\x93NUMPY");
  auto cutShort = [] { return badInput("is cut short in its header"); };
  file = file.substr(magic.size());
  if (file.size() < 6)
    return cutShort();
  unsigned version = static_cast<uint8_t>(file[0]);
  if (version < 1 || version > 3)
    return badInput("has .npy version " + Twine(version) +
                    "; versions 1 to 3 are supported");
  size_t lengthBytes = version == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, file.data() + 2, lengthBytes);
  file = file.drop_front(2 + lengthBytes);
  if (file.size() < length)
    return cutShort();
  StringRef text = file.take_front(length);
  file = file.drop_front(length);
  return text;
}

/// What the group in `pattern` matches in the value of `key`.
static Expected<StringRef> findField(StringRef text, StringRef key,
                                     StringRef pattern) {
  SmallVector<StringRef> groups;
  llvm::Regex field(("['\"]" + key + "['\"] *: *" + pattern).str());
  if (!field.match(text, &groups))
    return badInput("has no valid '" + key + "' in its .npy header");
  return groups[1];
}

static Error parseElement(StringRef code, const Element *wanted,
                          Header &header) {
  if (code == "[")
    return badInput("holds records (a structured dtype), not numbers");
  code = code.drop_front();
  header.bigEndian = code.starts_with(">");
  code = code.ltrim("<>|=");
  if (code.starts_with("O"))
    return badInput("holds pickled Python objects, not numbers");
  if (code == "f1")
    header.type.element = Element::find(&Element::name, "f8E5M2");
  else if (wanted && wanted->npyCode == code)
    header.type.element = wanted;
  else
    header.type.element = Element::find(&Element::npyCode, code);
  if (!header.type.element)
    return badInput("has the unsupported dtype '" + code + "'");
  return Error::success();
}

static Expected<Header> parseHeader(StringRef text, const Element *wanted) {
  Header header;
  StringRef code, order, shape;
  if (Error error =
          findField(text, "descr", "(['\"][^'\"]*|\\[)").moveInto(code))
    return error;
  if (Error error = parseElement(code, wanted, header))
    return error;
  if (Error error =
          findField(text, "fortran_order", "(True|False)").moveInto(order))
    return error;
  header.fortranOrder = order == "True";
  if (Error error = findField(text, "shape", "\\(([^)]*)\\)").moveInto(shape))
    return error;
  for (StringRef rest = shape; !rest.trim().empty();) {
    StringRef item;
    std::tie(item, rest) = rest.split(',');
    int64_t &size = header.type.shape.emplace_back();
    // Python 2 wrote an L after long integers.
    if (item.trim().rtrim('L').getAsInteger(10, size) || size < 0)
      return badInput("has the invalid shape (" + shape + ")");
  }
  return header;
}

static Shape getByteStrides(const Header &header) {
  size_t rank = header.type.shape.size();
  Shape strides(rank);
  int64_t stride = header.type.element->bytes;
  for (size_t i = 0; i < rank; ++i) {
    size_t dim = header.fortranOrder ? i : rank - 1 - i;
    strides[dim] = stride;
    stride *= header.type.shape[dim];
  }
  return strides;
}

Expected<Array> pane::readNpy(StringRef path, const Element *wanted) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return badInput("cannot be read: " + buffer.getError().message());
  StringRef file = (*buffer)->getBuffer();
  Expected<StringRef> text = takeHeaderText(file);
  if (!text)
    return text.takeError();
  Expected<Header> header = parseHeader(*text, wanted);
  if (!header)
    return header.takeError();
  int64_t bytes = header->type.getBytes();
  if (static_cast<int64_t>(file.size()) < bytes)
    return badInput("is cut short: " + header->type.str() + " takes " +
                    countOf(bytes, "byte") + ", but the file holds " +
                    Twine(file.size()));

  Expected<Array> array = Array::allocate(header->type);
  if (!array || bytes == 0)
    return array;
  char *data = array->data();
  gatherElements(header->type, file.begin(), getByteStrides(*header), data);
  int64_t partBytes = array->getElement().getPartBytes();
  if (header->bigEndian)
    for (int64_t i = 0; i < bytes; i += partBytes)
      std::reverse(data + i, data + i + partBytes);
  if (array->getElement().kind == Element::Bool)
    std::transform(data, data + bytes, data, [](char c) { return c != 0; });
  return array;
}

void pane::writeNpy(const Array &array, raw_ostream &out) {
  const Element &element = array.getElement();
  bool hasByteOrder = element.bytes > 1 && element.npyCode[0] != 'V';
  std::string header =
      (Twine("{'descr': '") + (hasByteOrder ? "<" : "|") + element.npyCode +
       "', 'fortran_order': False, " + "'shape': (")
          .str();
  for (int64_t size : array.getType().shape)
    header += std::to_string(size) + ", ";
  header += "), }";
  // The elements start at a multiple of 64, after version and length.
  size_t prefix = magic.size() + 4;
  size_t length = llvm::alignTo(prefix + header.size() + 1, 64) - prefix;
  header.resize(length - 1, ' ');
  out << magic << '\1' << '\0' << static_cast<char>(length)
      << static_cast<char>(length >> 8) << header << '\n';
  out.write(array.data(), array.getType().getBytes());
}
