#include <memory>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "pinnace/v1/custom_object.pb.h"
#include "pinnace/v1/status.pb.h"
#include "pinnace/v1/subresources.pb.h"
#include "services/api-server/registry/delete_collection.h"
#include "services/api-server/rest/body.h"
#include "services/api-server/rest/options.h"
#include "services/api-server/rest/verbs.h"
#include "services/api-server/write/precondition.h"

namespace pinnace::api_server::rest {
namespace {

using Effect = WriteResult::Effect;

// Commits one write. If the write succeeds, `answer(call, result)` answers the call. Otherwise the
// call fails with the write's error.
template <typename Answer>
absl::Status CommitOne(const CallPtr& call, Write write, Answer answer) {
  WriteBatch batch;
  batch.writes.push_back(std::move(write));
  Commit(call, std::move(batch), [answer](const CallPtr& call, std::vector<WriteResult> results) {
    const WriteResult& result = results.front();
    call->warnings.insert(call->warnings.end(), result.warnings.begin(), result.warnings.end());
    if (!result.status.ok()) {
      const Route& route = call->route;
      const bool sent_custom_object = route.kind->custom() && route.verb != Route::Verb::kPatch;
      call->Fail(sent_custom_object ? WordAsDecodingError(*route.served, result.status)
                                    : result.status);
      return;
    }
    answer(*call, result);
  });
  return absl::OkStatus();
}

void AnswerWithObject(const Call& call, const WriteResult& result) {
  call.ReplyWithObject(result.effect == Effect::kCreated ? 201 : 200, *result.object);
}

void AnswerCreated(const Call& call, const WriteResult& /*result*/) {
  v1::Status status;
  status.set_status("Success");
  status.set_code(201);
  call.ReplyWithMessage(201, status);
}

// Whether a finished deletion is answered with the object, as Kubernetes does for these kinds. Any
// other kind's is answered with a Status.
bool ShowsDeletedObject(const Kind& kind) {
  return &kind == &kinds::kPod || &kind == &kinds::kNamespace || &kind == &kinds::kService ||
         &kind == &kinds::kServiceAccount || &kind == &kinds::kPersistentVolumeClaim ||
         &kind == &kinds::kCustomResourceDefinition;
}

v1::Status RemovalStatus(const Object& object) {
  v1::Status status;
  status.set_status("Success");
  v1::StatusDetails& details = *status.mutable_details();
  details.set_name(std::string(object.name()));
  details.set_group(std::string(object.kind().group));
  details.set_kind(std::string(object.kind().plural));
  details.set_uid(std::string(object.uid()));
  return status;
}

// Answers a deletion. `pending_code` is the HTTP code to use if the object is still there.
void AnswerDeletion(const Call& call, const WriteResult& result, int pending_code) {
  const Object& object = *result.object;
  if (result.effect != Effect::kRemoved) {
    call.ReplyWithObject(pending_code, object);
  } else if (ShowsDeletedObject(object.kind())) {
    call.ReplyWithObject(200, object);
  } else {
    call.ReplyWithMessage(200, RemovalStatus(object));
  }
}

// Decodes the body into `message`, and returns the write that the query describes, with no action
// yet. Fails if the body names another namespace or object than the path does.
absl::StatusOr<Write> ReadWrite(Call& call, Message& message) {
  absl::StatusOr<Write> write = ReadWriteOptions(call.route, call.request);
  if (!write.ok()) return write;
  const FieldValidation validation = write->field_validation;
  auto* custom = dynamic_cast<v1::CustomObject*>(&message);
  const absl::Status decoded =
      custom != nullptr
          ? DecodeCustomBody(call.request, *call.route.served, validation, *custom, call.warnings)
          : DecodeBody(call.request, validation, message, call.warnings);
  if (!decoded.ok()) return decoded;
  const v1::ObjectMeta& metadata = MetadataOf(message);
  const ObjectKey& key = call.route.key;
  if (!key.ns.empty() && !metadata.namespace_().empty() && metadata.namespace_() != key.ns) {
    return BadRequestError(
        "the namespace of the provided object does not match the namespace sent on the request");
  }
  if (!key.name.empty() && metadata.name() != key.name) {
    constexpr size_t kLongestName = 253;
    return BadRequestError(absl::StrCat(
        "the name of the object (", Truncate(metadata.name(), kLongestName),
        ") does not match the name on the URL (", Truncate(key.name, kLongestName), ")"));
  }
  return write;
}

absl::StatusOr<v1::DeleteOptions> ReadDeleteOptions(Call& call) {
  if (call.request.body.empty()) return DeleteOptionsInQuery(call.request.query);
  v1::DeleteOptions options;
  absl::Status status = DecodeBody(call.request, FieldValidation::kIgnore, options, call.warnings);
  if (!status.ok()) return status;
  return options;
}

// Deletes the objects of `page`, and then answers with the page.
void DeletePage(const CallPtr& call, Write deletion, CountedPage page) {
  std::vector<ObjectPtr> objects = page.objects;
  // The reply hands the call back to the HTTP thread. Until then it keeps `caller` alive.
  const Identity& caller = call->request.caller;
  Reply<DeletedObjects> reply = ReplyOnFront<DeletedObjects>(
      call,
      [page = std::move(page)](const CallPtr& call, const DeletedObjects& /*deleted*/) mutable {
        ReplyWithList(call, std::move(page));
      });
  call->core.Post([&registry = call->registry, &caller, deletion = std::move(deletion),
                   objects = std::move(objects), reply = std::move(reply)]() mutable {
    DeleteObjects(registry, caller, std::move(deletion), std::move(objects), std::move(reply));
  });
}

}  // namespace

absl::Status ServeCreateOrUpdate(const CallPtr& call) {
  const Route& route = call->route;
  const std::unique_ptr<Message> body = route.subresource == Subresource::kScale
                                            ? std::make_unique<v1::Scale>()
                                            : route.kind->NewMessage();
  absl::StatusOr<Write> write = ReadWrite(*call, *body);
  if (!write.ok()) return write.status();
  if (route.verb == Route::Verb::kCreate) {
    write->action = Write::Create{Encode(*body)};
  } else {
    write->action = Write::Update{Encode(*body), route.subresource};
  }
  return CommitOne(call, *std::move(write), AnswerWithObject);
}

absl::Status ServePatch(const CallPtr& call) {
  absl::StatusOr<Write> write = ReadWriteOptions(call->route, call->request);
  if (!write.ok()) return write.status();
  absl::StatusOr<Write::Action> patch =
      DecodePatch(call->request, call->route, write->field_validation, call->warnings);
  if (!patch.ok()) return patch.status();
  write->action = *std::move(patch);
  return CommitOne(call, *std::move(write), AnswerWithObject);
}

absl::Status ServeBind(const CallPtr& call) {
  v1::Binding binding;
  absl::StatusOr<Write> write = ReadWrite(*call, binding);
  if (!write.ok()) return write.status();
  const v1::ObjectMeta& metadata = binding.metadata();
  if (const std::string& kind = binding.target().kind(); !kind.empty() && kind != "Node") {
    FieldErrors errors;
    errors.NotSupported(FieldPath("target.kind"), kind, {"Node", ""});
    return InvalidError(Kind{.name = "Binding"}, metadata.name(), errors);
  }
  if (!metadata.annotations().empty()) {
    call->warnings.emplace_back("a Binding's annotations are not copied to the pod");
  }
  write->key.name = metadata.name();
  write->if_uid = metadata.uid();
  write->if_revision = RevisionPrecondition(metadata.resource_version());
  write->action = Write::Bind{binding.target().name()};
  return CommitOne(call, *std::move(write), AnswerCreated);
}

absl::Status ServeEvict(const CallPtr& call) {
  v1::Eviction eviction;
  if (const absl::StatusOr<Write> read = ReadWrite(*call, eviction); !read.ok()) {
    return read.status();
  }
  absl::StatusOr<Write> write =
      DeletionFor(call->route, eviction.delete_options(), call->request.query);
  if (!write.ok()) return write.status();
  write->action = Write::Evict{std::get<Write::Delete>(write->action)};
  return CommitOne(call, *std::move(write), AnswerCreated);
}

absl::Status ServeDelete(const CallPtr& call) {
  const absl::StatusOr<v1::DeleteOptions> options = ReadDeleteOptions(*call);
  if (!options.ok()) return options.status();
  absl::StatusOr<Write> write = DeletionFor(call->route, *options, call->request.query);
  if (!write.ok()) return write.status();
  // Only a caller that sets the old option orphanDependents=false is told, by a 202, that the
  // deletion is still going on.
  const bool uses_old_option = options->has_orphan_dependents() && !options->orphan_dependents();
  const int pending_code = uses_old_option ? 202 : 200;
  return CommitOne(call, *std::move(write),
                   [pending_code](const Call& call, const WriteResult& result) {
                     AnswerDeletion(call, result, pending_code);
                   });
}

absl::Status ServeDeleteCollection(const CallPtr& call) {
  absl::StatusOr<ListOptions> list = ReadListOptions(call->route, call->request.query);
  if (!list.ok()) return list.status();
  absl::StatusOr<v1::DeleteOptions> options = ReadDeleteOptions(*call);
  if (!options.ok()) return options.status();
  // A resourceVersion in the query is meant for the list, and is not a precondition.
  if (call->request.body.empty()) options->clear_preconditions();
  absl::StatusOr<Write> deletion = DeletionFor(call->route, *options, call->request.query);
  if (!deletion.ok()) return deletion.status();
  ListObjects(call, *list,
              [deletion = *std::move(deletion)](const CallPtr& call, CountedPage page) {
                DeletePage(call, deletion, std::move(page));
              });
  return absl::OkStatus();
}

}  // namespace pinnace::api_server::rest
