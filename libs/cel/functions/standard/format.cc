#include "libs/cel/functions/standard/format.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/cel/collections.h"
#include "libs/cel/functions/libraries.h"
#include "libs/cel/functions/standard/conversions.h"
#include "libs/cel/utf8.h"
#include "libs/text/unicode.h"

namespace pinnace::cel {
namespace {

// Returns the escape for a character beyond ASCII that prints as nothing or as a space, or else the
// character itself.
std::string EscapeIfUnprintable(absl::string_view character) {
  static const LazyRE2 kPrintable = {R"([\pL\pM\pN\pP\pS])"};
  if (RE2::FullMatch({character.data(), character.size()}, *kPrintable)) {
    return std::string(character);
  }
  uint32_t code_point = static_cast<uint8_t>(character.front()) & (0xFFU >> (character.size() + 1));
  for (const char byte : character.substr(1)) {
    code_point = code_point << 6 | (static_cast<uint8_t>(byte) & 0x3FU);
  }
  return code_point > 0xFFFF ? absl::StrFormat("\\U%08x", code_point)
                             : absl::StrFormat("\\u%04x", code_point);
}

// Returns `text` as a CEL string. Unprintable characters that have no letter of their own are
// written in hexadecimal only if `all_controls` is true.
std::string Quote(absl::string_view text, bool all_controls) {
  constexpr absl::string_view kEscaped = "\a\b\f\n\r\t\v\\\"";
  constexpr absl::string_view kLetters = "abfnrtv\\\"";
  std::string quoted = "\"";
  while (!text.empty()) {
    const absl::string_view character = FirstCodePoint(text);
    text.remove_prefix(character.size());
    const char c = character.front();
    if (character.size() > 1) {
      absl::StrAppend(&quoted,
                      all_controls ? EscapeIfUnprintable(character) : std::string(character));
    } else if (absl::StrContains(kEscaped, c)) {
      quoted += {'\\', kLetters[kEscaped.find(c)]};
    } else if (all_controls && absl::ascii_iscntrl(c)) {
      absl::StrAppendFormat(&quoted, "\\x%02x", c);
    } else {
      quoted += c;
    }
  }
  return quoted + "\"";
}

std::string IntegerInBase(Value number, int base) {
  char digits[80];
  if (number.is(Kind::kUint)) {
    return {digits, std::to_chars(digits, std::end(digits), number.uint64(), base).ptr};
  }
  return {digits, std::to_chars(digits, std::end(digits), number.int64(), base).ptr};
}

// Kubernetes writes %f and %e for readers in the United States: 1,234.50 and 1.234500×10⁰³.
std::string WithThousands(double number, int precision) {
  std::string text = absl::StrFormat("%.*f", precision, std::abs(number));
  for (size_t group_end = std::min(text.find('.'), text.size()); group_end > 3; group_end -= 3) {
    text.insert(group_end - 3, ",");
  }
  return number < 0 ? "-" + text : text;
}

// The precision of %e acts as a width.
std::string WithPowerOfTen(double number, int width) {
  static constexpr absl::string_view kSuperscripts[] = {"⁰", "¹", "²", "³", "⁴",
                                                        "⁵", "⁶", "⁷", "⁸", "⁹"};
  const std::string plain = absl::StrFormat("%.6e", number);
  const size_t letter = plain.find('e');
  std::string text = absl::StrCat(plain.substr(0, letter), "×10");
  if (plain[letter + 1] == '-') text += "⁻";
  for (const char digit : plain.substr(letter + 2)) {
    absl::StrAppend(&text, kSuperscripts[digit - '0']);
  }
  return std::string(std::max(width - static_cast<int>(CountCodePoints(text)), 0), ' ') + text;
}

// Writes the arguments of one call of format(). After an error it writes nothing more.
class Formatter {
 public:
  explicit Formatter(Context& context) : context_(context) {}

  bool failed() const { return error_.has_value(); }
  Value Finish() const { return error_ ? *error_ : context_.NewString(text_); }

  void Write(absl::string_view text) {
    context_.Work(1);
    if (!context_.HasRoomFor(text_.size() + text.size())) Fail(Context::Stopped());
    if (!failed()) absl::StrAppend(&text_, text);
  }

  void WriteClause(const FormatPiece& clause, Value value) {
    if (!Accepts(clause.verb, value)) return;
    if (clause.verb == 's') {
      WriteString(value);
    } else if (clause.verb == 'f' || clause.verb == 'e') {
      WriteDouble(clause, value);
    } else if (clause.verb == 'x' || clause.verb == 'X') {
      const bool is_text = value.is(Kind::kString) || value.is(Kind::kBytes);
      const std::string hex =
          is_text ? absl::BytesToHexString(value.text()) : IntegerInBase(value, 16);
      Write(clause.verb == 'X' ? absl::AsciiStrToUpper(hex) : hex);
    } else if (clause.verb == 'd') {
      Write(ScalarToString(value));
    } else {
      Write(IntegerInBase(value, clause.verb == 'b' ? 2 : 8));
    }
  }

 private:
  void Fail(Value error) {
    if (!failed()) error_ = error;
  }

  bool Accepts(char verb, Value value) {
    if (value.is_error()) {
      Fail(value);
    } else if (!VerbAccepts(verb, value.kind())) {
      Fail(context_.NewError(DescribeWrongArgument(verb, RuntimeType(value).name)));
    }
    return !failed();
  }

  void WriteDouble(const FormatPiece& clause, Value value) {
    if (value.is(Kind::kString) && !IsOneOf(value.text(), {"NaN", "Infinity", "-Infinity"})) {
      Fail(context_.NewError(DescribeWrongArgument(clause.verb, "string")));
      return;
    }
    const double number = value.is(Kind::kString)
                              ? std::strtod(std::string(value.text()).c_str(), nullptr)
                              : value.real();
    if (std::isnan(number)) {
      Write("NaN");
    } else if (std::isinf(number)) {
      Write(number < 0 ? "-∞" : "∞");
    } else if (clause.verb == 'f') {
      Write(WithThousands(number, clause.precision));
    } else {
      Write(WithPowerOfTen(number, clause.precision));
    }
  }

  void WriteString(Value value) {
    switch (value.kind()) {
      case Kind::kNull:
        Write("null");
        break;
      case Kind::kBytes:
        if (ValidUtf8Prefix(value.text()) != value.text().size()) {
          Fail(Value::Error("invalid UTF-8 in bytes, cannot convert to string"));
        }
        [[fallthrough]];
      case Kind::kString:
        Write(value.text());
        break;
      case Kind::kType:
        Write(value.type().name);
        break;
      case Kind::kList:
        WriteList(value.list());
        break;
      case Kind::kMap:
        WriteMap(value.map());
        break;
      default:
        Write(ScalarToString(value));
    }
  }

  // Writes an item of a list or a map, much as a literal would spell it.
  void WriteItem(Value item) {
    const Context::Nesting nesting(context_);
    if (nesting.too_deep()) Fail(Context::Nesting::Error());
    if (!Accepts('s', item)) return;
    if (item.is(Kind::kString) || item.is(Kind::kBytes)) {
      Write(item.is(Kind::kBytes) ? "b" : "");
      Write(Quote(ReplaceInvalidUtf8(item.text()), /*all_controls=*/true));
    } else if (item.is(Kind::kDuration) || item.is(Kind::kTimestamp)) {
      Write(absl::StrCat(TypeName(RuntimeType(item)), "(\"", ScalarToString(item), "\")"));
    } else if (item.is(Kind::kDouble) && std::isfinite(item.real())) {
      Write(absl::StrFormat("%.6f", item.real()));
    } else if (item.is(Kind::kDouble)) {
      Write(absl::StrCat("\"", ScalarToString(item), "\""));
    } else {
      WriteString(item);
    }
  }

  void WriteList(const List& list) {
    Write("[");
    for (size_t i = 0; i < list.size() && !failed(); ++i) {
      if (i > 0) Write(", ");
      WriteItem(list.At(i, context_));
    }
    Write("]");
  }

  // The entries are sorted by the text of their keys.
  void WriteMap(const Map& map) {
    std::vector<std::pair<std::string, Value>> keys;
    for (size_t i = 0; i < map.size() && !failed(); ++i) {
      const Value key = map.KeyAt(i, context_);
      if (!key.is(Kind::kString) && !Accepts('b', key)) return;
      const size_t start = text_.size();
      WriteItem(key);
      keys.emplace_back(text_.substr(start), key);
      text_.resize(start);
    }
    std::ranges::sort(keys, {}, &std::pair<std::string, Value>::first);
    Write("{");
    for (size_t i = 0; i < keys.size() && !failed(); ++i) {
      Write(absl::StrCat(i == 0 ? "" : ", ", keys[i].first, ":"));
      WriteItem(Lookup(map, keys[i].second, context_).value_or(Value::Error("no such key")));
    }
    Write("}");
  }

  Context& context_;
  std::string text_;
  std::optional<Value> error_;
};

Value Format(const Call& call) {
  const absl::StatusOr<std::vector<FormatPiece>> pieces = ParseFormat(call[0].text());
  if (!pieces.ok()) return call.context.NewError(pieces.status().message());
  const List& arguments = call[1].list();
  Formatter formatter(call.context);
  size_t used = 0;
  for (const FormatPiece& piece : *pieces) {
    if (!piece.is_clause()) {
      formatter.Write(piece.text);
      continue;
    }
    if (used == arguments.size()) return Value::Error("the format has too few arguments");
    formatter.WriteClause(piece, arguments.At(used, call.context));
    ++used;
  }
  return formatter.Finish();
}

constexpr CostRule kQuoteCost = {
    [](Operands operands) {
      const Size size = operands[0].size;  // As in Kubernetes, an endless size wraps around.
      return CallEstimate{Traversal(size.max), Size{size.min + 2, size.max * 2 + 2}};
    },
    [](const Call& call) { return Traversal(ActualSize(call[0])); },
};

}  // namespace

absl::StatusOr<std::vector<FormatPiece>> ParseFormat(absl::string_view format) {
  constexpr int kMaxPrecision = 1000;
  std::vector<FormatPiece> pieces;
  while (!format.empty()) {
    FormatPiece& piece = pieces.emplace_back();
    if (absl::ConsumePrefix(&format, "%%")) {
      piece.text = "%";
      continue;
    }
    if (!absl::ConsumePrefix(&format, "%")) {
      piece.text = format.substr(0, format.find('%'));
      format.remove_prefix(piece.text.size());
      continue;
    }
    if (absl::ConsumePrefix(&format, ".")) {
      const absl::string_view digits = format.substr(0, format.find_first_not_of("0123456789"));
      format.remove_prefix(digits.size());
      if (!absl::SimpleAtoi(digits, &piece.precision) || piece.precision > kMaxPrecision) {
        return absl::InvalidArgumentError(
            absl::StrCat("a format's precision must be a number up to ", kMaxPrecision));
      }
    }
    if (format.empty() || !absl::StrContains("sdfeboxX", format.front())) {
      return absl::InvalidArgumentError(
          "a format's clause must be one of %s, %d, %f, %e, %b, %o, %x, %X and %%");
    }
    piece.verb = format.front();
    format.remove_prefix(1);
  }
  return pieces;
}

bool VerbAccepts(char verb, Kind kind) {
  const bool is_integer = kind == Kind::kInt || kind == Kind::kUint;
  switch (verb) {
    case 's':
      return kind != Kind::kOptional && kind != Kind::kOpaque && kind != Kind::kObject;
    case 'f':
    case 'e':
      return kind == Kind::kDouble || kind == Kind::kString;  // The string may be "NaN".
    case 'b':
      return is_integer || kind == Kind::kBool;
    case 'x':
    case 'X':
      return is_integer || kind == Kind::kString || kind == Kind::kBytes;
    default:
      return is_integer;
  }
}

std::string DescribeWrongArgument(char verb, absl::string_view type_name) {
  return absl::StrFormat("the clause %%%c cannot format a value of type %s", verb, type_name);
}

void AddFormatFunctions(FunctionTable& table) {
  table.Add("string.format(list(dyn)) -> string", Format, kParseStringCost);
  table.Add(
      "strings::quote(string) -> string",
      [](const Call& call) {
        return call.context.NewString(Quote(call[0].text(), /*all_controls=*/false));
      },
      kQuoteCost);
}

}  // namespace pinnace::cel
