// How a program compiled ahead of time describes itself to its callers.

#include "CInterface.h"
#include "Driver/Emit.h"
#include "Support/Error.h"
#include "Target/CPU/Jit.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::pane;
namespace json = llvm::json;

llvm::Error pane::checkSymbol(StringRef symbol) {
  static const llvm::Regex identifier("^[A-Za-z_][A-Za-z0-9_]*$");
  static const llvm::Regex keyword(
      "^(main|pane_program|alignas|alignof|and|and_eq|asm|auto|bitand|bitor|"
      "bool|break|case|catch|char|class|co_await|co_return|co_yield|compl|"
      "concept|const|const_cast|consteval|constexpr|constinit|continue|"
      "decltype|default|delete|do|double|dynamic_cast|else|enum|explicit|"
      "export|extern|false|float|for|friend|goto|if|inline|int|linux|long|"
      "mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|"
      "private|protected|public|register|reinterpret_cast|requires|restrict|"
      "return|short|signed|sizeof|static|static_assert|static_cast|std|struct|"
      "switch|template|this|thread_local|throw|true|try|typedef|typeid|"
      "typename|typeof|typeof_unqual|union|unix|unsigned|using|virtual|void|"
      "volatile|while|xor|xor_eq|"
      // What the compiler, <stddef.h> and <stdint.h> define.
      "_[A-Z_].*|NULL|(w?char[0-9]*|size|ptrdiff)_t|"
      "u?int(_least|_fast)?([0-9]+|ptr|max)_t|"
      "(U?INT[A-Z0-9_]*|SIZE|PTRDIFF|WCHAR|WINT)_(MIN|MAX|WIDTH|C))$");
  auto refuse = [&](StringRef reason) {
    return badInput("the function cannot be called '" + symbol + "', which " +
                    reason + "; choose another name with --name");
  };
  if (!identifier.match(symbol))
    return refuse("is not a C identifier");
  if (keyword.match(symbol))
    return refuse("is reserved");
  if (isRuntimeSymbol(symbol))
    return refuse("is a function of the C library or of the runtime");
  return llvm::Error::success();
}

/// "int64_t arg0_dim1" for each `?` of the arguments.
static SmallVector<std::string> declareExtents(const Signature &signature) {
  SmallVector<std::string> parameters;
  for (auto [index, type] : llvm::enumerate(signature.arguments))
    for (auto [d, size] : llvm::enumerate(type.shape))
      if (size == ArrayType::dynamic)
        parameters.push_back(llvm::formatv("int64_t arg{0}_dim{1}", index, d));
  return parameters;
}

static std::string declareOtherFunctions(StringRef symbol,
                                         const Signature &signature) {
  if (signature.isStatic())
    return llvm::formatv(R"(/* The same, with those pointers in an array. */
int32_t {0}_packed(void *const *buffers);)",
                         symbol);
  SmallVector<std::string> parameters = declareExtents(signature);
  for (auto [index, type] : llvm::enumerate(signature.results))
    if (!type.shape.empty())
      parameters.push_back(llvm::formatv("int64_t result{0}_shape[{1}]", index,
                                         type.shape.size()));
  return llvm::formatv(
      R"(/* The same, with the pointers in one array and the extents in another. */
int32_t {0}_packed(void *const *buffers, const int64_t *extents);

/* Gives the shapes of the results, and needs no device. Like the functions
 * above, it returns 2 and writes nothing if the extents do not fit. */
int32_t {0}_shapes({1});)",
      symbol, llvm::join(parameters, ", "));
}

std::string CInterface::formatHeader() const {
  std::string comments;
  SmallVector<std::string> parameters;
  auto declare = [&](const Twine &name, const ArrayType &type, bool isConst,
                     const Twine &note) {
    comments += (" *   " + name + ": " + type.str() + note + "\n").str();
    parameters.push_back(
        ((isConst ? "const " : "") + type.element->cType + " *" + name).str());
  };
  for (auto [index, type] : llvm::enumerate(signature.arguments))
    declare("arg" + Twine(index), type, true, "");
  for (auto [index, type] : llvm::enumerate(signature.results)) {
    std::optional<unsigned> alias = aliases[index];
    declare("result" + Twine(index), type, false,
            alias ? "; may be arg" + Twine(*alias) +
                        (type.isStatic() ? "" : " if that is as large") +
                        ", to update it in place"
                  : Twine());
  }
  parameters.append(declareExtents(signature));
  return llvm::formatv(
      R"({6} for {1} ({2}). Link with -lpane_runtime. */

#ifndef PANE_PROGRAM_{0}_H
#define PANE_PROGRAM_{0}_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

/* The buffers are dense, row-major and in {3} memory. Unless it is said here,
 * a result overlaps no other buffer.
{4} * Returns 0, or 1 (a check failed), 2 (bad extents, or out of memory), 3 (the
 * target cannot run here) or 4 (interrupted). paneLastError() says why. */
int32_t {0}({5});

{7}

/* The target and the buffers, in JSON. */
extern const char {0}_signature[];

/* The runtime fits this program if paneAbiVersion() gives this number. */
extern const int32_t {0}_abi_version;
int32_t paneAbiVersion(void);

/* Why this thread's latest call failed. */
const char *paneLastError(void);

#ifdef __cplusplus
}
#endif

#endif
)",
      symbol, target, chip, onDevice ? "device" : "host", comments,
      parameters.empty() ? "void" : llvm::join(parameters, ", "),
      headerSignature, declareOtherFunctions(symbol, signature));
}

static json::Object describe(const ArrayType &type) {
  json::Array shape;
  for (int64_t size : type.shape)
    shape.push_back(size == ArrayType::dynamic ? json::Value(nullptr) : size);
  return json::Object{
      {"dtype", type.element->dtype},
      {"shape", std::move(shape)},
      {"bytes", type.isStatic() ? json::Value(type.getBytes()) : nullptr}};
}

std::string CInterface::formatJson() const {
  json::Array arguments, results;
  for (const ArrayType &type : signature.arguments)
    arguments.push_back(describe(type));
  for (auto [type, alias] : llvm::zip(signature.results, aliases)) {
    json::Object result = describe(type);
    if (alias)
      result["may_alias"] = *alias;
    results.push_back(std::move(result));
  }
  return llvm::formatv(
      "{0}", json::Value(json::Object{{"target", target},
                                      {"chip", chip},
                                      {"arguments", std::move(arguments)},
                                      {"results", std::move(results)}}));
}
