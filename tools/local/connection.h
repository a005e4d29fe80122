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

  // `version` is as in a Selection.
  absl::StatusOr<ObjectPtr> Get(const Kind& kind, ObjectKey key, absl::string_view version = "");
  // Returns all pages of the list, joined into one.
  absl::StatusOr<ListPage> List(const Selection& selection);
  absl::StatusOr<std::vector<WriteResult>> Commit(WriteBatch batch);
  // Commits one write. If the api-server refuses it, the refusal is returned as the error.
  absl::StatusOr<WriteResult> Commit(Write write);

  // Passes each batch to `on_batch`. Returns OK once `on_batch` says kStop, the watch's error if
  // the watch ends, or DeadlineExceeded after `timeout`.
  enum class Next { kContinue, kStop };
  absl::Status Watch(WatchRequest request, absl::FunctionRef<Next(const WatchBatch&)> on_batch,
                     absl::Duration timeout = absl::InfiniteDuration());

  // Makes a unary call to any service, and returns the bytes of the reply. `timeout` replaces the
  // usual deadline.
  absl::StatusOr<std::string> Call(const std::string& method, const Message& request,
                                   std::optional<absl::Duration> timeout = std::nullopt);
  // Begins a streaming call. The call's callbacks run while loop() does.
  std::unique_ptr<DuplexCall> Stream(const std::string& method);
  // Begins a streaming call to the Agent service, which the api-server relays to a node.
  std::unique_ptr<DuplexCall> CallAgent(absl::string_view method);
  // Returns the next reply of a streaming call, or nothing after the last.
  absl::StatusOr<std::optional<std::string>> Read(DuplexCall& call);
  // Waits for an api-server that is loading, or for one of several to become active.
  absl::Status AwaitServing(absl::Duration timeout);
  // Also waits for the standbys, which refuse calls until they learn which api-server is active.
  absl::Status AwaitServingAtEveryAddress(absl::Duration timeout);
  // Repeats `attempt` while it gives Unavailable, until `timeout` has passed.
  absl::Status RetryWhileUnavailable(absl::Duration timeout,
                                     absl::FunctionRef<absl::Status()> attempt);
  // Returns `status`, with what to do about it if it means that the api-server cannot be reached.
  absl::Status Explained(const absl::Status& status) const;

  const std::string& address() const { return options_.address; }
  // The client and its loop serve a caller that has several calls in flight at once. Replies arrive
  // while the loop runs.
  Client& client() { return *client_; }
  EventLoop& loop() { return loop_; }

 private:
  Connection(std::filesystem::path folder, ChannelOptions options);

  // Makes an asynchronous call, and runs the loop until it is answered.
  template <typename T>
  absl::StatusOr<T> Await(absl::FunctionRef<void(Reply<T>)> call);

  // Only a unary call moves on from an api-server that does not serve to the next one. So if there
  // are several, a small read goes ahead of each stream and each watch.
  bool HasSeveralServers() const;
  absl::Status ProbeEveryAddress() const;

  // Returns the channel for services other than Cluster.
  Channel& channel();

  const std::filesystem::path folder_;
  const ChannelOptions options_;
  EventLoop loop_;
  std::unique_ptr<Client> client_;
  std::optional<Channel> channel_;  // Made at the first use of channel().
};

}  // namespace pinnace::local
