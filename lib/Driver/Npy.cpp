// NumPy's .npy files.

#include "Driver/Npy.h"
#include "Support/Error.h"
#include "Support/Limits.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

static constexpr llvm::StringLiteral magic = "\x93NUMPY";

/// Precedes the name of a dtype. NumPy refuses a fourth key in the header, but
/// reads it as Python, and so skips a comment.
static constexpr llvm::StringLiteral typeRecord = "# dtype: ";

namespace {
struct Header {
  ArrayType type;
  bool bigEndian = false;
  bool fortranOrder = false;
};
} // namespace

/// The next `count` bytes, or fewer where the file ends.
static std::string take(std::FILE *file, size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(std::fread(bytes.data(), 1, count, file));
  return bytes;
}

/// Reads all that precedes the elements, and gives the Python dictionary in it.
static Expected<std::string> takeHeaderText(std::FILE *file) {
  std::string start = take(file, magic.size() + 2);
  if (start.empty())
    return badInput("is empty");
  if (start.starts_with("PK"))
    return badInput("is an .npz or zip archive; save each array with np.save");
  if (start.starts_with("\x80"))
    return badInput("is a pickle, not a .npy file; save it with np.save");
  if (!magic.starts_with(start.substr(0, magic.size())))
    return badInput("is not a .npy file: it does not start with \\x93NUMPY");
  auto cutShort = [] { return badInput("is cut short in its header"); };
  if (start.size() < magic.size() + 2)
    return cutShort();
  unsigned version = static_cast<uint8_t>(start[magic.size()]);
  if (version < 1 || version > 3)
    return badInput("has .npy version " + Twine(version) +
                    "; versions 1 to 3 are supported");
  uint32_t length = 0;
  if (!std::fread(&length, version == 1 ? 2 : 4, 1, file))
    return cutShort();
  if (length > maxNpyHeaderBytes)
    return badInput("has a header of " + Twine(length) +
                    " bytes, which passes the limit of " +
                    Twine(maxNpyHeaderBytes));
  std::string text = take(file, length);
  if (text.size() < length)
    return cutShort();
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

static Error parseElement(StringRef code, const ElementFormat *wanted,
                          Header &header) {
  if (code == "[")
    return badInput("holds records (a structured dtype), not numbers");
  code = code.drop_front();
  header.bigEndian = code.starts_with(">");
  // ml_dtypes writes this for all its types of one byte but f8E5M2.
  if (code == "<V1" && wanted && wanted->name == "f8E5M2")
    wanted = nullptr;
  code = code.ltrim("<>|=");
  if (code.starts_with("O"))
    return badInput("holds pickled Python objects, not numbers");
  if (code == "f1")
    header.type.element = ElementFormat::find(&ElementFormat::name, "f8E5M2");
  else if (wanted && wanted->npyCode == code)
    header.type.element = wanted;
  else
    header.type.element = ElementFormat::find(&ElementFormat::npyCode, code);
  if (!header.type.element)
    return badInput("has the unsupported dtype '" + code + "'");
  return Error::success();
}

/// Replaces `element`, which has the file's descr, by the recorded type.
static Error parseTypeRecord(StringRef text, const ElementFormat *&element) {
  size_t start = text.find(typeRecord);
  if (start == StringRef::npos)
    return Error::success();
  StringRef name = text.substr(start + typeRecord.size()).trim();
  const ElementFormat *recorded =
      ElementFormat::find(&ElementFormat::dtype, name);
  if (!recorded)
    return badInput("has the unsupported dtype '" + name + "'");
  if (recorded->npyCode != element->npyCode)
    return badInput("records the dtype '" + name + "', but its descr is '" +
                    element->npyCode + "'");
  element = recorded;
  return Error::success();
}

static Expected<Header> parseHeader(StringRef text,
                                    const ElementFormat *wanted) {
  Header header;
  StringRef code, order, shape;
  if (Error error =
          findField(text, "descr", "(['\"][^'\"]*|\\[)").moveInto(code))
    return error;
  if (Error error = parseElement(code, wanted, header))
    return error;
  if (Error error = parseTypeRecord(text, header.type.element))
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
  if (auto passed =
          findPassedLimit(header.type.shape, header.type.element->bytes))
    return badInput(*passed);
  return header;
}

static Expected<Array> fromFortranOrder(const Array &stored) {
  const ArrayType &type = stored.getType();
  Shape strides;
  int64_t stride = type.element->bytes;
  for (int64_t size : type.shape)
    strides.push_back(std::exchange(stride, stride * size));
  Expected<Array> array = Array::allocate(type);
  if (array)
    gatherElements(type, stored.data(), strides, array->data());
  return array;
}

Expected<Array> pane::readNpy(std::FILE *file, const ElementFormat *wanted) {
  Expected<std::string> text = takeHeaderText(file);
  if (!text)
    return text.takeError();
  Expected<Header> header = parseHeader(*text, wanted);
  if (!header)
    return header.takeError();
  Expected<Array> array = Array::allocate(header->type);
  if (!array)
    return array;
  char *data = array->data();
  size_t bytes = header->type.getBytes();
  if (size_t held = std::fread(data, 1, bytes, file); held < bytes)
    return badInput("is cut short: " + header->type.str() + " takes " +
                    countOf(bytes, "byte") + ", but the file holds " +
                    Twine(held));

  size_t partBytes = array->getElement().getPartBytes();
  if (header->bigEndian)
    for (size_t i = 0; i < bytes; i += partBytes)
      std::reverse(data + i, data + i + partBytes);
  if (array->getElement().kind == ElementFormat::Bool)
    std::transform(data, data + bytes, data, [](char c) { return c != 0; });
  if (unsigned bits = array->getElement().bits;
      bits < 8 &&
      std::any_of(
          data, data + bytes, [&](uint8_t byte) { return byte >> bits; }))
    return badInput("has bytes of more than " + Twine(bits) +
                    " bits, so it holds another type than " +
                    array->getElement().name);
  if (header->fortranOrder)
    return fromFortranOrder(*array);
  return array;
}

Expected<Array> pane::readNpy(StringRef path, const ElementFormat *wanted) {
  auto cannotRead = [] {
    return badInput("cannot be read: " + llvm::errnoAsErrorCode().message());
  };
  std::FILE *file = path == "-" ? stdin : std::fopen(path.str().c_str(), "rb");
  if (!file)
    return cannotRead();
  llvm::scope_exit close([&] {
    if (file != stdin)
      std::fclose(file);
  });
  Expected<Array> array = readNpy(file, wanted);
  if (array || !std::ferror(file))
    return array;
  llvm::consumeError(array.takeError());
  return cannotRead();
}

void pane::writeNpy(const Array &array, raw_ostream &out) {
  const ElementFormat &element = array.getElement();
  bool isRaw = element.npyCode[0] == 'V';
  bool hasByteOrder = element.bytes > 1 && !isRaw;
  std::string header =
      (Twine("{'descr': '") + (hasByteOrder ? "<" : "|") + element.npyCode +
       "', 'fortran_order': False, " + "'shape': (")
          .str();
  for (int64_t size : array.getType().shape)
    header += std::to_string(size) + ", ";
  header += "), }";
  if (isRaw)
    header += (" " + typeRecord + element.dtype).str();
  // The elements start at a multiple of 64, after version and length.
  size_t prefix = magic.size() + 4;
  size_t length = llvm::alignTo(prefix + header.size() + 1, 64) - prefix;
  header.resize(length - 1, ' ');
  out << magic << '\1' << '\0' << static_cast<char>(length)
      << static_cast<char>(length >> 8) << header << '\n';
  out.write(array.data(), array.getType().getBytes());
}
