#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "libs/base/command_line.h"
#include "libs/base/event_loop.h"
#include "libs/client/client.h"
#include "libs/rpc/channel.h"

namespace pinnace::local {

// The options that every command takes, before or after its name. They outlive the commands, and
// are filled in by the time that one runs.
struct GlobalOptions {
  std::string dir;

  // The cluster's folder, as an absolute path: --dir, else $PINNACE_DIR, else `pinnace` in the XDG
  // state folder.
  std::filesystem::path Folder() const;
};

// Call this before adding subcommands.
void AddGlobalOptions(Command& program, GlobalOptions& globals);

// "pinnace", with the --dir that the user must add to reach `folder`: for commands in messages.
std::string ProgramFor(const std::filesystem::path& folder);

// `text`, in quotes if a shell would not otherwise take it for one word.
std::string ShellWord(const std::string& text);

absl::Status NoClusterError(const std::filesystem::path& folder);

// All that a client needs from a cluster's folder, whether `pinnace up` or compose made it.
inline constexpr char kAddressFile[] = "address";      // HOST:PORT of the gRPC API.
inline constexpr char kAddressesFile[] = "addresses";  // If there are several: all, with commas.
inline constexpr char kCaFile[] = "ca.crt";
inline constexpr char kTokenFile[] = "token";
// A folder with neither of these is only a client's.
inline constexpr char kSettingsFile[] = "pinnace.json";
inline constexpr char kComposeMarkFile[] = "made-by-compose";

// The api-servers' gRPC addresses, separated by commas.
absl::StatusOr<std::string> ReadAddresses(const std::filesystem::path& folder);

// An administrator's connection to the cluster in a folder. Each call blocks until it is answered.
//
//   absl::StatusOr<std::unique_ptr<Connection>> cluster = Connection::Open(globals.Folder());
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
