#include "services/api-server/store/pager.h"

#include <algorithm>
#include <utility>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "libs/api/errors.h"
#include "services/api-server/store/filter.h"

namespace pinnace {
namespace {

// A token is VERSION.SNAPSHOT.OFFSET.
constexpr char kTokenVersion[] = "v1";

std::string ScopeOf(const std::string& owner, const Selection& selection) {
  return absl::StrCat(owner, "\n", selection.kind->number, "\n", selection.ns, "\n",
                      selection.label_selector, "\n", selection.field_selector, "\n",
                      absl::StrJoin(selection.nodes, ","));
}

// What `filter` selected at revision `at`, in key order.
std::vector<ObjectPtr> SelectAt(const Filter& filter, const ObjectTable& table,
                                const History& history, Revision at) {
  std::vector<ObjectPtr> selected = filter.Select(table);
  std::erase_if(selected, [at](const ObjectPtr& object) { return object->revision() > at; });
  const auto unchanged = std::ssize(selected);
  for (History::Position next = history.FirstAfter(at); next < history.end(); ++next) {
    const ObjectPtr& before = history.at(next).before;
    if (before && before->revision() <= at && filter.Matches(*before)) selected.push_back(before);
  }
  const auto by_key = [](const ObjectPtr& a, const ObjectPtr& b) {
    return std::pair(a->ns(), a->name()) < std::pair(b->ns(), b->name());
  };
  std::sort(selected.begin() + unchanged, selected.end(), by_key);
  std::inplace_merge(selected.begin(), selected.begin() + unchanged, selected.end(), by_key);
  return selected;
}

}  // namespace

absl::StatusOr<CountedPage> Pager::List(const std::string& owner, const ListRequest& request,
                                        size_t max_bytes, const History& history, Revision at) {
  const absl::StatusOr<Filter> filter = Filter::Parse(request.selection);
  if (!filter.ok()) return filter.status();
  std::string scope = ScopeOf(owner, request.selection);
  if (!request.continue_token.empty()) return Continue(scope, request, max_bytes);
  if (at < history.floor() || at > store_.revision()) {
    return TooOldError(absl::StrCat("too old resource version: ", at, " (", history.floor(), ")"));
  }

  Snapshot snapshot{.id = absl::StrCat(absl::Hex(env_.random.Next())),
                    .scope = std::move(scope),
                    .revision = at,
                    .objects = SelectAt(*filter, store_.objects(filter->kind()), history, at)};
  CountedPage page = Cut(snapshot, 0, request.limit, max_bytes);
  if (page.remaining > 0) Keep(std::move(snapshot));
  return page;
}

absl::StatusOr<CountedPage> Pager::Continue(const std::string& scope, const ListRequest& request,
                                            size_t max_bytes) const {
  const std::vector<absl::string_view> parts =
      absl::StrSplit(request.continue_token, absl::MaxSplits('.', 2));
  size_t offset = 0;
  if (parts.size() != 3 || parts[0] != kTokenVersion || !absl::SimpleAtoi(parts[2], &offset)) {
    return BadRequestError("invalid continue token: pass the last page's token unchanged");
  }
  for (const auto& [number, snapshot] : snapshots_) {
    if (snapshot.id != parts[1]) continue;
    if (snapshot.scope != scope || offset > snapshot.objects.size()) {
      return BadRequestError("invalid continue token: it belongs to another list");
    }
    return Cut(snapshot, offset, request.limit, max_bytes);
  }
  return TooOldError("the continue token is too old: start the list again without it");
}

CountedPage Pager::Cut(const Snapshot& snapshot, size_t offset, int64_t limit, size_t max_bytes) {
  CountedPage page;
  page.revision = snapshot.revision;
  for (size_t bytes = 0; offset < snapshot.objects.size(); ++offset) {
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

void Pager::Keep(Snapshot snapshot) {
  size_t pointers = 0;
  for (const auto& [number, kept] : snapshots_) pointers += kept.objects.size();
  while (snapshots_.size() >= kMaxSnapshots || pointers > kMaxPointers) {
    pointers -= snapshots_.begin()->second.objects.size();
    snapshots_.erase(snapshots_.begin());
  }
  const uint64_t number = ++kept_;
  snapshot.expiry = env_.executor.RunAfter(kLifetime, [this, number] { snapshots_.erase(number); });
  snapshots_.emplace(number, std::move(snapshot));
}

}  // namespace pinnace
