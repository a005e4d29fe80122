#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/kinds/core/pod_admission.h"
#include "libs/kinds/manifests/manifest.h"
#include "libs/rpc/write_wire.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/grpc/backend.h"

namespace pinnace::api_server {
namespace {

absl::StatusOr<std::vector<Manifest>> Read(const twin::ApplyRequest& request) {
  const twin::FieldValidation validation = request.options().field_validation();
  absl::StatusOr<std::vector<Manifest>> manifests =
      ReadManifests(request.manifest(), "manifest",
                    {.allow_unknown_fields = validation == twin::FIELD_VALIDATION_WARN ||
                                             validation == twin::FIELD_VALIDATION_IGNORE});
  if (!manifests.ok()) return manifests;
  if (manifests->empty()) return BadRequestError("manifest: it holds no object");
  if (manifests->size() > kMaxWritesPerBatch) {
    return TooLargeError(absl::StrCat("a manifest may hold ", kMaxWritesPerBatch, " objects, not ",
                                      manifests->size(), ": send several"));
  }
  return manifests;
}

// One call to Apply. Several objects are tried in a dry run first, so that an invalid one stops
// all.
class Application : public std::enable_shared_from_this<Application> {
 public:
  Application(Backend backend, ServerCall call) : backend_(backend), call_(std::move(call)) {}

  void Start(const twin::ApplyRequest& request) {
    if (absl::Status status = Plan(request); !status.ok()) {
      call_.Finish(status);
      return;
    }
    if (writes_.size() == 1 || request.options().dry_run()) return Apply();
    WriteBatch rehearsal{.writes = writes_, .return_objects = false};
    for (Write& write : rehearsal.writes) write.dry_run = true;
    Commit(backend_, call_, std::move(rehearsal),
           [self = shared_from_this()](const std::vector<WriteResult>& results) {
             self->AfterRehearsal(results);
           });
  }

 private:
  absl::Status Plan(const twin::ApplyRequest& request) {
    const absl::StatusOr<Write> options =
        WriteDecoderFor(backend_, call_).Decode(request.options());
    if (!options.ok()) return options.status();
    absl::StatusOr<std::vector<Manifest>> manifests = Read(request);
    if (!manifests.ok()) return manifests.status();
    manifests_ = *std::move(manifests);
    for (const Manifest& manifest : manifests_) {
      const v1::ObjectMeta& metadata = MetadataOf(*manifest.message);
      if (metadata.name().empty()) {
        return BadRequestError(
            manifest.Explain("metadata.name", "required; to use generateName, call Create"));
      }
      const std::string& ns = request.namespace_();
      Write& write = writes_.emplace_back(*options);
      write.kind = manifest.kind;
      write.key = KeyFor(*manifest.kind, metadata.namespace_().empty() ? ns : metadata.namespace_(),
                         metadata.name());
      write.action = Write::Apply{WriteJson(manifest.json), request.force()};
    }
    return absl::OkStatus();
  }

  void AfterRehearsal(const std::vector<WriteResult>& results) {
    for (size_t i = 0; i < results.size(); ++i) {
      if (results[i].status.ok() || WaitsForAnEarlierOne(i, results[i].status)) continue;
      Fail(i, results[i].status, "nothing was applied");
      return;
    }
    Apply();
  }

  // Its namespace or its PriorityClass may be one that this manifest creates.
  bool WaitsForAnEarlierOne(size_t index, const absl::Status& refusal) const {
    return std::any_of(writes_.begin(), writes_.begin() + index, [&](const Write& earlier) {
      if (earlier.kind == &kinds::kPriorityClass) {
        return LacksPriorityClass(refusal, earlier.key.name);
      }
      return absl::IsNotFound(refusal) && earlier.kind == &kinds::kNamespace &&
             earlier.key.name == writes_[index].key.ns;
    });
  }

  void Apply() {
    Commit(backend_, call_, {.writes = std::move(writes_)},
           [self = shared_from_this()](std::vector<WriteResult> results) {
             self->Answer(std::move(results));
           });
  }

  void Answer(std::vector<WriteResult> results) {
    const auto failed = [](const WriteResult& result) { return !result.status.ok(); };
    if (const auto first = std::find_if(results.begin(), results.end(), failed);
        first != results.end()) {
      Fail(first - results.begin(), first->status,
           absl::StrCat(std::count_if(results.begin(), results.end(), failed), " of ",
                        results.size(), " objects failed"));
      return;
    }
    size_t bytes = 0;
    for (size_t i = 0; i < results.size(); ++i) {
      const std::vector<std::string>& warnings = manifests_[i].warnings;
      results[i].warnings.insert(results[i].warnings.end(), warnings.begin(), warnings.end());
      if (results[i].object) bytes += FramedSize(*results[i].object);
      if (i > 0 && bytes > kMaxBatchBytes) results[i].object = nullptr;
    }
    call_.Reply(ToTwin(results).SerializeAsString());
  }

  void Fail(size_t index, const absl::Status& status, absl::string_view outcome) {
    const ErrorDetails details = DetailsOf(status);
    const std::string field = details.causes.empty() ? "" : details.causes.front().field;
    std::string message = absl::StrCat(manifests_[index].Locate(field), ": ", status.message());
    if (manifests_.size() > 1) {
      message = absl::StrCat(outcome, "; ", message);
    }
    call_.Finish(ApiError(status.code(), message, details));
  }

  const Backend backend_;
  const ServerCall call_;
  std::vector<Manifest> manifests_;
  std::vector<Write> writes_;  // One for each manifest.
};

}  // namespace

void AddApplyMethod(Server& server, Backend backend) {
  AddMethod<twin::ApplyRequest>(
      server, "Apply", [backend](const ServerCall& call, twin::ApplyRequest request) {
        backend.worker.Post([backend, call, request = std::move(request)] {
          std::make_shared<Application>(backend, call)->Start(request);
        });
      });
}

}  // namespace pinnace::api_server
