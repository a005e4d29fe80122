#include "libs/cel/syntax/parser.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/cel/escaping.h"
#include "libs/cel/syntax/lexer.h"
#include "libs/cel/syntax/macros.h"
#include "libs/cel/syntax/messages.h"
#include "libs/cel/utf8.h"
#include "libs/text/unicode.h"

namespace pinnace::cel {
namespace {

struct BinaryOperator {
  absl::string_view symbol;
  absl::string_view function;
  int precedence;  // A higher one binds more tightly.
};

constexpr BinaryOperator kBinaryOperators[] = {
    {"==", "_==_", 1}, {"!=", "_!=_", 1}, {"<", "_<_", 1},  {"<=", "_<=_", 1},
    {">", "_>_", 1},   {">=", "_>=_", 1}, {"in", "@in", 1}, {"+", "_+_", 2},
    {"-", "_-_", 2},   {"*", "_*_", 3},   {"/", "_/_", 3},  {"%", "_%_", 3},
};

// Parses by recursive descent. After a mistake the lexer yields only kEnd, so every loop ends.
class Parser {
 public:
  Parser(absl::string_view source, Context& memory, Problem& problem)
      : lexer_(source, problem), memory_(memory), problem_(problem), token_(lexer_.Next()) {}

  Expr ParseAll() {
    Expr root = ParseExpression();
    if (token_.type != Token::Class::kEnd) Unexpected("an operator");
    return root;
  }

 private:
  using Form = Expr::Form;

  void Advance() { token_ = lexer_.Next(); }
  bool At(absl::string_view text) const { return token_.text == text; }
  bool AtSignedNumber() const {
    return token_.type == Token::Class::kInt || token_.type == Token::Class::kDouble;
  }
  bool Accept(absl::string_view text) {
    if (!At(text)) return false;
    Advance();
    return true;
  }
  void Expect(absl::string_view text) {
    if (!Accept(text)) Unexpected(absl::StrCat("'", text, "'"));
  }
  void Fail(size_t offset, absl::string_view message) {
    problem_.Report(offset, message);
    Advance();
  }
  void Unexpected(absl::string_view expected) {
    const bool ended = token_.type == Token::Class::kEnd;
    const std::string found = ended ? "the end" : absl::StrCat("'", token_.text, "'");
    Fail(token_.offset, absl::StrCat("Syntax error: expected ", expected, ", but found ", found));
  }
  void FailTooDeep() {
    Fail(token_.offset, absl::StrCat("expression recursion limit exceeded: ", kMaxExpressionDepth));
  }

  static void Adopt(Expr& parent, Expr child) {
    parent.chain = std::max(parent.chain, child.chain);
    parent.children.push_back(std::move(child));
  }
  // Counts a finished operator or selection towards the limit on chains of them.
  void Lengthen(Expr& link) {
    ++link.chain;
    if (link.chain > kMaxExpressionDepth) FailTooDeep();
  }

  Expr ParseExpression() {
    ++depth_;
    if (depth_ > kMaxExpressionDepth) FailTooDeep();
    Expr result = ParseLogical(Form::kOr);
    if (At("?")) {
      Expr conditional = {.form = Form::kConditional, .offset = token_.offset, .name = "_?_:_"};
      Advance();
      Adopt(conditional, std::move(result));
      Adopt(conditional, ParseLogical(Form::kOr));
      Expect(":");
      if (!problem_.found()) Adopt(conditional, ParseExpression());
      Lengthen(conditional);
      result = std::move(conditional);
    }
    --depth_;
    return result;
  }

  Expr ParseLogical(Form form) {
    const absl::string_view symbol = form == Form::kOr ? "||" : "&&";
    const auto parse_term = [&] {
      return form == Form::kOr ? ParseLogical(Form::kAnd) : ParseBinary(1);
    };
    Expr first = parse_term();
    if (!At(symbol)) return first;
    Expr logical = {.form = form, .offset = token_.offset};
    Adopt(logical, std::move(first));
    while (Accept(symbol)) Adopt(logical, parse_term());
    return logical;
  }

  Expr ParseBinary(int min_precedence) {
    Expr left = ParseUnary();
    while (true) {
      const auto* binary =
          std::ranges::find(kBinaryOperators, token_.text, &BinaryOperator::symbol);
      if (binary == std::end(kBinaryOperators) || binary->precedence < min_precedence) return left;
      Expr call = {.form = Form::kCall, .offset = token_.offset, .name = binary->function};
      Advance();
      Adopt(call, std::move(left));
      Adopt(call, ParseBinary(binary->precedence + 1));
      Lengthen(call);
      left = std::move(call);
    }
  }

  // A run of `!` or of `-` cancels in pairs, and a single `-` is part of the number after it.
  Expr ParseUnary() {
    const size_t offset = token_.offset;
    const absl::string_view symbol = At("!") ? "!" : "-";
    size_t count = 0;
    while (Accept(symbol)) ++count;
    if (count == 1 && symbol == "-" && AtSignedNumber()) return ParseMembers(ParseNumber(true));
    Expr operand = ParseMembers(ParsePrimary());
    if (count % 2 == 0) return operand;
    Expr call = {.form = Form::kCall, .offset = offset, .name = symbol == "!" ? "!_" : "-_"};
    Adopt(call, std::move(operand));
    return call;
  }

  // Parses the selections, calls and indexes that follow `operand`.
  Expr ParseMembers(Expr operand) {
    while (At(".") || At("[")) {
      Expr member = {.form = At(".") ? Form::kSelect : Form::kIndex, .offset = token_.offset};
      Advance();
      member.is_optional = Accept("?");
      Adopt(member, std::move(operand));
      if (member.is(Form::kIndex)) {
        member.name = member.is_optional ? "_[?_]" : "_[_]";
        Adopt(member, ParseExpression());
        Expect("]");
      } else {
        member.name = ParseName();
        member.has_target = At("(") && !member.is_optional;
        if (member.has_target) ParseArguments(member);
      }
      Lengthen(member);
      operand = std::move(member);
      if (At("{") && operand.is(Form::kSelect)) operand = ParseMessage(operand);
    }
    return operand;
  }

  Expr ParseMessage(const Expr& type_name) {
    Expect("{");
    FieldInitializers fields;
    while (!At("}")) {
      const absl::string_view field = ParseName();
      Expect(":");
      fields.emplace_back(field, ParseExpression());
      if (!Accept(",")) break;
    }
    Expect("}");
    return MessageLiteral(type_name, std::move(fields), problem_);
  }

  absl::string_view ParseName() {
    const absl::string_view name = token_.text;
    const bool is_keyword = At("in") || At("true") || At("false") || At("null");
    if (token_.type != Token::Class::kWord || is_keyword) Unexpected("a name");
    Advance();
    return name;
  }

  void ParseArguments(Expr& call) {
    call.form = Form::kCall;
    Expect("(");
    if (!At(")")) Adopt(call, ParseExpression());
    while (Accept(",")) Adopt(call, ParseExpression());
    Expect(")");
    if (!problem_.found()) RecognizeMacro(call, problem_);
  }

  Expr ParsePrimary() {
    if (Accept("(")) {
      Expr nested = ParseExpression();
      Expect(")");
      return nested;
    }
    if (At("[")) return ParseCollection(Form::kList, "]");
    if (At("{")) return ParseCollection(Form::kMap, "}");
    const bool negative = Accept("-");
    if (AtSignedNumber() || (token_.type == Token::Class::kUint && !negative)) {
      return ParseNumber(negative);
    }
    Expr literal = {.offset = token_.offset};
    if (negative) {
      Unexpected("a number");
    } else if (token_.type == Token::Class::kString) {
      literal.constant = memory_.NewString(token_.contents);
    } else if (token_.type == Token::Class::kBytes) {
      literal.constant = Value::Bytes(memory_.Copy(token_.contents));
    } else if (At("true") || At("false")) {
      literal.constant = Value::Bool(At("true"));
    } else if (token_.type != Token::Class::kWord && !At(".")) {
      Unexpected("a value");
    } else if (!At("null")) {
      return ParseVariableOrCall();
    }
    Advance();
    return literal;
  }

  Expr ParseVariableOrCall() {
    Accept(".");  // A leading dot asks for the outermost namespace, which is the only one.
    Expr result = {.form = Form::kVariable, .offset = token_.offset, .name = ParseName()};
    if (IsReservedWord(result.name)) {
      Fail(result.offset, absl::StrCat("reserved identifier: ", result.name));
    }
    if (At("(")) ParseArguments(result);
    return result;
  }

  Expr ParseCollection(Form form, absl::string_view closing) {
    Expr collection = {.form = form, .offset = token_.offset};
    Advance();
    const bool is_lone_comma = Accept(",");
    while (!is_lone_comma && !At(closing)) {
      const bool is_optional_entry = Accept("?");
      Adopt(collection, ParseExpression());
      if (form == Form::kMap) {
        Expect(":");
        Adopt(collection, ParseExpression());
      }
      collection.children.back().is_optional_entry = is_optional_entry;
      if (!Accept(",")) break;
    }
    Expect(closing);
    return collection;
  }

  Expr ParseNumber(bool negative) {
    Expr literal = {.offset = token_.offset};
    absl::string_view digits = token_.text;
    bool fits = false;
    if (token_.type == Token::Class::kDouble) {
      double magnitude = 0;
      fits = absl::SimpleAtod(digits, &magnitude) && std::isfinite(magnitude);
      literal.constant = Value::Double(negative ? -magnitude : magnitude);
    } else {
      const int base = absl::ConsumePrefix(&digits, "0x") ? 16 : 10;
      uint64_t magnitude = 0;
      fits = std::from_chars(digits.begin(), digits.end(), magnitude, base).ec == std::errc();
      literal.constant = Value::Uint(magnitude);
      if (token_.type == Token::Class::kInt) {
        constexpr uint64_t kMaxInt = std::numeric_limits<int64_t>::max();
        fits = fits && magnitude <= kMaxInt + (negative ? 1 : 0);
        literal.constant = Value::Int(static_cast<int64_t>(negative ? 0 - magnitude : magnitude));
      }
    }
    if (!fits) Fail(literal.offset, "this number is too large for its type");
    Advance();
    return literal;
  }

  Lexer lexer_;
  Context& memory_;
  Problem& problem_;
  Token token_;    // The next token to be parsed.
  int depth_ = 0;  // The number of calls of ParseExpression() that are under way.
};

}  // namespace

Expr Parse(absl::string_view source, Context& memory, Problem& problem) {
  if (CountCodePoints(source) > kMaxCodePoints) {
    problem.Report(0,
                   absl::StrCat("an expression may have at most ", kMaxCodePoints, " characters"));
  } else if (ValidUtf8Prefix(source) != source.size()) {
    problem.Report(ValidUtf8Prefix(source), "the expression is not UTF-8");
  }
  return Parser(source, memory, problem).ParseAll();
}

}  // namespace pinnace::cel
