#include "libs/cel/functions/function.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "libs/base/log.h"
#include "libs/cel/functions/libraries.h"

namespace pinnace::cel {
namespace {

constexpr Type kFirstVariable = {.kind = Kind::kVariable, .name = "A", .variable = 0};
constexpr Type kSecondVariable = {.kind = Kind::kVariable, .name = "B", .variable = 1};

constexpr std::pair<absl::string_view, const Type*> kSignatureTypes[] = {
    {"A", &kFirstVariable},
    {"B", &kSecondVariable},
    {"bool", &kBoolType},
    {"bytes", &kBytesType},
    {"CIDR", &kCidrType},
    {"double", &kDoubleType},
    {"duration", &kDurationType},
    {"dyn", &kDynType},
    {"Format", &kFormatType},
    {"int", &kIntType},
    {"IP", &kIpType},
    {"list", &kAnyListType},
    {"map", &kAnyMapType},
    {"optional", &kAnyOptionalType},
    {"Quantity", &kQuantityType},
    {"Semver", &kSemverType},
    {"string", &kStringType},
    {"timestamp", &kTimestampType},
    {"type", &kAnyTypeType},
    {"uint", &kUintType},
    {"URL", &kUrlType},
};

bool IsAnyType(const Type& type) { return type.kind == Kind::kDyn || type.kind == Kind::kVariable; }

bool HasType(Value value, const Type& type, Context& context) {
  if (value.kind() != type.kind) return IsAnyType(type);
  if (value.is(Kind::kOpaque)) return &value.opaque().type() == &type;
  if (!value.is(Kind::kList) || IsAnyType(*type.parameters[0]) || value.list().size() == 0) {
    return true;
  }
  return HasType(value.list().At(0, context), *type.parameters[0], context);
}

const FunctionTable* BuildTable() {
  auto* table = new FunctionTable();
  for (const auto add :
       {AddOperators, AddArithmetic, AddConversions, AddTimeFunctions, AddStringFunctions,
        AddFormatFunctions, AddRegexFunctions, AddOptionalFunctions, AddSetFunctions,
        AddWellKnownTypes, AddListFunctions, AddUrlFunctions, AddQuantityFunctions, AddIpFunctions,
        AddNamedFormats, AddSemverFunctions}) {
    add(*table);
  }
  return table;
}

}  // namespace

bool Overload::Accepts(absl::Span<const Value> arguments, Context& context) const {
  if (arguments.size() != parameters.size()) return false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!HasType(arguments[i], *parameters[i], context)) return false;
  }
  return true;
}

void FunctionTable::Add(absl::string_view signature, Implementation implementation,
                        const CostRule& cost) {
  Overload overload = {.implementation = implementation, .cost = &cost};
  overload.has_target = signature.find('.') != absl::string_view::npos;
  if (overload.has_target) {
    overload.parameters.push_back(TakeType(signature));
    absl::ConsumePrefix(&signature, ".");
  }
  const size_t parenthesis = signature.find('(');
  const std::string name = absl::StrReplaceAll(signature.substr(0, parenthesis), {{"::", "."}});
  signature.remove_prefix(parenthesis + 1);
  while (!absl::ConsumePrefix(&signature, ") -> ")) {
    absl::ConsumePrefix(&signature, ", ");
    overload.parameters.push_back(TakeType(signature));
  }
  overload.result = TakeType(signature);

  Function& function = functions_[name];
  function.name = name;
  overload.function = &function;
  function.overloads.push_back(std::move(overload));
}

const Function* FunctionTable::Find(absl::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : &found->second;
}

const Type* FunctionTable::TakeType(absl::string_view& text) {
  const absl::string_view word = text.substr(0, text.find_first_of("(),."));
  text.remove_prefix(word.size());
  for (const auto& [name, named] : kSignatureTypes) {
    if (name != word) continue;
    if (!absl::ConsumePrefix(&text, "(")) return named;
    Type type = *named;
    type.parameters[0] = TakeType(text);
    if (absl::ConsumePrefix(&text, ", ")) type.parameters[1] = TakeType(text);
    absl::ConsumePrefix(&text, ")");
    return &types_.emplace_back(type);
  }
  Die(absl::StrCat("a signature of a CEL function has the unknown type ", word));
}

const Function* FindFunction(absl::string_view name) {
  static const FunctionTable* const table = BuildTable();
  return table->Find(name);
}

}  // namespace pinnace::cel
