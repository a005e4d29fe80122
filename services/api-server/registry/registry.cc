#include "services/api-server/registry/registry.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/lifetime.h"
#include "libs/contracts/store_mark.h"
#include "libs/object/errors.h"
#include "libs/object/kind_set.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/lease.pb.h"
#include "services/api-server/registry/built_ins.h"
#include "services/api-server/registry/event_limit.h"
#include "services/api-server/registry/faults/fault_control.h"
#include "services/api-server/registry/named_by_pods.h"
#include "services/api-server/registry/outlines.h"
#include "services/api-server/registry/roles.h"
#include "services/api-server/registry/write_index.h"
#include "services/api-server/registry/write_path.h"
#include "services/api-server/store/pager.h"
#include "services/api-server/store/store.h"
#include "services/api-server/store/watch_hub.h"

namespace pinnace::api_server {
namespace {

constexpr absl::Duration kBuiltInPeriod = absl::Seconds(10);

// A restore must not bring back an epoch that has been fenced off.
void RaiseEpochs(JournalState& state, const Store& store) {
  const auto epoch_of = [](const v1::Lease& lease) { return lease.spec().lease_transitions(); };
  for (JournalRow& row : state.rows) {
    if (row.key.ns != kSystemNamespace || row.kind != kinds::kLease.QualifiedPlural()) continue;
    const ObjectPtr live = store.Latest(kinds::kLease, row.key.ns, row.key.name);
    auto lease = Object::Parsed<v1::Lease>(row.bytes);
    if (live == nullptr || epoch_of(live->As<v1::Lease>()) <= epoch_of(lease)) continue;
    lease.mutable_spec()->set_lease_transitions(epoch_of(live->As<v1::Lease>()));
    row.bytes = Encode(lease);
  }
}

// Whose a watch or a continue token is.
std::string OwnerName(const Identity& caller) {
  return absl::StrCat(static_cast<int>(caller.role), ":", caller.name);
}

}  // namespace

struct Registry::Parts final : Store::Listener {
  Parts(Environment env, Journal& journal, const RegistryOptions& options)
      : env(env),
        cluster{.node_grace = options.node_grace},
        store(env, journal, *this),
        watches(env, store, options.history_bytes),
        pager(env, store),
        writes(env, store, index, options),
        event_limit(store, options.kept_events),
        faults_enabled(options.enable_faults),
        gate(env.executor, std::bind_front(&Parts::Commit, this),
             [this](const Write& write) { return NodeConcernedBy(write, store); }),
        faults(env.clock, store, writes, gate) {
    for (const Kind* kind : BuiltInKinds()) {
      object_gauges.push_back(env.metrics.NewGauge(
          {"stored_objects", "Objects in the store.", {{"kind", std::string(kind->plural)}}},
          [this, kind] { return store.objects(*kind).size(); }));
    }
  }

  void OnLoaded(const std::vector<Change>& recent) override {
    cluster.id = store.cluster_id();
    watches.OnLoaded(cluster, recent);
    index = {};
    for (const Kind* kind : BuiltInKinds()) {
      for (const auto& [key, object] : store.objects(*kind)) index.Apply(nullptr, object);
    }
    KeepBuiltIns();
    if (faults_enabled) faults.Refresh();
    UpdateReady();
  }

  void OnUnloaded(const absl::Status& why) override {
    built_in_check.Cancel();
    watches.EndAll(why);
    pager.Clear();
    UpdateReady();
  }

  // Nodes cannot be heard now. The end of its watch tells the controller not to count this time.
  void OnDoubt(const absl::Status& why) override { watches.EndAll(why); }

  void OnChanges(const std::vector<Change>& changes) override {
    watches.OnChanges(changes);
    pager.OnChanges(changes);
    StageOwn(MissingBuiltIns(store, changes));
    if (store.loaded()) event_limit.Enforce();
    if (faults_enabled) faults.Refresh();
    UpdateReady();
  }

  void OnLatestChange(const ObjectPtr& before, const ObjectPtr& after) override {
    index.Apply(before, after);
  }

  // What fails is tried again in the next round.
  void KeepBuiltIns() {
    StageOwn(MissingBuiltIns(store));
    built_in_check = env.executor.RunAfter(kBuiltInPeriod, [this] { KeepBuiltIns(); });
  }

  void StageOwn(std::vector<Write> own) {
    if (own.empty() || !store.loaded()) return;
    writes.Stage({.role = Identity::Role::kApiServer}, {.writes = std::move(own)}).IgnoreError();
  }

  // A new cluster is not served until its id and its namespaces are durable.
  void UpdateReady() {
    const bool now_ready = store.loaded() && store.revision() > 0;
    if (std::exchange(ready, now_ready) == now_ready) return;
    for (Task& handler : ready_handlers) handler();
  }

  absl::Status Admit(const Identity& caller) const {
    if (absl::Status status = CheckAuthenticated(caller); !status.ok()) return status;
    if (absl::Status status = store.CheckCurrent(); !status.ok()) return status;
    return ready ? absl::OkStatus() : NotServingError("the api-server is loading its state");
  }

  absl::Status AdmitAdministrator(const Identity& caller, absl::string_view service) const {
    absl::Status status = Admit(caller);
    if (!status.ok() || caller.role == Identity::Role::kAdmin) return status;
    return absl::PermissionDeniedError(
        absl::StrCat("only an administrator may use the ", service, " service"));
  }

  absl::Status AdmitRead(const Identity& caller) const {
    absl::Status status = Admit(caller);
    return status.ok() ? gate.CheckRead(caller) : status;
  }

  void Commit(const Identity& caller, const WriteBatch& batch,
              Reply<std::vector<WriteResult>> reply) {
    if (absl::Status status = Admit(caller); !status.ok()) {
      env.executor.Post(
          lifetime.Guard([status, reply = std::move(reply)]() mutable { reply(status); }));
      return;
    }
    absl::StatusOr<std::vector<WriteResult>> results = writes.Stage(caller, batch);
    std::string to_advance = batch.advance_watches ? OwnerName(caller) : "";
    store.WhenDurable([this, results = std::move(results), to_advance = std::move(to_advance),
                       reply = std::move(reply)](const absl::Status& durable) mutable {
      if (!durable.ok()) return reply(durable);
      watches.ReportProgress(to_advance);
      reply(std::move(results));
    });
  }

  const ObjectTable& pods() const { return store.objects(kinds::kPod); }

  absl::Status AdmitSelection(const Identity& caller, Selection& selection) const {
    if (IsNamedByPodsOf(caller, selection, pods())) return absl::OkStatus();
    return AuthorizeSelection(caller, selection);
  }

  absl::StatusOr<WatchRequest> AdmitWatch(const Identity& caller, WatchRequest request) const {
    if (absl::Status status = AdmitRead(caller); !status.ok()) return status;
    for (Selection& selection : request.selections) {
      if (absl::Status status = AdmitSelection(caller, selection); !status.ok()) return status;
    }
    return request;
  }

  Environment env;
  ClusterInfo cluster;
  Store store;
  WatchHub watches;
  Pager pager;
  WriteIndex index;
  WritePath writes;
  EventLimit event_limit;
  const bool faults_enabled;
  FaultGate gate;
  FaultControl faults;
  bool ready = false;
  std::vector<Task> ready_handlers;
  Timer built_in_check;
  std::vector<Handle> object_gauges;
  Lifetime lifetime;
};

Registry::Registry(Environment env, Journal& journal, const RegistryOptions& options)
    : catalog_(*options.catalog), parts_(std::make_unique<Parts>(env, journal, options)) {}

Registry::~Registry() = default;

bool Registry::ready() const { return parts_->ready && parts_->store.CheckCurrent().ok(); }
void Registry::OnReadyChange(Task handler) { parts_->ready_handlers.push_back(std::move(handler)); }
const ClusterInfo& Registry::cluster() const { return parts_->cluster; }
Revision Registry::revision() const { return parts_->store.revision(); }

absl::StatusOr<ObjectPtr> Registry::Get(const Identity& caller, const Kind& kind,
                                        const ObjectKey& key) {
  if (absl::Status status = parts_->AdmitRead(caller); !status.ok()) return status;
  ObjectKey target{.name = key.name};
  if (kind.namespaced) target.ns = key.ns.empty() ? kDefaultNamespace : key.ns;
  ObjectPtr object = parts_->store.objects(kind).Find(target);
  if (absl::Status status = AuthorizeGet(caller, kind, target, object);
      !status.ok() && !IsNamedByPodsOf(caller, kind, target, parts_->pods())) {
    return status;
  }
  if (!object) return NotFoundError(kind, key.name);
  ReduceToOutline(caller, object);
  return object;
}

absl::StatusOr<CountedPage> Registry::List(const Identity& caller, const ListRequest& request,
                                           size_t max_bytes, Revision at) {
  if (absl::Status status = parts_->AdmitRead(caller); !status.ok()) return status;
  ListRequest allowed = request;
  if (absl::Status status = parts_->AdmitSelection(caller, allowed.selection); !status.ok()) {
    return status;
  }
  absl::StatusOr<CountedPage> page = parts_->pager.List(
      OwnerName(caller), allowed, max_bytes, parts_->watches.history(*allowed.selection.kind),
      at == 0 ? revision() : at);
  if (page.ok()) {
    for (ObjectPtr& object : page->objects) ReduceToOutline(caller, object);
  }
  return page;
}

void Registry::Commit(const Identity& caller, WriteBatch batch,
                      Reply<std::vector<WriteResult>> reply) {
  parts_->gate.Commit(caller, std::move(batch), std::move(reply));
}

std::unique_ptr<WatchStream> Registry::Watch(const Identity& caller, WatchRequest request,
                                             WatchHandler handler) {
  if (SeesOnlyOutline(caller, kinds::kSecret)) {
    handler.on_batch = [caller, deliver = std::move(handler.on_batch)](WatchBatch batch) mutable {
      for (WatchEvent& event : batch.events) ReduceToOutline(caller, event.object);
      deliver(std::move(batch));
    };
  }
  if (caller.role == Identity::Role::kAgent && ready()) {
    handler = WhileNamedByPodsOf(caller, parts_->pods(), std::move(handler));
  }
  return parts_->gate.Watch(caller, std::move(handler), [&](WatchHandler gated) {
    return parts_->watches.Open(OwnerName(caller), parts_->AdmitWatch(caller, std::move(request)),
                                std::move(gated));
  });
}

absl::StatusOr<Registry::Contents> Registry::Export(const Identity& caller) {
  if (absl::Status status = parts_->AdmitAdministrator(caller, "Snapshots"); !status.ok()) {
    return status;
  }
  Contents contents{.revision = revision()};
  for (const Kind* kind : BuiltInKinds()) {
    for (const auto& [key, object] : parts_->store.objects(*kind)) {
      contents.objects.push_back(object);
    }
  }
  return contents;
}

void Registry::Restore(const Identity& caller, JournalState state,
                       absl::AnyInvocable<void(const absl::Status&)> done) {
  if (absl::Status status = parts_->AdmitAdministrator(caller, "Snapshots"); !status.ok()) {
    return done(status);
  }
  RaiseEpochs(state, parts_->store);
  state.cluster_id = parts_->env.random.Uuid();
  state.revision = std::max(state.revision, parts_->store.latest_revision()) + kRevisionLeap;
  parts_->store.Replace(std::move(state), std::move(done));
}

absl::StatusOr<FaultControl*> Registry::Faults(const Identity& caller) {
  if (absl::Status status = parts_->AdmitAdministrator(caller, "Faults"); !status.ok()) {
    return status;
  }
  if (!parts_->faults_enabled) {
    return absl::UnimplementedError("faults are off; start the api-server with --enable-faults");
  }
  return &parts_->faults;
}

}  // namespace pinnace::api_server
