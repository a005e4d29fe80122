#include <utility>

#include "services/api-server/rest/options.h"
#include "services/api-server/rest/verbs.h"

namespace pinnace::api_server::rest {
namespace {

absl::StatusOr<ObjectPtr> GetTarget(const Call& call) {
  return call.registry.Get(call.request.caller, *call.route.kind, call.route.key);
}

void AnswerGet(const CallPtr& call, const absl::StatusOr<ObjectPtr>& object) {
  if (!object.ok()) return call->Fail(object.status());
  call->ReplyWithObject(200, **object);
}

absl::StatusOr<CountedPage> ListPageFor(const Call& call, const ListOptions& options) {
  absl::StatusOr<CountedPage> page = call.registry.List(
      call.request.caller, options.request, kUnboundedPage, options.exact ? options.revision : 0);
  // Kubernetes counts what remains only of a list without selectors.
  const Selection& selection = options.request.selection;
  if (page.ok() && !(selection.label_selector.empty() && selection.field_selector.empty())) {
    page->remaining = 0;
  }
  return page;
}

void AnswerList(const CallPtr& call, absl::StatusOr<CountedPage> page) {
  if (!page.ok()) return call->Fail(page.status());
  ReplyWithList(call, *std::move(page));
}

}  // namespace

absl::Status ServeGet(const CallPtr& call) {
  const absl::StatusOr<Revision> revision = RevisionOption(call->request.query);
  if (!revision.ok()) return revision.status();
  AwaitRevision(call, *revision, [](const CallPtr& ready, const absl::Status& reached) {
    if (!reached.ok()) return ready->Fail(reached);
    AskCore(ready, GetTarget, AnswerGet);
  });
  return absl::OkStatus();
}

absl::Status ServeList(const CallPtr& call) {
  const absl::StatusOr<ListOptions> options = ReadListOptions(call->route, call->request.query);
  if (!options.ok()) return options.status();
  auto list = [options = *options](const Call& on_core) { return ListPageFor(on_core, options); };
  AwaitRevision(call, options->revision,
                [list = std::move(list)](const CallPtr& ready, const absl::Status& reached) {
                  if (!reached.ok()) return ready->Fail(reached);
                  AskCore(ready, list, AnswerList);
                });
  return absl::OkStatus();
}

}  // namespace pinnace::api_server::rest
