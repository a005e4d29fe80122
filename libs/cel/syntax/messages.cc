#include "libs/cel/syntax/messages.h"

#include <algorithm>
#include <string>

#include <absl/strings/str_cat.h>

namespace pinnace::cel {
namespace {

struct MessageSyntax {
  absl::string_view function;  // The message's name after an @.
  std::vector<absl::string_view> fields;
  Value zero;  // The value of a field that is left out.
};

}  // namespace

Expr MessageLiteral(const Expr& type_name, FieldInitializers fields, Problem& problem) {
  const MessageSyntax messages[] = {
      {"@BoolValue", {"value"}, Value::Bool(false)},
      {"@BytesValue", {"value"}, Value::Bytes("")},
      {"@DoubleValue", {"value"}, Value::Double(0)},
      {"@Duration", {"seconds", "nanos"}, Value::Int(0)},
      {"@FloatValue", {"value"}, Value::Double(0)},
      {"@Int32Value", {"value"}, Value::Int(0)},
      {"@Int64Value", {"value"}, Value::Int(0)},
      {"@StringValue", {"value"}, Value::String("")},
      {"@Timestamp", {"seconds", "nanos"}, Value::Int(0)},
      {"@UInt32Value", {"value"}, Value::Uint(0)},
      {"@UInt64Value", {"value"}, Value::Uint(0)},
  };
  const std::string name = QualifiedName(type_name);
  Expr call = {.form = Expr::Form::kCall, .offset = type_name.offset};
  for (const MessageSyntax& message : messages) {
    if (name != absl::StrCat("google.protobuf.", message.function.substr(1))) continue;
    call.name = message.function;
    call.children.resize(message.fields.size(), {.offset = call.offset, .constant = message.zero});
    for (auto& [field, value] : fields) {
      const auto known = std::ranges::find(message.fields, field);
      if (known == message.fields.end()) {
        problem.Report(value.offset, absl::StrCat("undefined field '", field, "'"));
        break;
      }
      call.chain = std::max(call.chain, value.chain);
      call.children[known - message.fields.begin()] = std::move(value);
    }
    return call;
  }
  problem.Report(call.offset, absl::StrCat("undeclared reference to the message '", name, "'"));
  return call;
}

}  // namespace pinnace::cel
