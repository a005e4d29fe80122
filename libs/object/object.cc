#include "libs/object/object.h"

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/object/wire.h"
#include "pinnace/v1/custom_object.pb.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace {
namespace {

Labels::Label ReadMapEntry(absl::string_view entry) {
  constexpr int kKeyField = 1;
  Labels::Label label;
  wire::Reader reader(entry);
  for (wire::Field field; reader.Next(field);) {
    if (field.number == kKeyField) {
      label.first = field.bytes;
    } else {
      label.second = field.bytes;
    }
  }
  return label;
}

Owner ReadOwner(absl::string_view reference) {
  Owner owner;
  wire::Reader reader(reference);
  for (wire::Field field; reader.Next(field);) {
    switch (field.number) {
      case v1::OwnerReference::kApiVersionFieldNumber:
        owner.api_version = field.bytes;
        break;
      case v1::OwnerReference::kKindFieldNumber:
        owner.kind = field.bytes;
        break;
      case v1::OwnerReference::kNameFieldNumber:
        owner.name = field.bytes;
        break;
      case v1::OwnerReference::kUidFieldNumber:
        owner.uid = field.bytes;
        break;
      case v1::OwnerReference::kControllerFieldNumber:
        owner.controller = field.varint != 0;
        break;
      case v1::OwnerReference::kBlockOwnerDeletionFieldNumber:
        owner.block_owner_deletion = field.varint != 0;
        break;
      default:
        break;
    }
  }
  return owner;
}

// Returns the revision that a resourceVersion spells, or 0 if it is not a number.
Revision ParseRevisionOrZero(absl::string_view resource_version) {
  Revision revision = 0;
  return absl::SimpleAtoi(resource_version, &revision) ? revision : 0;
}

}  // namespace

ObjectPtr Object::FromBytes(const Kind& kind, std::string bytes) {
  return std::make_shared<const Object>(kind, std::move(bytes));
}

ObjectPtr Object::From(const Message& message) {
  return FromBytes(KindOf(message), Encode(message));
}

Object::Object(const Kind& kind, std::string bytes) : kind_(kind), bytes_(std::move(bytes)) {
  // The labels are collected on the stack, so that `labels_` takes one allocation of the exact
  // size.
  absl::InlinedVector<Labels::Label, 16> labels;
  wire::Reader reader(metadata_bytes());
  for (wire::Field field; reader.Next(field);) {
    switch (field.number) {
      case v1::ObjectMeta::kNameFieldNumber:
        name_ = field.bytes;
        break;
      case v1::ObjectMeta::kNamespaceFieldNumber:
        ns_ = field.bytes;
        break;
      case v1::ObjectMeta::kUidFieldNumber:
        uid_ = field.bytes;
        break;
      case v1::ObjectMeta::kResourceVersionFieldNumber:
        revision_ = ParseRevisionOrZero(field.bytes);
        break;
      case v1::ObjectMeta::kGenerationFieldNumber:
        generation_ = static_cast<int64_t>(field.varint);
        break;
      case v1::ObjectMeta::kCreationTimestampFieldNumber:
        created_seconds_ = static_cast<int64_t>(
            wire::Find(field.bytes, {google::protobuf::Timestamp::kSecondsFieldNumber}).varint);
        break;
      case v1::ObjectMeta::kDeletionTimestampFieldNumber:
        terminating_ = true;
        break;
      case v1::ObjectMeta::kLabelsFieldNumber:
        labels.push_back(ReadMapEntry(field.bytes));
        break;
      case v1::ObjectMeta::kOwnerReferencesFieldNumber:
        owners_.push_back(ReadOwner(field.bytes));
        break;
      default:
        break;
    }
  }
  labels_ = Labels(std::vector<Labels::Label>(labels.begin(), labels.end()));
  if (&kind == &kinds::kPod) {
    node_name_ = wire::Bytes(bytes_, {kSpecField, v1::PodSpec::kNodeNameFieldNumber});
  }
}

std::string Object::ApiVersion() const {
  if (!kind_.custom()) return kind_.ApiVersion();
  return std::string(wire::Bytes(bytes_, {v1::CustomObject::kApiVersionFieldNumber}));
}

const Owner* Object::controller() const {
  const auto found = absl::c_find_if(owners_, [](const Owner& owner) { return owner.controller; });
  return found == owners_.end() ? nullptr : &*found;
}

std::optional<absl::string_view> Object::Annotation(absl::string_view key) const {
  wire::Reader reader(metadata_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (field.number != v1::ObjectMeta::kAnnotationsFieldNumber) continue;
    const auto [name, value] = ReadMapEntry(field.bytes);
    if (name == key) return value;
  }
  return std::nullopt;
}

std::vector<absl::string_view> Object::Finalizers() const {
  std::vector<absl::string_view> finalizers;
  wire::Reader reader(metadata_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (field.number == v1::ObjectMeta::kFinalizersFieldNumber) finalizers.push_back(field.bytes);
  }
  return finalizers;
}

bool Object::HasFinalizer(absl::string_view finalizer) const {
  return absl::c_linear_search(Finalizers(), finalizer);
}

absl::string_view Object::metadata_bytes() const { return wire::Bytes(bytes_, {kMetadataField}); }
absl::string_view Object::spec_bytes() const { return wire::Bytes(bytes_, {kSpecField}); }
absl::string_view Object::status_bytes() const { return wire::Bytes(bytes_, {kStatusField}); }

std::unique_ptr<Message> Object::ToMessage() const {
  std::unique_ptr<Message> message = kind_.NewMessage();
  ParseOrDie(bytes_, *message);
  return message;
}

void Object::ParseOrDie(absl::string_view bytes, Message& message) {
  if (const absl::Status status = Decode(bytes, message); !status.ok()) {
    Die(absl::StrCat("a stored object is damaged: ", status.message()));
  }
}

}  // namespace pinnace
