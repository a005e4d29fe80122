#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <absl/strings/string_view.h>

#include "libs/cel/syntax/problem.h"

namespace pinnace::cel {

struct Token {
  enum class Class : uint8_t { kEnd, kSymbol, kWord, kInt, kUint, kDouble, kString, kBytes };

  Class type = Class::kEnd;
  size_t offset = 0;
  absl::string_view text;  // The token as it is written.
  std::string contents;    // What a string or bytes stand for, with escapes decoded.
};

// Splits an expression into tokens, skipping white space and comments.
//
//   Lexer lexer("a <= 1u", problem);  // Next() yields the word a, the symbol <=, the uint 1u,
//   kEnd.
//
// Once `problem` has a mistake, whoever found it, every token is kEnd.
class Lexer {
 public:
  Lexer(absl::string_view source, Problem& problem) : source_(source), problem_(problem) {}

  Token Next();

 private:
  char Peek(size_t ahead = 0) const;
  bool Consume(absl::string_view text);
  void SkipWhile(bool (*belongs)(unsigned char));
  void SkipSpaceAndComments();

  Token::Class ScanToken(std::string& contents);
  Token::Class ScanNumber();
  void ScanQuoted(bool raw, bool bytes, std::string& contents);
  void ScanEscape(bool bytes, std::string& contents);

  const absl::string_view source_;
  Problem& problem_;
  size_t position_ = 0;
};

}  // namespace pinnace::cel
