#include <cstddef>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/apply/dry_run.h"
#include "libs/rpc/write_wire.h"
#include "services/api-server/grpc/apply_plan.h"
#include "services/api-server/grpc/backend.h"
#include "services/api-server/grpc/encoding.h"

namespace pinnace::api_server {
namespace {

// One call to Apply. If there are several objects, they are tried in a dry run first, so that none
// is applied if any is invalid: see libs/apply/dry_run.h. The steps run one after another, on
// several threads, and the one that is under way owns the call.
class ApplyCall : public std::enable_shared_from_this<ApplyCall> {
 public:
  ApplyCall(Backend backend, ServerCall call, SharedCatalog catalog, twin::ApplyRequest request)
      : backend_(backend),
        call_(std::move(call)),
        catalog_(std::move(catalog)),
        request_(std::move(request)) {}

  // Runs on the worker.
  void Start() {
    absl::StatusOr<std::vector<Manifest>> manifests =
        ReadAppliedManifests(request_, *catalog_, *call_.caller());
    if (!manifests.ok()) {
      call_.Finish(manifests.status());
      return;
    }
    if (absl::c_none_of(*manifests, IsDefinitionManifest)) {
      Plan(*std::move(manifests));
      return;
    }
    backend_.rehearsals.Post(
        [self = shared_from_this(), manifests = *std::move(manifests)]() mutable {
          self->Plan(std::move(manifests));
        });
  }

 private:
  // The objects to rehearse, by their index in the plan. Each is the stored one, or null.
  using StoredObjects = std::map<size_t, ObjectPtr>;

  void Plan(std::vector<Manifest> manifests) {
    absl::StatusOr<ApplyPlan> plan =
        PlanApply(request_, std::move(manifests), *catalog_, *call_.caller());
    if (!plan.ok()) {
      call_.Finish(plan.status());
      return;
    }
    plan_ = *std::move(plan);
    if (plan_.writes.size() == 1) {
      CommitNextWrites();
      return;
    }
    WriteBatch dry_run = DryRunOfPlan(plan_);
    dry_run.return_objects = request_.options().dry_run();
    Commit(backend_, call_, std::move(dry_run),
           [self = shared_from_this()](std::vector<WriteResult> results) {
             self->OnDryRunDone(std::move(results));
           });
  }

  void OnDryRunDone(std::vector<WriteResult> results) {
    results_ = std::move(results);
    StoredObjects objects;
    for (size_t i = 0; i < results_.size(); ++i) {
      if (NeedsRehearsal(plan_, i, results_[i])) objects[i] = nullptr;
    }
    if (objects.empty()) {
      OnAllJudged();
      return;
    }
    backend_.core.Post([self = shared_from_this(), objects = std::move(objects)]() mutable {
      self->FetchAndRehearse(std::move(objects));
    });
  }

  // Runs on the core.
  void FetchAndRehearse(StoredObjects objects) {
    for (auto& [index, stored] : objects) {
      const Write& write = plan_.writes[index];
      stored = backend_.registry.Get(*call_.caller(), *write.kind, write.key).value_or(nullptr);
    }
    backend_.rehearsals.Post([self = shared_from_this(), objects = std::move(objects)] {
      for (const auto& [index, stored] : objects) {
        self->results_[index] = RehearseObject(self->plan_, index, stored);
      }
      self->OnAllJudged();
    });
  }

  void OnAllJudged() {
    if (request_.options().dry_run()) {
      Conclude();
      return;
    }
    for (size_t i = 0; i < results_.size(); ++i) {
      const absl::Status& status = results_[i].status;
      if (status.ok() || AwaitsPrerequisite(plan_.writes, i, status)) continue;
      FailAt(i, "nothing was applied");
      return;
    }
    results_.clear();
    CommitNextWrites();
  }

  // Commits the writes that have no result yet, as far as they can go in one batch.
  void CommitNextWrites() {
    const size_t begin = results_.size();
    const size_t first_batch = CountWritesOfFirstBatch(plan_.writes);
    const size_t end = begin < first_batch ? first_batch : plan_.writes.size();
    WriteBatch batch;
    for (size_t i = begin; i < end; ++i) batch.writes.push_back(std::move(plan_.writes[i]));
    Commit(backend_, call_, std::move(batch),
           [self = shared_from_this()](std::vector<WriteResult> results) {
             self->OnCommitted(std::move(results));
           });
  }

  void OnCommitted(std::vector<WriteResult> results) {
    absl::c_move(results, std::back_inserter(results_));
    if (results_.size() < plan_.writes.size()) {
      CommitNextWrites();
    } else {
      Conclude();
    }
  }

  void Conclude() {
    const auto has_failed = [](const WriteResult& result) { return !result.status.ok(); };
    const auto first_failure = absl::c_find_if(results_, has_failed);
    if (first_failure != results_.end()) {
      const std::string outcome = absl::StrCat(absl::c_count_if(results_, has_failed), " of ",
                                               results_.size(), " objects failed");
      FailAt(first_failure - results_.begin(), outcome);
      return;
    }
    const Encoding encoding{request_.options().as_json(), backend_.worker};
    encoding.Run(call_, [self = shared_from_this(), encoding] {
      self->call_.Reply(EncodeResults(self->TakeResultsInManifestOrder(), encoding));
    });
  }

  // Each result gains the warnings of its manifest.
  std::vector<WriteResult> TakeResultsInManifestOrder() {
    std::vector<WriteResult> results(results_.size());
    for (size_t i = 0; i < results_.size(); ++i) {
      absl::c_copy(plan_.manifests[i].warnings, std::back_inserter(results_[i].warnings));
      results[plan_.places[i]] = std::move(results_[i]);
    }
    return results;
  }

  // The reply carries the first object, and as many more as fit in one message. A caller that asks
  // for JSON gets them all.
  static std::string EncodeResults(std::vector<WriteResult> results, Encoding encoding) {
    std::vector<ObjectPtr> objects;
    objects.reserve(results.size());
    for (WriteResult& result : results) objects.push_back(std::move(result.object));
    twin::BatchResponse response = ToTwin(results);
    size_t stored_bytes = 0;
    for (size_t i = 0; i < objects.size(); ++i) {
      if (objects[i] == nullptr) continue;
      stored_bytes += FramedSize(*objects[i]);
      const bool fits = i == 0 || encoding.as_json || stored_bytes <= kMaxBatchBytes;
      if (fits) {
        response.mutable_results(static_cast<int>(i))->set_object(encoding.Wrap(*objects[i]));
      }
    }
    return response.SerializeAsString();
  }

  // Ends the call with the refusal of the object at `index`, and its line in the manifest.
  // `outcome` says what became of the manifest as a whole.
  void FailAt(size_t index, absl::string_view outcome) {
    const Manifest& manifest = plan_.manifests[index];
    const absl::Status& refusal = results_[index].status;
    const ErrorDetails details = DetailsOf(refusal);
    const std::string field = details.causes.empty() ? "" : details.causes.front().field;
    std::string message =
        absl::StrCat(manifest.Locate(manifest.PathInFile(field)), ": ", refusal.message());
    if (plan_.manifests.size() > 1) message = absl::StrCat(outcome, "; ", message);
    call_.Finish(ApiError(refusal.code(), message, details));
  }

  const Backend backend_;
  const ServerCall call_;
  const SharedCatalog catalog_;
  const twin::ApplyRequest request_;
  ApplyPlan plan_;  // A write that has been committed keeps only its kind.
  // The results of the dry run, and then those of the writes so far, in the order of the plan.
  std::vector<WriteResult> results_;
};

void ServeApply(Backend backend, const ServerCall& call, const SharedCatalog& catalog,
                twin::ApplyRequest request) {
  auto apply = std::make_shared<ApplyCall>(backend, call, catalog, std::move(request));
  backend.worker.Post([apply = std::move(apply)] { apply->Start(); });
}

}  // namespace

void AddApplyMethod(Server& server, Backend backend) {
  AddClusterMethod<twin::ApplyRequest>(server, backend, "Apply", ServeApply);
}

}  // namespace pinnace::api_server
