#include "services/api-server/journal/salvage.h"

#include <string>
#include <utility>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "libs/object/times.h"
#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"
#include "pinnace/v1/namespace.pb.h"

namespace pinnace::api_server {
namespace {

void DropLostOwners(JournalState& state) {
  absl::flat_hash_set<std::string> uids;
  for (const JournalRow& row : state.rows) {
    uids.emplace(wire::Bytes(row.bytes, {kMetadataField, v1::ObjectMeta::kUidFieldNumber}));
  }
  for (JournalRow& row : state.rows) {
    v1::ObjectMeta metadata;
    if (!Decode(wire::Bytes(row.bytes, {kMetadataField}), metadata).ok()) continue;
    auto& owners = *metadata.mutable_owner_references();
    const int owners_before = owners.size();
    for (int i = owners_before - 1; i >= 0; --i) {
      if (!uids.contains(owners[i].uid())) owners.DeleteSubrange(i, 1);
    }
    if (owners.size() == owners_before) continue;
    ++state.revision;
    metadata.set_resource_version(absl::StrCat(state.revision));
    row.bytes = wire::Set(row.bytes, {kMetadataField}, Encode(metadata));
  }
}

absl::btree_set<std::string> LostNamespaces(const JournalState& state) {
  absl::btree_set<std::string> lost;
  for (const JournalRow& row : state.rows) {
    if (!row.key.ns.empty()) lost.insert(row.key.ns);
  }
  const std::string namespaces = kinds::kNamespace.QualifiedPlural();
  for (const JournalRow& row : state.rows) {
    if (row.kind == namespaces) lost.erase(row.key.name);
  }
  return lost;
}

}  // namespace

void Salvage(JournalState& state, Random& random, absl::Time now) {
  DropLostOwners(state);
  for (const std::string& name : LostNamespaces(state)) {
    v1::Namespace remade;
    v1::ObjectMeta& metadata = *remade.mutable_metadata();
    metadata.set_name(name);
    metadata.set_uid(random.Uuid());
    ++state.revision;
    metadata.set_resource_version(absl::StrCat(state.revision));
    *metadata.mutable_creation_timestamp() = ToTimestamp(now);
    (*metadata.mutable_labels())["kubernetes.io/metadata.name"] = name;
    remade.mutable_spec()->add_finalizers("kubernetes");
    remade.mutable_status()->set_phase("Active");
    state.rows.push_back({kinds::kNamespace.QualifiedPlural(), {"", name}, Encode(remade)});
  }
}

}  // namespace pinnace::api_server
