// Parses the structure of an HLO module.

#include "Syntax.h"
#include "Import/Text.h"
#include "Support/Limits.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::hlo;

static bool startsWithDigit(Cursor &cursor) {
  return !cursor.atEnd() && llvm::isDigit(cursor.rest().front());
}

/// Whether a name and then `token` come next.
static bool nameIsBefore(Cursor cursor, StringRef token) {
  return !cursor.peekName().empty() &&
         (cursor.name(), cursor.startsWith(token));
}

static bool startsShape(Cursor &cursor) {
  return cursor.startsWith("(") || nameIsBefore(cursor, "[");
}

/// A computation's body also starts with a brace, but then has a name.
static bool startsLayout(Cursor cursor) {
  return cursor.accept("{") &&
         (startsWithDigit(cursor) || cursor.startsWith(":") ||
          cursor.startsWith("}"));
}

static void parseLayout(Cursor &cursor, Shape &shape) {
  StringRef start = cursor.rest();
  cursor.expect("{");
  while (startsWithDigit(cursor)) {
    shape.minorToMajor.push_back(cursor.integer());
    cursor.accept(",");
  }
  if (cursor.accept(":"))
    shape.isTiled = cursor.value().contains("T(");
  cursor.expect("}");
  auto dims = llvm::seq<int64_t>(shape.sizes.size());
  if (!std::is_permutation(dims.begin(), dims.end(), shape.minorToMajor.begin(),
                           shape.minorToMajor.end()))
    cursor.source.fail(start, "the layout must name each of the " +
                                  Twine(shape.sizes.size()) +
                                  " dimensions once");
}

static int64_t parseSize(Cursor &cursor) {
  if (cursor.accept("?"))
    return ShapedType::kDynamic;
  if (cursor.startsWith("<="))
    cursor.source.fail(cursor.rest(),
                       "bounded dynamic sizes are not supported");
  if (!startsWithDigit(cursor))
    cursor.failExpecting("a size");
  return cursor.integer();
}

static Shape parseShape(Cursor &cursor) {
  Shape shape;
  if (cursor.startsWith("(")) {
    shape.element = cursor.rest().take_front();
    cursor.list("(", ")", [&] { shape.members.push_back(parseShape(cursor)); });
    return shape;
  }
  shape.element = cursor.name();
  cursor.list("[", "]", [&] { shape.sizes.push_back(parseSize(cursor)); });
  if (auto passed = findPassedLimit(shape.sizes, /*elementBytes=*/1))
    cursor.source.fail(shape.element, "this shape " + *passed);
  if (startsLayout(cursor))
    parseLayout(cursor, shape);
  return shape;
}

static Attributes parseAttributes(Cursor &cursor) {
  Attributes attributes;
  while (cursor.accept(",")) {
    StringRef key = cursor.name();
    cursor.expect("=");
    if (!attributes.try_emplace(key, cursor.value()).second)
      cursor.source.fail(key, "attribute '" + key + "' is given twice");
  }
  return attributes;
}

namespace {
class ComputationParser {
public:
  explicit ComputationParser(Cursor &cursor) : cursor(cursor) {}
  Computation parse();

private:
  void parseSignature();
  unsigned parseOperand();
  /// Reads from the opcode to the closing bracket, and gives the position.
  unsigned parseCall(std::optional<Shape> shape);
  std::optional<Shape> parseOptionalShape() {
    return startsShape(cursor) ? std::optional(parseShape(cursor))
                               : std::nullopt;
  }

  Cursor &cursor;
  Computation computation;
  DenseMap<StringRef, unsigned> positions;
};
} // namespace

/// The parameter instructions say the same again.
void ComputationParser::parseSignature() {
  cursor.list("(", ")", [&] {
    cursor.name();
    cursor.expect(":");
    parseShape(cursor);
  });
  cursor.expect("->");
  parseShape(cursor);
}

unsigned ComputationParser::parseOperand() {
  std::optional<Shape> shape = parseOptionalShape();
  if (nameIsBefore(cursor, "("))
    return parseCall(std::move(shape));
  StringRef name = cursor.name();
  if (!positions.contains(name))
    cursor.source.fail(name, "no instruction before this one is called '" +
                                 name + "'");
  return positions.lookup(name);
}

unsigned ComputationParser::parseCall(std::optional<Shape> shape) {
  Instruction instruction;
  instruction.shape = std::move(shape);
  instruction.opcode = cursor.name();
  if (instruction.opcode == "constant" || instruction.opcode == "parameter")
    cursor.list("(", ")", [&] { instruction.literal = cursor.value(); });
  else
    cursor.list("(", ")",
                [&] { instruction.operands.push_back(parseOperand()); });
  if (instruction.literal.empty())
    instruction.literal = instruction.opcode.take_back(0);
  computation.instructions.push_back(std::move(instruction));
  return computation.instructions.size() - 1;
}

Computation ComputationParser::parse() {
  computation.name = cursor.name();
  if (cursor.startsWith("("))
    parseSignature();
  cursor.expect("{");
  bool hasRoot = false;
  do {
    bool isRoot = cursor.acceptWord("ROOT");
    StringRef name = cursor.name();
    cursor.expect("=");
    unsigned position = parseCall(parseOptionalShape());
    computation.instructions.back().attributes = parseAttributes(cursor);
    if (!positions.try_emplace(name, position).second)
      cursor.source.fail(name, "two instructions are called '" + name + "'");
    if (isRoot && hasRoot)
      cursor.source.fail(name, "the computation has a ROOT already");
    if (!hasRoot)
      computation.root = position;
    hasRoot |= isRoot;
  } while (!cursor.atEnd() && !cursor.startsWith("}"));
  cursor.expect("}");
  parseAttributes(cursor);
  return std::move(computation);
}

/// Skips a table of debug information: a title, and then numbered rows.
static bool skipTable(Cursor &cursor) {
  if (llvm::none_of(std::array{"FileNames", "FunctionNames", "FileLocations",
                               "StackFrames"},
                    [&](StringRef title) { return cursor.acceptWord(title); }))
    return false;
  while (startsWithDigit(cursor)) {
    cursor.integer();
    cursor.value();
  }
  return true;
}

Module hlo::parseModule(Source &source) {
  Cursor cursor(source, getProgramText(source.manager));
  Module module;
  cursor.expect("HloModule");
  module.name = cursor.value();
  module.attributes = parseAttributes(cursor);
  bool hasEntry = false;
  do {
    if (skipTable(cursor))
      continue;
    StringRef start = cursor.rest();
    bool isEntry = cursor.acceptWord("ENTRY");
    if (isEntry && hasEntry)
      source.fail(start, "the module has an ENTRY already");
    if (!hasEntry)
      module.entry = module.computations.size();
    hasEntry |= isEntry;
    module.computations.push_back(ComputationParser(cursor).parse());
  } while (!cursor.atEnd());
  if (module.computations.empty())
    cursor.failExpecting("a computation");
  return module;
}
