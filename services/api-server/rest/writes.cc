#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "pinnace/v1/status.pb.h"
#include "pinnace/v1/subresources.pb.h"
#include "services/api-server/rest/body.h"
#include "services/api-server/rest/options.h"
#include "services/api-server/rest/verbs.h"

namespace pinnace::api_server::rest {
namespace {

using Effect = WriteResult::Effect;

// The core serves others between two batches of a collection's deletion.
constexpr size_t kDeletionsPerBatch = 500;

// Commits one write, and has `answer(call, result)` answer if it succeeds.
template <typename Answer>
absl::Status Submit(const CallPtr& call, Write write, Answer answer) {
  WriteBatch batch;
  batch.writes.push_back(std::move(write));
  Commit(call, std::move(batch), [answer](const CallPtr& done, std::vector<WriteResult> results) {
    const WriteResult& result = results.front();
    done->warnings.insert(done->warnings.end(), result.warnings.begin(), result.warnings.end());
    if (!result.status.ok()) return done->Fail(result.status);
    answer(*done, result);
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

// Once an object of any other kind is gone, its deletion is answered with a Status.
bool ShowsDeletedObject(const Kind& kind) {
  return &kind == &kinds::kPod || &kind == &kinds::kNamespace || &kind == &kinds::kService ||
         &kind == &kinds::kServiceAccount || &kind == &kinds::kPersistentVolumeClaim;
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

// Reads the body into `message`, which must be about the object that the path names, if it names
// one. Gives the write that the query describes.
absl::StatusOr<Write> ReadWrite(Call& call, Message& message) {
  absl::StatusOr<Write> write = ReadWriteOptions(call.route, call.request);
  if (!write.ok()) return write;
  if (absl::Status status =
          DecodeBody(call.request, write->field_validation, message, call.warnings);
      !status.ok()) {
    return status;
  }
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

// Deletes the objects of `page` from `next` on, each as `model` says, and answers with the page.
void DeleteFrom(const CallPtr& call, Write model, CountedPage page, size_t next) {
  if (next == page.objects.size()) return ReplyWithList(call, std::move(page));
  WriteBatch batch{.return_objects = false};
  for (const size_t end = std::min(next + kDeletionsPerBatch, page.objects.size()); next < end;
       ++next) {
    batch.writes.emplace_back(model).key = page.objects[next]->key();
  }
  Commit(call, std::move(batch),
         [model = std::move(model), page = std::move(page), next](
             const CallPtr& done, const std::vector<WriteResult>& results) mutable {
           for (const WriteResult& result : results) {
             if (!result.status.ok() && !absl::IsNotFound(result.status)) {
               return done->Fail(result.status);
             }
           }
           DeleteFrom(done, std::move(model), std::move(page), next);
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
  return Submit(call, *std::move(write), AnswerWithObject);
}

absl::Status ServePatch(const CallPtr& call) {
  absl::StatusOr<Write> write = ReadWriteOptions(call->route, call->request);
  if (!write.ok()) return write.status();
  absl::StatusOr<Write::Action> patch =
      DecodePatch(call->request, call->route.subresource, write->field_validation, call->warnings);
  if (!patch.ok()) return patch.status();
  write->action = *std::move(patch);
  return Submit(call, *std::move(write), AnswerWithObject);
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
  return Submit(call, *std::move(write), AnswerCreated);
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
  return Submit(call, *std::move(write), AnswerCreated);
}

absl::Status ServeDelete(const CallPtr& call) {
  const absl::StatusOr<v1::DeleteOptions> options = ReadDeleteOptions(*call);
  if (!options.ok()) return options.status();
  absl::StatusOr<Write> write = DeletionFor(call->route, *options, call->request.query);
  if (!write.ok()) return write.status();
  // Only a caller that uses the old option is told by the code that the deletion goes on.
  const int pending_code =
      options->has_orphan_dependents() && !options->orphan_dependents() ? 202 : 200;
  return Submit(call, *std::move(write),
                [pending_code](const Call& done, const WriteResult& result) {
                  const Object& object = *result.object;
                  if (result.effect != Effect::kRemoved)
                    return done.ReplyWithObject(pending_code, object);
                  if (ShowsDeletedObject(object.kind())) return done.ReplyWithObject(200, object);
                  done.ReplyWithMessage(200, RemovalStatus(object));
                });
}

absl::Status ServeDeleteCollection(const CallPtr& call) {
  absl::StatusOr<ListOptions> list = ReadListOptions(call->route, call->request.query);
  if (!list.ok()) return list.status();
  absl::StatusOr<v1::DeleteOptions> options = ReadDeleteOptions(*call);
  if (!options.ok()) return options.status();
  // A resourceVersion in the query is the list's.
  if (call->request.body.empty()) options->clear_preconditions();
  absl::StatusOr<Write> model = DeletionFor(call->route, *options, call->request.query);
  if (!model.ok()) return model.status();
  AskCore(
      call,
      [list = *std::move(list)](const Call& on_core) {
        return on_core.registry.List(on_core.request.caller, list.request, kUnboundedPage,
                                     list.exact ? list.revision : 0);
      },
      [model = *std::move(model)](const CallPtr& listed, absl::StatusOr<CountedPage> page) {
        if (!page.ok()) return listed->Fail(page.status());
        DeleteFrom(listed, model, *std::move(page), 0);
      });
  return absl::OkStatus();
}

}  // namespace pinnace::api_server::rest
