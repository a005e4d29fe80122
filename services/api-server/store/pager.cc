#include "services/api-server/store/pager.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "libs/object/errors.h"
#include "services/api-server/store/filter.h"

namespace pinnace::api_server {
namespace {

// A continue token is VERSION.SNAPSHOT.OFFSET.
constexpr char kTokenVersion[] = "v1";

std::string ScopeOf(const std::string& owner, const Selection& selection) {
  return absl::StrCat(owner, "\n", selection.kind->group, "\n", selection.kind->plural, "\n",
                      selection.version, "\n", selection.ns, "\n", selection.label_selector, "\n",
                      selection.field_selector, "\n", absl::StrJoin(selection.nodes, ","));
}

bool KeyPrecedes(const ObjectPtr& a, const ObjectPtr& b) {
  return std::pair(a->ns(), a->name()) < std::pair(b->ns(), b->name());
}

// Whether the change replaced one of `objects`, which were selected at revision `at`.
bool MakesStale(const Change& change, const std::vector<ObjectPtr>& objects, Revision at) {
  const ObjectPtr& replaced = change.before;
  if (!replaced || replaced->revision() > at || &replaced->kind() != &objects.front()->kind()) {
    return false;
  }
  return absl::c_binary_search(objects, replaced, KeyPrecedes);
}

// Returns what `filter` selected at revision `at`, in key order.
std::vector<ObjectPtr> SelectAt(const Filter& filter, const ObjectTable& table,
                                const History& history, Revision at) {
  std::vector<ObjectPtr> selected = filter.Select(table);
  std::erase_if(selected, [at](const ObjectPtr& object) { return object->revision() > at; });
  // The objects that have changed since `at` come from the history, and are merged in.
  const auto unchanged = std::ssize(selected);
  for (History::Position next = history.FirstAfter(at); next < history.end(); ++next) {
    const ObjectPtr& before = history.at(next).before;
    if (before && before->revision() <= at && filter.Matches(*before)) selected.push_back(before);
  }
  std::sort(selected.begin() + unchanged, selected.end(), KeyPrecedes);
  std::inplace_merge(selected.begin(), selected.begin() + unchanged, selected.end(), KeyPrecedes);
  return selected;
}

}  // namespace

absl::StatusOr<CountedPage> Pager::List(const std::string& owner, const ListRequest& request,
                                        size_t max_bytes, const History& history, Revision at) {
  const absl::StatusOr<Filter> filter = Filter::Parse(catalog_, request.selection);
  if (!filter.ok()) return filter.status();
  std::string scope = ScopeOf(owner, request.selection);
  if (!request.continue_token.empty()) return Continue(scope, request, max_bytes);
  if (at < history.floor() || at > store_.revision()) {
    return ExpiredError(absl::StrCat("too old resource version: ", at, " (", history.floor(), ")"));
  }

  Snapshot snapshot{.id = absl::StrCat(absl::Hex(env_.random.Next())),
                    .scope = std::move(scope),
                    .revision = at,
                    .objects = SelectAt(*filter, store_.objects(*filter->kind()), history, at)};
  CountedPage page = PageOf(snapshot, /*offset=*/0, request.limit, max_bytes);
  if (page.remaining == 0) return page;

  for (History::Position next = history.FirstAfter(at); next < history.end(); ++next) {
    CountIfStale(snapshot, history.at(next));
  }
  snapshots_.push_front(std::move(snapshot));
  MarkUsed(snapshots_.begin(), Use::kBegun);
  EnforceLimits();
  return page;
}

void Pager::OnChanges(const std::vector<Change>& changes) {
  const size_t stale_before = stale_bytes_;
  for (Snapshot& snapshot : snapshots_) {
    for (const Change& change : changes) CountIfStale(snapshot, change);
  }
  if (stale_bytes_ > stale_before) EnforceLimits();
}

void Pager::CountIfStale(Snapshot& snapshot, const Change& change) {
  if (!MakesStale(change, snapshot.objects, snapshot.revision)) return;
  const Revision revision = change.before->revision();
  const size_t bytes = sizeof(Object) + change.before->bytes().size();
  int& holders = holders_[revision];
  if (holders == 0) stale_bytes_ += bytes;
  ++holders;
  snapshot.stale_holds.emplace_back([this, revision, bytes] {
    int& remaining_holders = holders_[revision];
    --remaining_holders;
    if (remaining_holders > 0) return;
    holders_.erase(revision);
    stale_bytes_ -= bytes;
  });
}

absl::StatusOr<CountedPage> Pager::Continue(const std::string& scope, const ListRequest& request,
                                            size_t max_bytes) {
  const std::vector<absl::string_view> parts =
      absl::StrSplit(request.continue_token, absl::MaxSplits('.', 2));
  size_t offset = 0;
  if (parts.size() != 3 || parts[0] != kTokenVersion || !absl::SimpleAtoi(parts[2], &offset)) {
    return BadRequestError("invalid continue token: pass the last page's token unchanged");
  }
  const auto snapshot = std::ranges::find(snapshots_, std::string(parts[1]), &Snapshot::id);
  if (snapshot == snapshots_.end()) {
    return ExpiredError("the continue token is too old: start the list again without it");
  }
  if (snapshot->scope != scope || offset > snapshot->objects.size()) {
    return BadRequestError("invalid continue token: it belongs to another list");
  }
  CountedPage page = PageOf(*snapshot, offset, request.limit, max_bytes);
  MarkUsed(snapshot, page.remaining > 0 ? Use::kContinued : Use::kFinished);
  if (page.remaining == 0) EnforceLimits();
  return page;
}

CountedPage Pager::PageOf(const Snapshot& snapshot, size_t offset, int64_t limit,
                          size_t max_bytes) {
  CountedPage page;
  page.revision = snapshot.revision;
  size_t bytes = 0;
  for (; offset < snapshot.objects.size(); ++offset) {
    if (limit > 0 && std::ssize(page.objects) == limit) break;
    const ObjectPtr& object = snapshot.objects[offset];
    bytes += FramedSize(*object);
    if (bytes > max_bytes && !page.objects.empty()) break;
    page.objects.push_back(object);
  }
  page.remaining = static_cast<int64_t>(snapshot.objects.size() - offset);
  if (page.remaining > 0) {
    page.continue_token = absl::StrCat(kTokenVersion, ".", snapshot.id, ".", offset);
  }
  return page;
}

void Pager::MarkUsed(Snapshots::iterator snapshot, Use use) {
  snapshot->use = use;
  ++uses_;
  snapshot->last_use = uses_;
  snapshot->expiry =
      env_.executor.RunAfter(kLifetime, [this, snapshot] { snapshots_.erase(snapshot); });
  if (use == Use::kFinished) {
    snapshot->abandonment.Cancel();
    return;
  }
  snapshot->abandonment = env_.executor.RunAfter(kAbandonAfter, [this, snapshot] {
    snapshot->use = Use::kAbandoned;
    EnforceLimits();
  });
}

void Pager::EnforceLimits() {
  size_t pointers = 0;
  for (const Snapshot& snapshot : snapshots_) pointers += snapshot.objects.size();
  const auto too_many = [&] {
    return snapshots_.size() > kMaxSnapshots || pointers > kMaxPointers;
  };
  if (!too_many() && stale_bytes_ <= kMaxStaleBytes) return;

  snapshots_.sort([](const Snapshot& a, const Snapshot& b) {
    return std::pair(a.use, a.last_use) < std::pair(b.use, b.last_use);
  });
  const Snapshot& last = snapshots_.back();
  const bool last_is_in_use = last.use == Use::kBegun || last.use == Use::kContinued;
  const Snapshot* spared = last_is_in_use ? &last : nullptr;
  for (auto snapshot = snapshots_.begin(); snapshot != snapshots_.end();) {
    const bool too_stale = stale_bytes_ > kMaxStaleBytes && !snapshot->stale_holds.empty();
    const bool crowded_out = too_many() && snapshot->last_use != uses_;
    const bool is_dropped = &*snapshot != spared && (too_stale || crowded_out);
    if (!is_dropped) {
      ++snapshot;
      continue;
    }
    pointers -= snapshot->objects.size();
    snapshot = snapshots_.erase(snapshot);
  }
}

}  // namespace pinnace::api_server
