#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"
#include "libs/object/errors.h"
#include "services/api-server/journal/memory_journal.h"
#include "services/api-server/registry/registry.h"
#include "tests/support/builders.h"
#include "tests/support/status_matchers.h"

// The fixture of the tests of the registry and of the libraries below it.
namespace pinnace::api_server {

inline const Identity kAdmin{.role = Identity::Role::kAdmin, .name = "admin"};

// Returns the reason of an error, as Kubernetes names it, or "ok".
inline std::string ReasonOf(const absl::Status& status) {
  return status.ok() ? "ok" : DetailsOf(status).reason;
}
inline std::string ReasonOf(const WriteResult& result) { return ReasonOf(result.status); }

// Records all that one watch is told.
struct RecordedWatch {
  // Returns the events so far: "+NAME" if added, "~NAME" if modified and "-NAME" if deleted.
  std::vector<std::string> Events() const {
    std::vector<std::string> events;
    for (const WatchBatch& batch : batches) {
      for (const auto& [type, object] : batch.events) {
        const char sign = "+~-"[static_cast<int>(type)];
        events.push_back(sign + std::string(object->name()));
      }
    }
    return events;
  }

  std::unique_ptr<WatchStream> stream;
  bool reading = true;  // Whether the watch asks for each next batch at once.
  std::vector<WatchBatch> batches;
  absl::Status end;
};

// A registry on virtual time. Its helpers let time pass until the answer has come.
class RegistryFixture : public testing::Test {
 protected:
  using Results = absl::StatusOr<std::vector<WriteResult>>;

  RegistryFixture() { Restart(); }

  // Crashes the registry, and starts another on the same disk.
  void Restart(const RegistryOptions& options = {}) {
    registry_.reset();
    journal_.emplace(time_.environment(), disk_);
    registry_.emplace(time_.environment(), *journal_, options);
    AwaitReady();
  }

  void AwaitReady() {
    EXPECT_TRUE(time_.RunUntil([&] { return registry_->ready(); }, absl::Minutes(1)));
  }

  // Sends a batch without waiting. The answer appears in the returned optional.
  std::shared_ptr<std::optional<Results>> Send(WriteBatch batch, const Identity& caller = kAdmin) {
    auto answer = std::make_shared<std::optional<Results>>();
    registry_->Commit(caller, std::move(batch),
                      [answer](Results results) { *answer = std::move(results); });
    return answer;
  }

  Results CommitBatch(WriteBatch batch, const Identity& caller = kAdmin) {
    const auto answer = Send(std::move(batch), caller);
    EXPECT_TRUE(time_.RunUntil([&] { return answer->has_value(); }, absl::Seconds(1)));
    return answer->value();
  }

  WriteResult Commit(Write write, const Identity& caller = kAdmin) {
    Results results = CommitBatch({.writes = {std::move(write)}}, caller);
    return results.ok() ? results->front() : WriteResult{.status = results.status()};
  }

  // Commits a write that must succeed, and returns its object.
  ObjectPtr Must(Write write) {
    const WriteResult result = Commit(std::move(write));
    EXPECT_THAT(result.status, test::IsOk());
    return result.object;
  }

  ObjectPtr Create(const Message& object) { return Must(Write::ToCreate(object)); }

  // Returns a write of `action` to the object, with no preconditions.
  static Write To(const ObjectPtr& object, Write::Action action) {
    return {.kind = &object->kind(), .key = object->key(), .action = std::move(action)};
  }

  static Write ToPatch(const ObjectPtr& object, std::string json,
                       Subresource subresource = Subresource::kNone) {
    return To(object, Write::Patch{.json = std::move(json), .subresource = subresource});
  }

  // Returns the version of the object that readers see, or null.
  ObjectPtr Stored(const ObjectPtr& object) {
    return registry_->Get(kAdmin, object->kind(), object->key()).value_or(nullptr);
  }

  std::unique_ptr<RecordedWatch> Watch(WatchRequest request, const Identity& caller = kAdmin) {
    auto watch = std::make_unique<RecordedWatch>();
    const auto on_batch = [&watch = *watch](WatchBatch batch) {
      watch.batches.push_back(std::move(batch));
      if (watch.reading) watch.stream->Next();
    };
    const auto on_end = [&watch = *watch](const absl::Status& why) { watch.end = why; };
    watch->stream = registry_->Watch(caller, std::move(request), {on_batch, on_end});
    time_.RunUntilIdle();
    return watch;
  }

  VirtualTime time_;
  MemoryDisk disk_;
  std::optional<MemoryJournal> journal_;
  std::optional<Registry> registry_;
};

}  // namespace pinnace::api_server
