#include "libs/codec/message_layout.h"

#include <mutex>
#include <utility>

#include <absl/container/node_hash_map.h>
#include <absl/strings/str_cat.h>

#include "libs/schema/message_schema.h"
#include "pinnace/v1/options.pb.h"

namespace pinnace {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

Cardinality CardinalityOf(const FieldDescriptor& field) {
  if (field.is_map()) return Cardinality::kMap;
  return field.is_repeated() ? Cardinality::kList : Cardinality::kSingle;
}

bool IsWrittenWhenUnset(const FieldDescriptor& field, const v1::FieldTraits& traits) {
  if (traits.always()) return true;
  // The creation timestamp is the one struct that Kubernetes tags omitzero.
  if (field.full_name() == "pinnace.v1.ObjectMeta.creation_timestamp") return false;
  return !field.is_repeated() && !field.has_optional_keyword() && field.message_type() != nullptr;
}

}  // namespace

class MessageLayout::Cache {
 public:
  const MessageLayout& Get(const Descriptor& message) {
    const std::lock_guard lock(mutex_);
    return FindOrBuild(message);
  }

 private:
  const MessageLayout& FindOrBuild(const Descriptor& message) {
    const auto [entry, is_new] = layouts_.try_emplace(&message);
    MessageLayout& layout = entry->second;
    if (!is_new) return layout;

    layout.descriptor_ = &message;
    layout.schema_ = &SchemaOf(message);
    for (int i = 0; i < message.field_count(); ++i) {
      const size_t number = message.field(i)->number();
      if (number >= layout.positions_.size()) layout.positions_.resize(number + 1, -1);
      layout.positions_[number] = i;
      layout.fields_.push_back(BuildField(*message.field(i)));
    }
    for (const FieldLayout& field : layout.fields_) AddMembers(field, layout);
    return layout;
  }

  FieldLayout BuildField(const FieldDescriptor& descriptor) {
    const v1::FieldTraits& traits = descriptor.options().GetExtension(v1::kube);
    FieldLayout field = {.descriptor = &descriptor,
                         .json_key = absl::StrCat("\"", descriptor.json_name(), "\":"),
                         .type = ValueTypeOf(descriptor),
                         .cardinality = CardinalityOf(descriptor),
                         .number = descriptor.number(),
                         .optional = descriptor.has_optional_keyword(),
                         .written_when_unset = IsWrittenWhenUnset(descriptor, traits),
                         .inlined = traits.inlined()};
    const Descriptor* nested = ValueDescriptorOf(descriptor).message_type();
    field.is_union = nested != nullptr && IsUnion(*nested);
    if (field.type == ValueType::kObject || field.is_union) {
      field.message = &FindOrBuild(*nested);
      // Kubernetes writes `kind` and `apiVersion` in only one nested kind: a StatefulSet's claims.
      field.written_with_type_meta = nested->name() == "PersistentVolumeClaim";
    }
    return field;
  }

  // Adds the members that `field` gives to the JSON of `layout`: itself, or all that it inlines.
  static void AddMembers(const FieldLayout& field, MessageLayout& layout) {
    if (!field.inlined) {
      const std::string& name = field.descriptor->json_name();
      layout.members_[name] = {.schema = layout.schema_->Find(name), .field = &field};
      return;
    }
    for (auto [name, member] : field.message->members_) {
      member.inlined_through.insert(member.inlined_through.begin(), field.descriptor);
      layout.members_[name] = std::move(member);
    }
  }

  std::mutex mutex_;  // Guards the members below. Every private function runs with it held.
  absl::node_hash_map<const Descriptor*, MessageLayout> layouts_;
};

const MessageLayout& MessageLayout::Of(const Descriptor& message) {
  static auto* const cache = new Cache;
  // A list or a watch asks for the same layout again and again, and then takes no lock.
  thread_local const MessageLayout* last = nullptr;
  if (last == nullptr || last->descriptor_ != &message) last = &cache->Get(message);
  return *last;
}

const MemberLayout* MessageLayout::FindMember(absl::string_view name) const {
  const auto found = members_.find(name);
  return found == members_.end() ? nullptr : &found->second;
}

}  // namespace pinnace
