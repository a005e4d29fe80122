#include "tools/local/connection.h"

#include <iterator>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/memory/memory.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/files.h"
#include "libs/contracts/node_agent.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "libs/rpc/cluster_wire.h"
#include "libs/rpc/grpc_client.h"
#include "tools/local/client_files.h"
#include "tools/local/connection_advice.h"

namespace pinnace::local {

namespace fs = std::filesystem;

Connection::Connection(fs::path folder, ChannelOptions options)
    : folder_(std::move(folder)),
      options_(std::move(options)),
      client_(std::make_unique<GrpcClient>(loop_, options_)) {}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const fs::path& folder) {
  absl::StatusOr<std::string> address = ReadAddresses(folder);
  if (!address.ok()) return address.status();
  absl::StatusOr<std::string> ca = ReadFile(folder / kCaFile);
  if (!ca.ok()) return ca.status();
  absl::StatusOr<std::string> token = ReadToken(folder);
  if (!token.ok()) return token.status();

  return absl::WrapUnique(new Connection(
      folder,
      {.address = *address, .credentials = {.ca = *ca, .token = *token}, .fail_fast = true}));
}

absl::Status Connection::Explained(const absl::Status& status) const {
  return ExplainFailedCall(status, folder_, options_);
}

template <typename T>
absl::StatusOr<T> Connection::Await(absl::FunctionRef<void(Reply<T>)> call) {
  std::optional<absl::StatusOr<T>> answer;
  call([&](absl::StatusOr<T> reply) {
    answer = std::move(reply);
    loop_.Stop();
  });
  while (!answer) loop_.Run();
  if (!answer->ok()) return Explained(answer->status());
  return *std::move(answer);
}

absl::StatusOr<ObjectPtr> Connection::Get(const Kind& kind, ObjectKey key,
                                          absl::string_view version) {
  if (version.empty()) {
    return Await<ObjectPtr>(
        [&](Reply<ObjectPtr> reply) { client_->Get(kind, std::move(key), std::move(reply)); });
  }
  twin::GetRequest request = ToTwin(kind, std::move(key));
  request.set_kind(SpellKind(kind, version));
  const absl::StatusOr<std::string> reply = Call(ClusterMethod("Get"), request);
  if (!reply.ok()) return reply.status();
  twin::GetResponse response;
  if (absl::Status status = Decode(*reply, response); !status.ok()) return status;
  return FromTwin(response);
}

absl::StatusOr<ListPage> Connection::List(const Selection& selection) {
  ListPage all;
  do {
    absl::StatusOr<ListPage> page = Await<ListPage>([&](Reply<ListPage> reply) {
      client_->List({.selection = selection, .continue_token = all.continue_token},
                    std::move(reply));
    });
    if (!page.ok()) return page;
    absl::c_move(page->objects, std::back_inserter(all.objects));
    all.revision = page->revision;
    all.continue_token = page->continue_token;
  } while (!all.continue_token.empty());
  return all;
}

absl::StatusOr<std::vector<WriteResult>> Connection::Commit(WriteBatch batch) {
  return Await<std::vector<WriteResult>>([&](Reply<std::vector<WriteResult>> reply) {
    client_->Commit(std::move(batch), std::move(reply));
  });
}

absl::StatusOr<WriteResult> Connection::Commit(Write write) {
  absl::StatusOr<std::vector<WriteResult>> results =
      Commit(WriteBatch{.writes = {std::move(write)}});
  if (!results.ok()) return results.status();
  WriteResult& result = results->front();
  if (!result.status.ok()) return result.status;
  return std::move(result);
}

bool Connection::HasSeveralServers() const { return absl::StrContains(options_.address, ','); }

Channel& Connection::channel() {
  if (!channel_) channel_.emplace(options_);
  return *channel_;
}

absl::StatusOr<std::string> Connection::Call(const std::string& method, const Message& request,
                                             std::optional<absl::Duration> timeout) {
  absl::StatusOr<std::string> reply =
      channel().CallAndWait(method, request.SerializeAsString(), timeout);
  if (!reply.ok()) return Explained(reply.status());
  return reply;
}

std::unique_ptr<DuplexCall> Connection::Stream(const std::string& method) {
  // If no api-server serves, the call still goes out: a restore needs no store that can be loaded.
  if (HasSeveralServers()) ProbeApiServer(channel()).IgnoreError();
  return channel().Open(method, loop_);
}

std::unique_ptr<DuplexCall> Connection::CallAgent(absl::string_view method) {
  return Stream(AgentMethod(method));
}

absl::Status Connection::AwaitServing(absl::Duration timeout) {
  // Any small list shows whether the api-server serves.
  const auto list = [this] { return List({.kind = &kinds::kPriorityClass}).status(); };
  return RetryWhileUnavailable(timeout, list);
}

absl::Status Connection::AwaitServingAtEveryAddress(absl::Duration timeout) {
  return RetryWhileUnavailable(timeout, [this] { return ProbeEveryAddress(); });
}

absl::Status Connection::ProbeEveryAddress() const {
  for (const absl::string_view address : absl::StrSplit(options_.address, ',')) {
    ChannelOptions one_server = options_;
    one_server.address = std::string(address);
    const absl::Status status = ProbeApiServer(one_server);
    if (!status.ok()) return Explained(status);
  }
  return absl::OkStatus();
}

absl::Status Connection::RetryWhileUnavailable(absl::Duration timeout,
                                               absl::FunctionRef<absl::Status()> attempt) {
  constexpr absl::Duration kRetryPeriod = absl::Milliseconds(50);
  const absl::Time deadline = loop_.Now() + timeout;
  while (true) {
    absl::Status status = attempt();
    if (!absl::IsUnavailable(status) || loop_.Now() > deadline) return status;
    const Timer pause = loop_.RunAfter(kRetryPeriod, [this] { loop_.Stop(); });
    loop_.Run();
  }
}

absl::StatusOr<std::optional<std::string>> Connection::Read(DuplexCall& call) {
  return Await<std::optional<std::string>>(
      [&](DuplexCall::OnRead on_read) { call.Read(std::move(on_read)); });
}

absl::Status Connection::Watch(WatchRequest request,
                               absl::FunctionRef<Next(const WatchBatch&)> on_batch,
                               absl::Duration timeout) {
  if (HasSeveralServers()) {
    const absl::Status serving = Get(kinds::kNamespace, {.name = kSystemNamespace}).status();
    if (IsNotServing(serving)) return serving;
  }
  std::optional<absl::Status> outcome;
  Handle watch;
  const auto finish = [&](absl::Status status) {
    if (!outcome) outcome = std::move(status);
    watch.Cancel();
    loop_.Stop();
  };
  const auto deliver = [&](const WatchBatch& batch) {
    if (on_batch(batch) == Next::kStop) finish(absl::OkStatus());
  };
  watch = client_->Watch(std::move(request), {.on_batch = deliver, .on_end = finish});

  Timer deadline;
  if (timeout != absl::InfiniteDuration()) {
    deadline = loop_.RunAfter(timeout, [&] {
      finish(absl::DeadlineExceededError(
          absl::StrCat("gave up waiting after ", absl::FormatDuration(timeout))));
    });
  }
  while (!outcome) loop_.Run();
  return Explained(*outcome);
}

}  // namespace pinnace::local
