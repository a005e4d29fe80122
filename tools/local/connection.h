#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "libs/base/event_loop.h"
#include "libs/client/client.h"
#include "libs/rpc/channel.h"

namespace pinnace::local {

// An administrator's connection to the cluster in a folder. Each call blocks until it is answered.
//
//   absl::StatusOr<std::unique_ptr<Connection>> cluster = Connection::Open(folder);
//   if (!cluster.ok()) return cluster.status();
//   absl::StatusOr<ListPage> pods = (*cluster)->List({.kind = &kinds::kPod});
//
// When the api-server cannot be reached, the error is Unavailable and says how to start it.
class Connection {
 public:
  // Fails if the folder holds no cluster. The api-server is first contacted by a call.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::filesystem::path& folder);

  absl::StatusOr<ObjectPtr> Get(const Kind& kind, ObjectKey key);
  // Every page, joined into one.
  absl::StatusOr<ListPage> List(const Selection& selection);
  absl::StatusOr<std::vector<WriteResult>> Commit(WriteBatch batch);
  // One write. Its refusal is returned as the error.
  absl::StatusOr<WriteResult> Commit(Write write);

  // Passes each batch to `on_batch` until that says kStop (giving OK), the watch ends (giving its
  // error), or `timeout` passes (giving DeadlineExceeded).
  enum class Next { kContinue, kStop };
  absl::Status Watch(WatchRequest request, absl::FunctionRef<Next(const WatchBatch&)> on_batch,
                     absl::Duration timeout = absl::InfiniteDuration());

  // A unary call of any service, in bytes.
  absl::StatusOr<std::string> Call(const std::string& method, const Message& request);
  // These two begin a call that streams. Its callbacks run while the loop does.
  std::unique_ptr<DuplexCall> Stream(const std::string& method);
  std::unique_ptr<DuplexCall> CallAgent(absl::string_view method);
  // Its next reply, or nothing after the last.
  absl::StatusOr<std::optional<std::string>> Read(DuplexCall& call);
  // Waits for an api-server that is loading, or for one of several to become active.
  absl::Status AwaitServing(absl::Duration patience);
  // `status`, with what to do about it if it means that the api-server cannot be reached.
  absl::Status Explained(const absl::Status& status) const;

  const std::string& address() const { return options_.address; }
  // For a caller that has several things in flight at once. Replies arrive while the loop runs.
  Client& client() { return *client_; }
  EventLoop& loop() { return loop_; }

 private:
  Connection(std::filesystem::path folder, ChannelOptions options);

  template <typename T>
  absl::StatusOr<T> Await(absl::FunctionRef<void(Reply<T>)> call);

  const std::filesystem::path folder_;
  const ChannelOptions options_;
  EventLoop loop_;
  std::unique_ptr<Client> client_;
  std::optional<Channel> channel_;
};

}  // namespace pinnace::local
