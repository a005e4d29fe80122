#include "libs/rpc/cluster_wire.h"

#include <utility>

#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"
#include "libs/object/kind_set.h"
#include "libs/object/wire.h"

namespace pinnace {
namespace {

// For twin::Selection, and the requests that begin with its fields.
template <typename Twin>
void WriteSelection(const Selection& selection, Twin& out) {
  out.set_kind(selection.kind->QualifiedPlural());
  out.set_namespace_(selection.ns);
  out.set_label_selector(selection.label_selector);
  out.set_field_selector(selection.field_selector);
  out.mutable_nodes()->Add(selection.nodes.begin(), selection.nodes.end());
}

template <typename Twin>
absl::StatusOr<Selection> ReadSelection(const Twin& in) {
  const absl::StatusOr<const Kind*> kind = KindNamed(in.kind());
  if (!kind.ok()) return kind.status();
  return Selection{.kind = *kind,
                   .ns = (*kind)->namespaced ? in.namespace_() : "",
                   .label_selector = in.label_selector(),
                   .field_selector = in.field_selector(),
                   .nodes = {in.nodes().begin(), in.nodes().end()}};
}

bool HasOwnSelection(const twin::WatchRequest& request) {
  return !request.kind().empty() || !request.namespace_().empty() ||
         !request.label_selector().empty() || !request.field_selector().empty() ||
         !request.nodes().empty();
}

WatchEvent::Type ReadEventType(twin::WatchEvent::Type type) {
  if (type == twin::WatchEvent::TYPE_ADDED) return WatchEvent::Type::kAdded;
  return type == twin::WatchEvent::TYPE_DELETED ? WatchEvent::Type::kDeleted
                                                : WatchEvent::Type::kModified;
}

}  // namespace

std::string WrapObject(const Kind& kind, absl::string_view bytes) {
  constexpr size_t kMaxPrefixBytes = 8;
  std::string wrapped;
  wrapped.reserve(kMaxPrefixBytes + bytes.size());
  wire::AppendBytes(wrapped, kind.number, bytes);
  return wrapped;
}

absl::StatusOr<UnwrappedObject> UnwrapObject(absl::string_view wrapped) {
  wire::Field field;
  if (wire::Reader(wrapped).Next(field) && field.whole.size() == wrapped.size()) {
    if (const Kind* kind = BuiltInKinds().FindByNumber(field.number)) {
      return UnwrappedObject{kind, field.bytes};
    }
  }
  return BadRequestError(
      "object: set exactly one typed field, such as pod or replica_set; for JSON or YAML, call "
      "Apply");
}

absl::StatusOr<ObjectPtr> ReadObject(absl::string_view wrapped) {
  const absl::StatusOr<UnwrappedObject> object = UnwrapObject(wrapped);
  if (!object.ok()) return absl::InternalError("the api-server sent an object of an unknown kind");
  return Object::FromBytes(*object->kind, std::string(object->bytes));
}

absl::StatusOr<const Kind*> KindNamed(absl::string_view spelling) {
  if (const Kind* kind = BuiltInCatalog().FindBySpelling(spelling)) return kind;
  const std::string known =
      absl::StrJoin(BuiltInKinds(), ", ",
                    [](std::string* out, const Kind* kind) { absl::StrAppend(out, kind->name); });
  if (spelling.empty()) {
    return BadRequestError(absl::StrCat("kind: required; use one of ", known));
  }
  return BadRequestError(absl::StrCat("kind: there is no \"", Printable(Truncate(spelling, 64)),
                                      "\"; use one of ", known));
}

ObjectKey KeyFor(const Kind& kind, absl::string_view ns, absl::string_view name) {
  if (!kind.namespaced) return {"", std::string(name)};
  return {ns.empty() ? "default" : std::string(ns), std::string(name)};
}

twin::ListRequest ToTwin(const ListRequest& request) {
  twin::ListRequest out;
  WriteSelection(request.selection, out);
  out.set_limit(request.limit);
  out.set_continue_token(request.continue_token);
  return out;
}

absl::StatusOr<ListRequest> FromTwin(const twin::ListRequest& request) {
  absl::StatusOr<Selection> selection = ReadSelection(request);
  if (!selection.ok()) return selection.status();
  return ListRequest{*std::move(selection), request.limit(), request.continue_token()};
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

absl::StatusOr<WatchRequest> FromTwin(const twin::WatchRequest& request) {
  std::vector<absl::StatusOr<Selection>> selections;
  if (request.selections().empty()) {
    selections.push_back(ReadSelection(request));
  } else if (HasOwnSelection(request)) {
    return BadRequestError("selections: with these, set the kind and filters inside each one");
  } else if (static_cast<size_t>(request.selections_size()) > BuiltInKinds().size()) {
    return BadRequestError("selections: give at most one for each kind");
  }
  for (const auto& selection : request.selections()) selections.push_back(ReadSelection(selection));

  WatchRequest out{.cluster_id = request.cluster_id()};
  if (request.has_after_revision()) out.after = request.after_revision();
  for (absl::StatusOr<Selection>& selection : selections) {
    if (!selection.ok()) return selection.status();
    out.selections.push_back(*std::move(selection));
  }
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
    const auto& grace = response.cluster().node_grace();
    batch.cluster = {response.cluster().id(),
                     absl::Seconds(grace.seconds()) + absl::Nanoseconds(grace.nanos())};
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
  return type == WatchEvent::Type::kDeleted ? twin::WatchEvent::TYPE_DELETED
                                            : twin::WatchEvent::TYPE_MODIFIED;
}

void ToTwin(const ClusterInfo& cluster, twin::ClusterInfo& out) {
  absl::Duration rest;
  out.set_id(cluster.id);
  out.mutable_node_grace()->set_seconds(
      absl::IDivDuration(cluster.node_grace, absl::Seconds(1), &rest));
  out.mutable_node_grace()->set_nanos(static_cast<int32_t>(absl::ToInt64Nanoseconds(rest)));
}

}  // namespace pinnace
