#include "libs/rpc/cluster_wire.h"

#include <cstddef>
#include <cstdint>
#include <utility>

#include "libs/object/custom_kinds.h"
#include "libs/object/errors.h"
#include "libs/object/wire.h"

namespace pinnace {
namespace {

// `Twin` is twin::Selection, or a request that begins with the same fields.
template <typename Twin>
void WriteSelection(const Selection& selection, Twin& out) {
  out.set_kind(selection.kind != nullptr ? SpellKind(*selection.kind, selection.version)
                                         : kAllOtherKinds);
  out.set_namespace_(selection.ns);
  out.set_label_selector(selection.label_selector);
  out.set_field_selector(selection.field_selector);
  out.mutable_nodes()->Add(selection.nodes.begin(), selection.nodes.end());
}

WatchEvent::Type ReadEventType(twin::WatchEvent::Type type) {
  if (type == twin::WatchEvent::TYPE_ADDED) return WatchEvent::Type::kAdded;
  if (type == twin::WatchEvent::TYPE_DELETED) return WatchEvent::Type::kDeleted;
  return WatchEvent::Type::kModified;
}

}  // namespace

std::string SpellKind(const Kind& kind, absl::string_view version) {
  if (!kind.custom() || version.empty()) return kind.QualifiedPlural();
  return absl::StrCat(kind.plural, ".", version, ".", kind.group);
}

std::string WrapObject(const Kind& kind, absl::string_view bytes) {
  constexpr size_t kMaxPrefixBytes = 8;
  std::string wrapped;
  wrapped.reserve(kMaxPrefixBytes + bytes.size());
  wire::AppendBytes(wrapped, kind.custom() ? kCustomObjectField : kind.number, bytes);
  return wrapped;
}

absl::StatusOr<UnwrappedObject> UnwrapObject(absl::string_view wrapped, const KindSet& kinds) {
  wire::Field field;
  const bool has_field = wire::Reader(wrapped).Next(field);
  if (has_field && field.whole.size() == wrapped.size()) {
    if (field.number == kCustomObjectField) return UnwrappedObject{.bytes = field.bytes};
    if (const Kind* kind = kinds.FindByNumber(field.number)) {
      return UnwrappedObject{kind, field.bytes};
    }
  }
  return BadRequestError("object: set exactly one field, such as pod, replica_set, custom or json");
}

absl::StatusOr<ObjectPtr> ReadObject(absl::string_view wrapped) {
  UnwrappedObject object = UnwrapObject(wrapped, BuiltInKinds()).value_or(UnwrappedObject());
  if (object.kind == nullptr) object.kind = FindKindOfCustomObject(object.bytes);
  if (object.kind == nullptr) {
    return absl::InternalError("the api-server sent an object of an unknown kind");
  }
  return Object::FromBytes(*object.kind, std::string(object.bytes));
}

twin::GetRequest ToTwin(const Kind& kind, ObjectKey key) {
  twin::GetRequest out;
  out.set_kind(kind.QualifiedPlural());
  out.set_namespace_(std::move(key.ns));
  out.set_name(std::move(key.name));
  return out;
}

twin::ListRequest ToTwin(const ListRequest& request) {
  twin::ListRequest out;
  WriteSelection(request.selection, out);
  out.set_limit(request.limit);
  out.set_continue_token(request.continue_token);
  return out;
}

twin::WatchRequest ToTwin(const WatchRequest& request) {
  twin::WatchRequest out;
  for (const Selection& selection : request.selections) {
    WriteSelection(selection, *out.add_selections());
  }
  if (request.after) out.set_after_revision(*request.after);
  out.set_cluster_id(request.cluster_id);
  return out;
}

absl::StatusOr<ObjectPtr> FromTwin(const twin::GetResponse& response) {
  return ReadObject(response.object());
}

absl::StatusOr<ListPage> FromTwin(const twin::ListResponse& response) {
  ListPage page{.revision = response.revision(), .continue_token = response.continue_token()};
  page.objects.reserve(response.objects_size());
  for (const std::string& wrapped : response.objects()) {
    absl::StatusOr<ObjectPtr> object = ReadObject(wrapped);
    if (!object.ok()) return object.status();
    page.objects.push_back(*std::move(object));
  }
  return page;
}

absl::StatusOr<WatchBatch> FromTwin(const twin::WatchResponse& response) {
  WatchBatch batch{.revision = response.revision()};
  if (response.has_cluster()) {
    batch.cluster = {response.cluster().id(), FromProto(response.cluster().node_grace())};
  }
  batch.events.reserve(response.events_size());
  for (const twin::WatchEvent& event : response.events()) {
    absl::StatusOr<ObjectPtr> object = ReadObject(event.object());
    if (!object.ok()) return object.status();
    batch.events.push_back({ReadEventType(event.type()), *std::move(object)});
  }
  return batch;
}

twin::WatchEvent::Type ToTwin(WatchEvent::Type type) {
  if (type == WatchEvent::Type::kAdded) return twin::WatchEvent::TYPE_ADDED;
  if (type == WatchEvent::Type::kDeleted) return twin::WatchEvent::TYPE_DELETED;
  return twin::WatchEvent::TYPE_MODIFIED;
}

void ToTwin(const ClusterInfo& cluster, twin::ClusterInfo& out) {
  out.set_id(cluster.id);
  *out.mutable_node_grace() = ToProto(cluster.node_grace);
}

absl::Duration FromProto(const google::protobuf::Duration& duration) {
  return absl::Seconds(duration.seconds()) + absl::Nanoseconds(duration.nanos());
}

google::protobuf::Duration ToProto(absl::Duration duration) {
  absl::Duration fraction;
  google::protobuf::Duration out;
  out.set_seconds(absl::IDivDuration(duration, absl::Seconds(1), &fraction));
  out.set_nanos(static_cast<int32_t>(absl::ToInt64Nanoseconds(fraction)));
  return out;
}

}  // namespace pinnace
