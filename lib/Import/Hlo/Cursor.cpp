// A position in HLO text, and the tokens that can be read there.

#include "Cursor.h"
#include "Import/Text.h"
#include "Support/Limits.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::hlo;

Location Source::locate(StringRef part) const {
  return locateInText(manager, context, part.begin());
}

void Source::fail(StringRef part, const Twine &message) {
  if (!std::exchange(failed, true))
    emitError(locate(part)) << message;
}

StringRef hlo::skipSpace(StringRef text) {
  while (true) {
    text = text.ltrim();
    StringRef end = text.starts_with("//")   ? "\n"
                    : text.starts_with("/*") ? "*/"
                                             : "";
    if (end.empty())
      return text;
    text = text.substr(text.find(end, 2)).substr(end.size());
  }
}

StringRef Cursor::rest() {
  return text = source.failed ? text.take_back(0) : skipSpace(text);
}

bool Cursor::accept(StringRef token) {
  return startsWith(token) && text.consume_front(token);
}

void Cursor::failExpecting(const Twine &what) {
  StringRef found = rest().take_until(llvm::isSpace).take_front(24);
  if (found.empty())
    source.fail(text, "expected " + what + ", but the text ends");
  else
    source.fail(text, "expected " + what + ", but found '" + found + "'");
}

void Cursor::expect(StringRef token) {
  if (!accept(token))
    failExpecting("'" + token + "'");
}

void Cursor::expectEnd() {
  if (!atEnd())
    failExpecting("the end of the value");
}

StringRef Cursor::peekName() {
  return rest().substr(startsWith("%")).take_while([](char c) {
    return llvm::isAlnum(c) || c == '_' || c == '.' || c == '-';
  });
}

bool Cursor::acceptWord(StringRef word) {
  return peekName() == word && accept(word);
}

StringRef Cursor::name() {
  StringRef word = peekName();
  if (word.empty())
    failExpecting("a name");
  text = text.substr(word.end() - text.begin());
  return word;
}

int64_t Cursor::integer() {
  int64_t number = 0;
  StringRef digits = rest();
  if (digits.consumeInteger(10, number))
    failExpecting("a 64-bit integer");
  else
    text = digits;
  return number;
}

StringRef Cursor::value() {
  StringRef start = rest();
  for (size_t open = 0; !text.empty();) {
    char c = text.front();
    bool closes = c == ')' || c == ']' || c == '}';
    if (!open && (closes || c == ',' || llvm::isSpace(c)))
      break;
    open += (c == '(' || c == '[' || c == '{') - closes;
    text = text.drop_front(c == '"' ? getQuotedLength(text) : 1);
    if (open && text.starts_with("/"))
      text = skipSpace(text);
    if (open && text.empty())
      source.fail(start, "the text ends before this value does");
  }
  StringRef taken = start.drop_back(text.size());
  if (taken.empty())
    failExpecting("a value");
  return taken;
}

void Cursor::list(StringRef open, StringRef close,
                  function_ref<void()> element) {
  if (++depth > maxNesting)
    source.fail(rest(),
                "brackets nest deeper than the limit of " + Twine(maxNesting));
  expect(open);
  if (!source.failed && !startsWith(close)) {
    do
      element();
    while (accept(",") && !startsWith(close));
  }
  expect(close);
  --depth;
}

SmallVector<int64_t> Cursor::integers() {
  SmallVector<int64_t> numbers;
  list("{", "}", [&] { numbers.push_back(integer()); });
  return numbers;
}
