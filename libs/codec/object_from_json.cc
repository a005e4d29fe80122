#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/time.h>

#include "libs/base/text.h"
#include "libs/codec/field_advice.h"
#include "libs/codec/object_json.h"
#include "libs/object/errors.h"
#include "libs/object/field_errors.h"
#include "libs/object/quantity.h"
#include "libs/object/times.h"
#include "libs/schema/schema.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

using google::protobuf::FieldDescriptor;

constexpr size_t kMaxKeyBytes = 320;
constexpr size_t kMaxProblemsInMessage = 10;

// Where a value goes: a singular field, or the end of a repeated one.
class Slot {
 public:
  Slot(Message& message, const FieldDescriptor* field)
      : message_(&message), field_(field), access_(*message.GetReflection()) {}

  void SetString(std::string value) const {
    field_->is_repeated() ? access_.AddString(message_, field_, std::move(value))
                          : access_.SetString(message_, field_, std::move(value));
  }
  void SetBool(bool value) const {
    field_->is_repeated() ? access_.AddBool(message_, field_, value)
                          : access_.SetBool(message_, field_, value);
  }
  void SetInt32(int32_t value) const {
    field_->is_repeated() ? access_.AddInt32(message_, field_, value)
                          : access_.SetInt32(message_, field_, value);
  }
  void SetInt64(int64_t value) const {
    field_->is_repeated() ? access_.AddInt64(message_, field_, value)
                          : access_.SetInt64(message_, field_, value);
  }
  Message& MutableMessage() const {
    return field_->is_repeated() ? *access_.AddMessage(message_, field_)
                                 : *access_.MutableMessage(message_, field_);
  }
  // For a message that only wraps one string.
  void SetWrapped(std::string value) const {
    Message& wrapper = MutableMessage();
    Slot(wrapper, wrapper.GetDescriptor()->field(0)).SetString(std::move(value));
  }

 private:
  Message* message_;
  const FieldDescriptor* field_;
  const google::protobuf::Reflection& access_;
};

bool IsInt32(const Json& value) {
  return value.is_int64() && std::in_range<int32_t>(value.get_int64());
}

// Abseil is more lenient than Go: it also takes spaces, "infinite-future" and short fields.
std::optional<absl::Time> ParseRfc3339(absl::string_view text) {
  absl::Time time;
  if (text.size() < 20 || text[4] != '-' || text[10] != 'T' || text[16] != ':' ||
      !(text.back() == 'Z' || text[text.size() - 3] == ':') ||
      !absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) {
    return std::nullopt;
  }
  return time;
}

absl::string_view Expectation(const FieldSchema& field, const Json& found) {
  switch (field.type) {
    case ValueType::kString:
      return "a string";
    case ValueType::kBool:
      return "true or false";
    case ValueType::kInt32:
      return found.is_number() ? "a 32-bit integer with no decimal point" : "an integer";
    case ValueType::kInt64:
      return found.is_number() ? "a 64-bit integer with no decimal point" : "an integer";
    case ValueType::kBytes:
      return "a string in base64";
    case ValueType::kQuantity:
      return "a quantity";
    case ValueType::kTime:
      return "a time like 2026-01-31T08:00:00Z";
    case ValueType::kMicroTime:
      return "a time like 2026-01-31T08:00:00.000000Z";
    case ValueType::kIntOrString:
      return "a 32-bit integer or a string";
    case ValueType::kRawJson:
    case ValueType::kMessage:
      break;
  }
  return "a map";
}

// The schema bounds how deep this recurses.
class Reader {
 public:
  std::vector<FieldProblem> Read(const Json& json, Message& message) && {
    const Schema& schema = Schema::Of(message);
    if (json.is_object()) {
      ReadMembers({&schema, &json.get_object(), schema.name()}, nullptr, message);
    } else if (!json.is_null()) {
      Refuse(FieldPath(""), absl::StrCat("a ", schema.name()), json, "");
    }
    return std::move(problems_);
  }

 private:
  // `parent` is null at the root.
  void ReadMembers(const FieldScope& scope, const FieldPath* parent, Message& message) {
    scopes_.push_back(scope);
    for (const auto& member : *scope.members) {
      const absl::string_view key = Truncate(View(member.key()), kMaxKeyBytes);
      const FieldPath path = parent == nullptr ? FieldPath(key) : parent->Child(key);
      if (const FieldSchema* field = scope.schema->Find(key)) {
        if (!member.value().is_null()) ReadField(*field, member.value(), path, message);
      } else if (scope.schema->api_version().empty() || (key != "kind" && key != "apiVersion")) {
        NoteUnknown(path, key);
      } else if (!member.value().is_string() && !member.value().is_null()) {
        Refuse(path, "a string", member.value(), "");
      }
    }
    scopes_.pop_back();
  }

  void ReadField(const FieldSchema& field, const Json& value, const FieldPath& path,
                 Message& message) {
    Message* holder = &message;
    for (const FieldDescriptor* inlined : field.inlined_through) {
      holder = &Slot(*holder, inlined).MutableMessage();
    }
    const Slot slot(*holder, field.descriptor);
    if (field.shape == Shape::kSingle) {
      ReadValue(field, value, path, slot);
    } else if (field.shape == Shape::kList && value.is_array()) {
      int index = 0;
      for (const Json& item : value.get_array()) ReadValue(field, item, path.Index(index++), slot);
    } else if (field.shape == Shape::kMap && value.is_object()) {
      for (const auto& entry : value.get_object()) ReadEntry(field, entry, path, slot);
    } else if (HasRoom()) {
      Refuse(path, field.shape == Shape::kList ? "a list" : "a map", value,
             AdviseOnWrongShape(field, value));
    }
  }

  void ReadEntry(const FieldSchema& field, const boost::json::key_value_pair& source,
                 const FieldPath& map_path, const Slot& map) {
    const absl::string_view key = View(source.key());
    const FieldPath path = map_path.Key(Truncate(key, kMaxKeyBytes));
    if (source.value().is_structured() && field.message == nullptr &&
        field.type != ValueType::kRawJson) {
      Refuse(path, Expectation(field, source.value()), source.value(),
             AdviseOnBlockInMap(scopes_.back(), field, key));
      return;
    }
    Message& entry = map.MutableMessage();
    Slot(entry, entry.GetDescriptor()->map_key()).SetString(std::string(key));
    ReadValue(field, source.value(), path, Slot(entry, entry.GetDescriptor()->map_value()));
  }

  void ReadValue(const FieldSchema& field, const Json& value, const FieldPath& path,
                 const Slot& slot) {
    if (value.is_null()) {
      StoreZero(field, slot);
    } else if (field.type == ValueType::kMessage && value.is_object()) {
      ReadMembers({field.message, &value.get_object(), field.name}, &path, slot.MutableMessage());
    } else if (!Store(field, value, slot) && HasRoom()) {
      Refuse(path, Expectation(field, value), value,
             field.type == ValueType::kQuantity && value.is_string()
                 ? AdviseOnQuantity(View(value.get_string()))
                 : AdviseOnWrongType(field, value));
    }
  }

  static void StoreZero(const FieldSchema& field, const Slot& slot) {
    switch (field.type) {
      case ValueType::kString:
      case ValueType::kBytes:
        return slot.SetString("");
      case ValueType::kBool:
        return slot.SetBool(false);
      case ValueType::kInt32:
        return slot.SetInt32(0);
      case ValueType::kInt64:
        return slot.SetInt64(0);
      case ValueType::kQuantity:
        return slot.SetWrapped("0");
      default:
        slot.MutableMessage();
    }
  }

  // False if the value is not of the field's type.
  static bool Store(const FieldSchema& field, const Json& value, const Slot& slot) {
    switch (field.type) {
      case ValueType::kString:
        if (value.is_string()) slot.SetString(std::string(View(value.get_string())));
        return value.is_string();
      case ValueType::kBool:
        if (value.is_bool()) slot.SetBool(value.get_bool());
        return value.is_bool();
      case ValueType::kInt32:
        if (IsInt32(value)) slot.SetInt32(static_cast<int32_t>(value.get_int64()));
        return IsInt32(value);
      case ValueType::kInt64:
        if (value.is_int64()) slot.SetInt64(value.get_int64());
        return value.is_int64();
      case ValueType::kBytes:
        return value.is_string() && StoreBytes(View(value.get_string()), slot);
      case ValueType::kQuantity:
        if (value.is_number()) return StoreQuantity(WriteJson(value), slot);
        return value.is_string() && StoreQuantity(View(value.get_string()), slot);
      case ValueType::kTime:
      case ValueType::kMicroTime:
        return value.is_string() && StoreTime(field.type, View(value.get_string()), slot);
      case ValueType::kIntOrString:
        return StoreIntOrString(value, slot);
      case ValueType::kRawJson:
        slot.SetWrapped(WriteJson(value));
        return true;
      case ValueType::kMessage:
        break;
    }
    return false;
  }

  // Go skips line breaks, but no other space, and insists on the padding.
  static bool StoreBytes(absl::string_view text, const Slot& slot) {
    std::string base64(text);
    std::erase_if(base64, [](char c) { return c == '\r' || c == '\n'; });
    std::string bytes;
    if (base64.size() % 4 != 0 || base64.find_first_of(" \t\v\f.") != std::string::npos ||
        !absl::Base64Unescape(base64, &bytes)) {
      return false;
    }
    slot.SetString(std::move(bytes));
    return true;
  }

  static bool StoreQuantity(absl::string_view text, const Slot& slot) {
    const absl::StatusOr<Quantity> quantity = Quantity::Parse(absl::StripAsciiWhitespace(text));
    if (quantity.ok()) slot.SetWrapped(quantity->ToString());
    return quantity.ok();
  }

  static bool StoreTime(ValueType type, absl::string_view text, const Slot& slot) {
    const std::optional<absl::Time> time = ParseRfc3339(text);
    if (!time.has_value()) return false;
    Message& timestamp = slot.MutableMessage();
    // Go's zero time means "not set".
    if (*time == absl::UniversalEpoch()) return true;
    timestamp.CopyFrom(type == ValueType::kTime ? ToTimestamp(*time) : ToMicroTimestamp(*time));
    return true;
  }

  static bool StoreIntOrString(const Json& value, const Slot& slot) {
    v1::IntOrString either;
    if (value.is_string()) {
      either.set_type(1);
      either.set_str_val(std::string(View(value.get_string())));
    } else if (IsInt32(value)) {
      either.set_int_val(static_cast<int32_t>(value.get_int64()));
    } else {
      return false;
    }
    slot.MutableMessage().CopyFrom(either);
    return true;
  }

  void NoteUnknown(const FieldPath& path, absl::string_view key) {
    if (++unknown_fields_ > kMaxProblems) return;
    problems_.push_back({FieldProblem::Type::kUnknownField, path.ToString(), "unknown field",
                         AdviseOnUnknownField(scopes_, key)});
  }

  bool HasRoom() const { return wrong_values_ < kMaxProblems; }

  void Refuse(const FieldPath& path, absl::string_view expected, const Json& found,
              std::string fix) {
    if (!HasRoom()) return;
    ++wrong_values_;
    problems_.push_back({FieldProblem::Type::kWrongValue, path.ToString(),
                         absl::StrCat("expected ", expected, ", found ", DescribeValue(found)),
                         std::move(fix)});
  }

  std::vector<FieldScope> scopes_;
  std::vector<FieldProblem> problems_;
  size_t unknown_fields_ = 0;
  size_t wrong_values_ = 0;
};

}  // namespace

std::string FieldProblem::ToString() const {
  return absl::StrCat(path, path.empty() ? "" : ": ", what, fix.empty() ? "" : "; ", fix);
}

absl::Status FromJson(const Json& json, Message& message, std::vector<FieldProblem>* problems) {
  message.Clear();
  std::vector<std::string> refusals;
  for (FieldProblem& problem : Reader().Read(json, message)) {
    if (problem.type == FieldProblem::Type::kWrongValue) refusals.push_back(problem.ToString());
    if (problems != nullptr) problems->push_back(std::move(problem));
  }
  if (refusals.empty()) return absl::OkStatus();
  if (refusals.size() > kMaxProblemsInMessage) {
    refusals.resize(kMaxProblemsInMessage);
    refusals.emplace_back("and more");
  }
  return BadRequestError(absl::StrCat("cannot be handled as a ", message.GetDescriptor()->name(),
                                      ": ", absl::StrJoin(refusals, ", ")));
}

}  // namespace pinnace
