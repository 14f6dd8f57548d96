// Turns what JAX serializes into text, by way of jaxlib's own reader.

#include "Serialized.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace mlir;

/// Python code that takes `INPUT -o OUTPUT`, or "" if `bytes` are neither kind.
static std::string findReader(StringRef bytes) {
  size_t magic = bytes.find("ML\xEFR");
  std::string text;
  // An export is a flatbuffer, which starts with a small offset.
  if (magic == 0 && bytes.contains("vhlo"))
    text = "jax.extend.mlir.deserialize_portable_artifact(data, "
           "jax.interpreters.mlir.make_ir_context())";
  else if (magic != 0 && magic != StringRef::npos &&
           bytes.take_front(4).contains('\0'))
    text = "jax.export.deserialize(bytearray(data)).mlir_module()";
  else
    return "";
  return "import sys, jax.extend.mlir; data = open(sys.argv[1], "
         "\"rb\").read(); "
         "print(" +
         text + ", file=open(sys.argv[3], \"w\"))";
}

/// The Python that the wheel's commands name, that of a build, or the user's.
static std::string findPython() {
  if (std::optional<std::string> named = sys::Process::GetEnv("PANE_PYTHON"))
    return *named;
  std::string tool = sys::fs::getMainExecutable(nullptr, nullptr);
  std::string ofBuild =
      (sys::path::parent_path(tool) + "/../venv/bin/python").str();
  if (sys::fs::can_execute(ofBuild))
    return ofBuild;
  ErrorOr<std::string> found = sys::findProgramByName("python3");
  return found ? *found : "python3";
}

static std::string quoteForShell(StringRef word) {
  std::string quoted = "'";
  for (char c : word)
    quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

Expected<std::unique_ptr<MemoryBuffer>>
pane::deserialize(std::unique_ptr<MemoryBuffer> file) {
  std::string reader = findReader(file->getBuffer());
  if (reader.empty())
    return file;
  StringRef name = file->getBufferIdentifier();
  // With -P, no module comes from the current folder.
  Expected<std::string> text = runTool({findPython(), "-P", "-c", reader},
                                       "program", file->getBuffer(), {});
  if (text)
    return MemoryBuffer::getMemBufferCopy(*text, name);
  std::string log = toString(text.takeError());
  return badInput(name + " is serialized StableHLO, which takes JAX to read: " +
                  log.substr(log.rfind('\n') + 1) +
                  "\nnote: where JAX is installed, this turns it into text:\n"
                  "  python3 -c " +
                  quoteForShell(reader) + " " + quoteForShell(name) +
                  " -o program.mlir");
}
