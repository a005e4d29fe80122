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
#include "libs/codec/custom_object_json.h"
#include "libs/codec/field_advice.h"
#include "libs/codec/message_layout.h"
#include "libs/codec/object_json.h"
#include "libs/object/errors.h"
#include "libs/object/field_errors.h"
#include "libs/object/quantity.h"
#include "libs/object/times.h"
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
      : message_(&message), field_(field), reflection_(*message.GetReflection()) {}

  void SetString(std::string value) const {
    if (field_->is_repeated()) {
      reflection_.AddString(message_, field_, std::move(value));
    } else {
      reflection_.SetString(message_, field_, std::move(value));
    }
  }
  void SetBool(bool value) const {
    if (field_->is_repeated()) {
      reflection_.AddBool(message_, field_, value);
    } else {
      reflection_.SetBool(message_, field_, value);
    }
  }
  void SetInt32(int32_t value) const {
    if (field_->is_repeated()) {
      reflection_.AddInt32(message_, field_, value);
    } else {
      reflection_.SetInt32(message_, field_, value);
    }
  }
  void SetInt64(int64_t value) const {
    if (field_->is_repeated()) {
      reflection_.AddInt64(message_, field_, value);
    } else {
      reflection_.SetInt64(message_, field_, value);
    }
  }
  void SetDouble(double value) const {
    if (field_->is_repeated()) {
      reflection_.AddDouble(message_, field_, value);
    } else {
      reflection_.SetDouble(message_, field_, value);
    }
  }
  Message& MutableMessage() const {
    return field_->is_repeated() ? *reflection_.AddMessage(message_, field_)
                                 : *reflection_.MutableMessage(message_, field_);
  }
  // Sets the string inside a message that has no other field.
  void SetWrapped(std::string value) const {
    Message& wrapper = MutableMessage();
    Slot(wrapper, wrapper.GetDescriptor()->field(0)).SetString(std::move(value));
  }

 private:
  Message* message_;
  const FieldDescriptor* field_;
  const google::protobuf::Reflection& reflection_;
};

bool IsInt32(const Json& value) {
  return value.is_int64() && std::in_range<int32_t>(value.get_int64());
}

// Parses a time as Go does. Abseil alone is more lenient: it also takes spaces, "infinite-future"
// and short fields.
std::optional<absl::Time> ParseRfc3339(absl::string_view text) {
  constexpr absl::string_view kShortest = "2026-01-31T08:00:00Z";
  if (text.size() < kShortest.size()) return std::nullopt;
  const bool has_full_fields = text[4] == '-' && text[10] == 'T' && text[16] == ':';
  const bool ends_in_zone = text.back() == 'Z' || text[text.size() - 3] == ':';
  if (!has_full_fields || !ends_in_zone) return std::nullopt;
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) return std::nullopt;
  return time;
}

// Returns the words for a value of `type`, to follow "expected" in a complaint about `found`.
absl::string_view Expectation(ValueType type, const Json& found) {
  switch (type) {
    case ValueType::kString:
      return "a string";
    case ValueType::kBool:
      return "true or false";
    case ValueType::kInt32:
      return found.is_number() ? "a 32-bit integer with no decimal point" : "an integer";
    case ValueType::kInt64:
      return found.is_number() ? "a 64-bit integer with no decimal point" : "an integer";
    case ValueType::kDouble:
      return "a number";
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
    case ValueType::kList:
      return "a list";
    case ValueType::kRawJson:
    case ValueType::kObject:
    case ValueType::kMap:
      break;
  }
  return "a map";
}

void StoreZero(ValueType type, const Slot& slot) {
  switch (type) {
    case ValueType::kString:
    case ValueType::kBytes:
      slot.SetString("");
      break;
    case ValueType::kBool:
      slot.SetBool(false);
      break;
    case ValueType::kInt32:
      slot.SetInt32(0);
      break;
    case ValueType::kInt64:
      slot.SetInt64(0);
      break;
    case ValueType::kDouble:
      slot.SetDouble(0);
      break;
    case ValueType::kQuantity:
      slot.SetWrapped("0");
      break;
    default:
      slot.MutableMessage();
  }
}

// Go's base64 skips line breaks, but no other space, and insists on the padding.
bool StoreBytes(absl::string_view text, const Slot& slot) {
  std::string base64(text);
  std::erase_if(base64, [](char c) { return c == '\r' || c == '\n'; });
  if (base64.size() % 4 != 0 || base64.find_first_of(" \t\v\f.") != std::string::npos) return false;
  std::string bytes;
  if (!absl::Base64Unescape(base64, &bytes)) return false;
  slot.SetString(std::move(bytes));
  return true;
}

bool StoreQuantity(absl::string_view text, const Slot& slot) {
  const absl::StatusOr<Quantity> quantity = Quantity::Parse(absl::StripAsciiWhitespace(text));
  if (!quantity.ok()) return false;
  slot.SetWrapped(quantity->ToString());
  return true;
}

bool StoreTime(ValueType type, absl::string_view text, const Slot& slot) {
  const std::optional<absl::Time> time = ParseRfc3339(text);
  if (!time.has_value()) return false;
  Message& timestamp = slot.MutableMessage();
  // Go's zero time means "not set".
  if (*time == absl::UniversalEpoch()) return true;
  timestamp.CopyFrom(type == ValueType::kTime ? ToTimestamp(*time) : ToMicroTimestamp(*time));
  return true;
}

bool StoreIntOrString(const Json& value, const Slot& slot) {
  constexpr int kStringType = 1;
  v1::IntOrString either;
  if (value.is_string()) {
    either.set_type(kStringType);
    either.set_str_val(std::string(View(value.get_string())));
  } else if (IsInt32(value)) {
    either.set_int_val(static_cast<int32_t>(value.get_int64()));
  } else {
    return false;
  }
  slot.MutableMessage().CopyFrom(either);
  return true;
}

// Stores `value` in `slot`. Returns false, and stores nothing, unless it is a scalar of `type`.
bool StoreScalar(ValueType type, const Json& value, const Slot& slot) {
  switch (type) {
    case ValueType::kString:
      if (!value.is_string()) return false;
      slot.SetString(std::string(View(value.get_string())));
      return true;
    case ValueType::kBool:
      if (!value.is_bool()) return false;
      slot.SetBool(value.get_bool());
      return true;
    case ValueType::kInt32:
      if (!IsInt32(value)) return false;
      slot.SetInt32(static_cast<int32_t>(value.get_int64()));
      return true;
    case ValueType::kInt64:
      if (!value.is_int64()) return false;
      slot.SetInt64(value.get_int64());
      return true;
    case ValueType::kDouble:
      if (!value.is_number()) return false;
      slot.SetDouble(value.to_number<double>());
      return true;
    case ValueType::kBytes:
      if (!value.is_string()) return false;
      return StoreBytes(View(value.get_string()), slot);
    case ValueType::kQuantity:
      if (value.is_number()) return StoreQuantity(WriteJson(value), slot);
      if (!value.is_string()) return false;
      return StoreQuantity(View(value.get_string()), slot);
    case ValueType::kTime:
    case ValueType::kMicroTime:
      if (!value.is_string()) return false;
      return StoreTime(type, View(value.get_string()), slot);
    case ValueType::kIntOrString:
      return StoreIntOrString(value, slot);
    case ValueType::kRawJson:
      slot.SetWrapped(WriteJson(value));
      return true;
    case ValueType::kObject:
    case ValueType::kList:
    case ValueType::kMap:
      break;
  }
  return false;
}

// Reads JSON into a message, and collects the problems that it meets. It recurses only as deep as
// the message's type nests.
class MessageReader {
 public:
  std::vector<FieldProblem> Read(const Json& json, Message& message) && {
    const MessageLayout& layout = MessageLayout::Of(*message.GetDescriptor());
    const std::string& name = layout.schema().name();
    if (json.is_object()) {
      ReadMembers(layout, name, json.get_object(), /*parent=*/nullptr, message);
    } else if (!json.is_null()) {
      NoteWrongValue(FieldPath(""), absl::StrCat("a ", name), json, "");
    }
    return std::move(problems_);
  }

 private:
  // `name` is the name of the field that holds `object`. At the root, `name` is the kind and
  // `parent` is null.
  void ReadMembers(const MessageLayout& layout, absl::string_view name,
                   const boost::json::object& object, const FieldPath* parent, Message& message) {
    scopes_.push_back({&layout.schema(), &object, name});
    for (const auto& source : object) {
      const absl::string_view key = Truncate(View(source.key()), kMaxKeyBytes);
      const Json& value = source.value();
      const FieldPath path = parent == nullptr ? FieldPath(key) : parent->Child(key);
      if (const MemberLayout* member = layout.FindMember(key)) {
        if (!value.is_null()) ReadMember(*member, value, path, message);
      } else if (!IsTypeMeta(layout.schema(), key)) {
        NoteUnknownField(path, key);
      } else if (!value.is_string() && !value.is_null()) {
        NoteWrongValue(path, "a string", value, "");
      }
    }
    scopes_.pop_back();
  }

  void ReadMember(const MemberLayout& member, const Json& value, const FieldPath& path,
                  Message& message) {
    Message* holder = &message;
    for (const FieldDescriptor* inlined : member.inlined_through) {
      holder = &Slot(*holder, inlined).MutableMessage();
    }
    const Slot slot(*holder, member.field->descriptor);
    const Cardinality cardinality = member.field->cardinality;
    if (cardinality == Cardinality::kSingle) {
      ReadValue(member, value, path, slot);
    } else if (cardinality == Cardinality::kList && value.is_array()) {
      int index = 0;
      for (const Json& item : value.get_array()) {
        ReadValue(member, item, path.Index(index), slot);
        ++index;
      }
    } else if (cardinality == Cardinality::kMap && value.is_object()) {
      for (const auto& entry : value.get_object()) ReadMapEntry(member, entry, path, slot);
    } else if (HasRoomForWrongValue()) {
      const Schema& collection = *member.schema->schema;
      NoteWrongValue(path, Expectation(collection.type(), value), value,
                     AdviseOnWrongShape(collection, value));
    }
  }

  void ReadMapEntry(const MemberLayout& member, const boost::json::key_value_pair& source,
                    const FieldPath& map_path, const Slot& map) {
    const absl::string_view key = View(source.key());
    const FieldPath path = map_path.Key(Truncate(key, kMaxKeyBytes));
    const ValueType type = member.field->type;
    const bool takes_blocks = type == ValueType::kObject || type == ValueType::kRawJson;
    if (source.value().is_structured() && !takes_blocks) {
      NoteWrongValue(path, Expectation(type, source.value()), source.value(),
                     AdviseOnBlockInMap(scopes_.back(), *member.schema, key));
      return;
    }
    Message& entry = map.MutableMessage();
    Slot(entry, entry.GetDescriptor()->map_key()).SetString(std::string(key));
    ReadValue(member, source.value(), path, Slot(entry, entry.GetDescriptor()->map_value()));
  }

  // Reads the value of a singular field, or one item of a list or a map.
  void ReadValue(const MemberLayout& member, const Json& value, const FieldPath& path,
                 const Slot& slot) {
    const FieldLayout& field = *member.field;
    if (value.is_null()) {
      StoreZero(field.type, slot);
      return;
    }
    if (field.type == ValueType::kObject && value.is_object()) {
      ReadMembers(*field.message, member.schema->name, value.get_object(), &path,
                  slot.MutableMessage());
      return;
    }
    const bool stored = StoreScalar(field.type, value, slot);
    if (!stored && HasRoomForWrongValue()) {
      NoteWrongValue(path, Expectation(field.type, value), value,
                     AdviseOnWrongType(*member.schema->schema, value));
    }
  }

  void NoteUnknownField(const FieldPath& path, absl::string_view key) {
    if (unknown_fields_ >= kMaxProblems) return;
    ++unknown_fields_;
    problems_.push_back({FieldProblem::Type::kUnknownField, path.ToString(), "unknown field",
                         AdviseOnUnknownField(scopes_, key)});
  }

  bool HasRoomForWrongValue() const { return wrong_values_ < kMaxProblems; }

  void NoteWrongValue(const FieldPath& path, absl::string_view expected, const Json& found,
                      std::string fix) {
    if (!HasRoomForWrongValue()) return;
    ++wrong_values_;
    problems_.push_back({FieldProblem::Type::kWrongValue, path.ToString(),
                         absl::StrCat("expected ", expected, ", found ", DescribeValue(found)),
                         std::move(fix)});
  }

  std::vector<FieldScope> scopes_;  // The objects from the root to the one being read.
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
  auto* custom = dynamic_cast<v1::CustomObject*>(&message);
  std::vector<FieldProblem> found =
      custom != nullptr ? ReadCustomJson(json, *custom) : MessageReader().Read(json, message);
  std::vector<std::string> refusals;
  for (FieldProblem& problem : found) {
    if (problem.type == FieldProblem::Type::kWrongValue) refusals.push_back(problem.ToString());
    if (problems != nullptr) problems->push_back(std::move(problem));
  }
  if (refusals.empty()) return absl::OkStatus();
  if (refusals.size() > kMaxProblemsInMessage) {
    refusals.resize(kMaxProblemsInMessage);
    refusals.emplace_back("and more");
  }
  const std::string& name = custom != nullptr ? custom->kind() : message.GetDescriptor()->name();
  return BadRequestError(absl::StrCat("cannot be handled as a ", Printable(Truncate(name, 63)),
                                      ": ", absl::StrJoin(refusals, ", ")));
}

}  // namespace pinnace
