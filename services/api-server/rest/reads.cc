#include <utility>

#include "services/api-server/rest/options.h"
#include "services/api-server/rest/verbs.h"

namespace pinnace::api_server::rest {
namespace {

absl::StatusOr<ObjectPtr> GetOnCore(const Call& call) {
  return call.registry.Get(call.request.caller, *call.route.kind, call.route.key);
}

void AnswerGet(const CallPtr& call, const absl::StatusOr<ObjectPtr>& object) {
  if (!object.ok()) {
    call->Fail(object.status());
    return;
  }
  call->ReplyWithObject(200, **object);
}

absl::StatusOr<CountedPage> ListOnCore(const Call& call, const ListOptions& options) {
  absl::StatusOr<CountedPage> page = ListObjects(call, options);
  // Kubernetes counts the remaining items only for a list without selectors.
  const Selection& selection = options.request.selection;
  const bool has_selector = !selection.label_selector.empty() || !selection.field_selector.empty();
  if (page.ok() && has_selector) {
    page->remaining = 0;
  }
  return page;
}

void AnswerList(const CallPtr& call, absl::StatusOr<CountedPage> page) {
  if (!page.ok()) {
    call->Fail(page.status());
    return;
  }
  ReplyWithList(call, *std::move(page));
}

}  // namespace

absl::StatusOr<CountedPage> ListObjects(const Call& call, const ListOptions& options) {
  const Revision at = options.exact ? options.revision : 0;
  return call.registry.List(call.request.caller, options.request, kUnboundedPage, at);
}

absl::Status ServeGet(const CallPtr& call) {
  const absl::StatusOr<Revision> revision = RevisionOption(call->request.query);
  if (!revision.ok()) return revision.status();
  AwaitRevision(call, *revision, [](const CallPtr& call, const absl::Status& reached) {
    if (!reached.ok()) {
      call->Fail(reached);
      return;
    }
    AskCore(call, GetOnCore, AnswerGet);
  });
  return absl::OkStatus();
}

absl::Status ServeList(const CallPtr& call) {
  const absl::StatusOr<ListOptions> options = ReadListOptions(call->route, call->request.query);
  if (!options.ok()) return options.status();
  auto list = [options = *options](const Call& call) { return ListOnCore(call, options); };
  AwaitRevision(call, options->revision,
                [list = std::move(list)](const CallPtr& call, const absl::Status& reached) {
                  if (!reached.ok()) {
                    call->Fail(reached);
                    return;
                  }
                  AskCore(call, list, AnswerList);
                });
  return absl::OkStatus();
}

}  // namespace pinnace::api_server::rest
