// A position in HLO text, and the tokens that can be read there.

#ifndef PANE_LIB_IMPORT_HLO_CURSOR_H
#define PANE_LIB_IMPORT_HLO_CURSOR_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::pane::hlo {

/// The text of a module. Only its first error is reported: after that every
/// cursor is at its end, so that readers need not check each step.
struct Source {
  llvm::SourceMgr &manager;
  MLIRContext *context;
  bool failed = false;

  Location locate(StringRef part) const;
  void fail(StringRef part, const Twine &message);
};

/// `text` without leading space and comments.
StringRef skipSpace(StringRef text);

class Cursor {
public:
  Cursor(Source &source, StringRef text) : source(source), text(text) {}

  /// The text from the next token on.
  StringRef rest();
  bool atEnd() { return rest().empty(); }
  bool startsWith(StringRef token) { return rest().starts_with(token); }
  bool accept(StringRef token);
  void expect(StringRef token);
  void expectEnd();
  void failExpecting(const Twine &what);

  /// The next name, without its `%`, or nothing. It stays unread.
  StringRef peekName();
  bool acceptWord(StringRef word);
  StringRef name();
  int64_t integer();
  /// All up to a space, comma or closing bracket outside brackets and quotes.
  StringRef value();

  /// Calls `element` for each item between two brackets.
  void list(StringRef open, StringRef close, function_ref<void()> element);
  /// `{1, 2}`
  SmallVector<int64_t> integers();

  Source &source;

private:
  StringRef text;
  unsigned depth = 0;
};

} // namespace mlir::pane::hlo

#endif // PANE_LIB_IMPORT_HLO_CURSOR_H
