#include <utility>

#include "services/api-server/rest/options.h"
#include "services/api-server/rest/verbs.h"

namespace pinnace::api_server::rest {
namespace {

void GetAndAnswer(const CallPtr& call) {
  Reply<ObjectPtr> reply = ReplyOnFront<ObjectPtr>(
      call,
      [](const CallPtr& call, const ObjectPtr& object) { call->ReplyWithObject(200, *object); });
  // The task has copies, because the call may end as soon as the registry has replied.
  const Route& route = call->route;
  call->core.Post([&registry = call->registry, caller = call->request.caller, kind = route.kind,
                   version = route.version(), key = route.key, reply = std::move(reply)]() mutable {
    registry.GetInVersion(caller, *kind, version, key, std::move(reply));
  });
}

void ListAndAnswer(const CallPtr& call, const ListOptions& options) {
  const Selection& selection = options.request.selection;
  const bool has_selector = !selection.label_selector.empty() || !selection.field_selector.empty();
  ListObjects(call, options, [has_selector](const CallPtr& call, CountedPage page) {
    // Kubernetes counts the remaining items only for a list without selectors.
    if (has_selector) page.remaining = 0;
    ReplyWithList(call, std::move(page));
  });
}

}  // namespace

void ListObjects(const CallPtr& call, const ListOptions& options, AfterList then) {
  const Revision at = options.exact ? options.revision : 0;
  Reply<CountedPage> reply = ReplyOnFront<CountedPage>(call, std::move(then));
  call->core.Post([&registry = call->registry, caller = call->request.caller,
                   request = options.request, at, reply = std::move(reply)]() mutable {
    registry.ListInVersion(caller, std::move(request), kUnboundedPage, at, std::move(reply));
  });
}

absl::Status ServeGet(const CallPtr& call) {
  const absl::StatusOr<Revision> revision = RevisionOption(call->request.query);
  if (!revision.ok()) return revision.status();
  AwaitRevision(call, *revision, [](const CallPtr& call, const absl::Status& reached) {
    if (!reached.ok()) {
      call->Fail(reached);
      return;
    }
    GetAndAnswer(call);
  });
  return absl::OkStatus();
}

absl::Status ServeList(const CallPtr& call) {
  const absl::StatusOr<ListOptions> options = ReadListOptions(call->route, call->request.query);
  if (!options.ok()) return options.status();
  AwaitRevision(call, options->revision,
                [options = *options](const CallPtr& call, const absl::Status& reached) {
                  if (!reached.ok()) {
                    call->Fail(reached);
                    return;
                  }
                  ListAndAnswer(call, options);
                });
  return absl::OkStatus();
}

}  // namespace pinnace::api_server::rest
