#include "libs/cel/syntax/lexer.h"

#include <charconv>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/cel/utf8.h"

namespace pinnace::cel {
namespace {

bool IsWordCharacter(unsigned char c) { return absl::ascii_isalnum(c) || c == '_'; }
bool IsQuote(char c) { return c == '"' || c == '\''; }

}  // namespace

Token Lexer::Next() {
  SkipSpaceAndComments();
  Token token = {.offset = position_};
  if (problem_.found() || position_ == source_.size()) return token;
  const Token::Class type = ScanToken(token.contents);
  if (problem_.found()) return token;
  token.type = type;
  token.text = source_.substr(token.offset, position_ - token.offset);
  return token;
}

char Lexer::Peek(size_t ahead) const {
  return position_ + ahead < source_.size() ? source_[position_ + ahead] : '\0';
}

bool Lexer::Consume(absl::string_view text) {
  if (!absl::StartsWith(source_.substr(position_), text)) return false;
  position_ += text.size();
  return true;
}

void Lexer::SkipWhile(bool (*belongs)(unsigned char)) {
  while (position_ < source_.size() && belongs(source_[position_])) ++position_;
}

void Lexer::SkipSpaceAndComments() {
  while (true) {
    SkipWhile([](unsigned char c) { return absl::ascii_isspace(c) && c != '\v'; });
    if (!Consume("//")) return;
    SkipWhile([](unsigned char c) { return c != '\n'; });
  }
}

Token::Class Lexer::ScanToken(std::string& contents) {
  const bool bytes = absl::ascii_tolower(Peek()) == 'b';
  const bool raw = absl::ascii_tolower(Peek(bytes ? 1 : 0)) == 'r';
  const size_t prefix = (bytes ? 1 : 0) + (raw ? 1 : 0);
  if (IsQuote(Peek(prefix))) {
    position_ += prefix;
    ScanQuoted(raw, bytes, contents);
    return bytes ? Token::Class::kBytes : Token::Class::kString;
  }
  if (absl::ascii_isdigit(Peek(Peek() == '.' ? 1 : 0))) return ScanNumber();
  if (IsWordCharacter(Peek())) {
    SkipWhile(IsWordCharacter);
    return Token::Class::kWord;
  }
  for (const absl::string_view pair : {"==", "!=", "<=", ">=", "&&", "||"}) {
    if (Consume(pair)) return Token::Class::kSymbol;
  }
  if (absl::StrContains("<>[]{}().,-!?:+*/%", Peek())) {
    ++position_;
  } else {
    const absl::string_view character = FirstCodePoint(source_.substr(position_));
    problem_.Report(position_, absl::StrCat("Syntax error: unexpected '", character, "'",
                                            character == "=" ? "; compare with '=='" : ""));
  }
  return Token::Class::kSymbol;
}

Token::Class Lexer::ScanNumber() {
  if (absl::ascii_isxdigit(Peek(2)) && Consume("0x")) {
    SkipWhile(absl::ascii_isxdigit);
  } else {
    SkipWhile(absl::ascii_isdigit);
    const bool has_fraction = absl::ascii_isdigit(Peek(1)) && Consume(".");
    SkipWhile(absl::ascii_isdigit);
    const size_t to_digits = Peek(1) == '+' || Peek(1) == '-' ? 2 : 1;
    const bool has_exponent =
        absl::ascii_tolower(Peek()) == 'e' && absl::ascii_isdigit(Peek(to_digits));
    if (has_exponent) position_ += to_digits;
    SkipWhile(absl::ascii_isdigit);
    if (has_fraction || has_exponent) return Token::Class::kDouble;
  }
  return Consume("u") || Consume("U") ? Token::Class::kUint : Token::Class::kInt;
}

void Lexer::ScanQuoted(bool raw, bool bytes, std::string& contents) {
  const size_t start = position_;
  const bool triple = Peek(1) == Peek() && Peek(2) == Peek();
  const absl::string_view quotes = source_.substr(start, triple ? 3 : 1);
  position_ += quotes.size();
  while (!problem_.found() && !Consume(quotes)) {
    const bool at_line_break = Peek() == '\n' || Peek() == '\r';
    if (position_ == source_.size() || (at_line_break && !triple)) {
      problem_.Report(start, "Syntax error: this string has no closing quote");
    } else if (!raw && Consume("\\")) {
      ScanEscape(bytes, contents);
    } else if (Consume("\r\n") || Consume("\r")) {
      contents += '\n';
    } else {
      contents += Peek();
      ++position_;
    }
  }
}

void Lexer::ScanEscape(bool bytes, std::string& contents) {
  constexpr absl::string_view kLetters = "abfnrtv\\\"'`?";
  constexpr absl::string_view kMeanings = "\a\b\f\n\r\t\v\\\"'`?";
  const size_t backslash = position_ - 1;
  const char letter = Peek();
  if (absl::StrContains(kLetters, letter)) {
    contents += kMeanings[kLetters.find(letter)];
    ++position_;
    return;
  }

  const bool octal = letter >= '0' && letter <= '3';
  size_t length = octal ? 3 : 0;
  if (letter == 'x' || letter == 'X') length = 2;
  if (letter == 'u' && !bytes) length = 4;
  if (letter == 'U' && !bytes) length = 8;
  if (length > 0 && !octal) ++position_;
  const absl::string_view digits = source_.substr(position_, length);
  uint32_t code = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), code, octal ? 8 : 16).ptr;
  const bool is_code_point = code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  if (length == 0 || static_cast<size_t>(end - digits.begin()) != length || !is_code_point) {
    problem_.Report(backslash,
                    "Syntax error: invalid escape; for a backslash, write \\\\ or use r'...'");
    return;
  }
  position_ += length;
  if (bytes) {
    contents += static_cast<char>(code);
  } else {
    AppendCodePoint(code, contents);
  }
}

}  // namespace pinnace::cel
