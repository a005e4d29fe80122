#include "services/kubelet-agent/runtimes/cri/images/shared_pulls.h"

#include <utility>

#include <absl/strings/str_join.h>

namespace pinnace::kubelet_agent {
namespace {

// containerd 1.6 would wait for ever for a registry that has fallen silent.
constexpr absl::Duration kPullTimeout = absl::Minutes(30);

}  // namespace

struct SharedPulls::Download : std::enable_shared_from_this<Download> {
  Key key;
  std::map<uint64_t, Reply<std::string>> replies;  // By ticket.
  std::vector<std::string> errors;                 // One for each login that was tried.
  bool finished = false;
  Handle call;
};

Handle SharedPulls::Pull(std::string image, std::vector<RegistryLogin> logins,
                         Reply<std::string> reply) {
  Key key{std::move(image), std::move(logins)};
  std::shared_ptr<Download> download;
  if (const auto running = downloads_.find(key); running != downloads_.end()) {
    download = running->second->shared_from_this();
  } else {
    download = std::make_shared<Download>();
    download->key = key;
    downloads_.emplace(std::move(key), download.get());
    Try(*download);
  }
  ++last_ticket_;
  const uint64_t ticket = last_ticket_;
  download->replies.emplace(ticket, std::move(reply));
  return Handle([this, download, ticket] {
    download->replies.erase(ticket);
    if (download->replies.empty() && !download->finished) downloads_.erase(download->key);
  });
}

void SharedPulls::Try(Download& download) {
  const auto& [image, logins] = download.key;
  cri::PullImageRequest request;
  request.mutable_image()->set_image(image);
  if (!logins.empty()) {
    const RegistryLogin& login = logins[download.errors.size()];
    request.mutable_auth()->set_username(login.username);
    request.mutable_auth()->set_password(login.password);
  }
  auto on_reply = [this, &download](absl::StatusOr<cri::PullImageResponse> response) {
    if (response.ok()) {
      Finish(download, response->image_ref());
      return;
    }
    download.errors.emplace_back(response.status().message());
    if (download.errors.size() < download.key.logins.size()) {
      Try(download);
      return;
    }
    Finish(download, absl::UnknownError(absl::StrJoin(download.errors, "; ")));
  };
  download.call = cri_.Call<cri::PullImageResponse>(request, std::move(on_reply), kPullTimeout);
}

void SharedPulls::Finish(Download& download, const absl::StatusOr<std::string>& result) {
  // A reply may drop any of the handles, and dropping the last one destroys the download.
  const std::shared_ptr<Download> keep_alive = download.shared_from_this();
  download.finished = true;
  downloads_.erase(download.key);
  while (!download.replies.empty()) {
    Reply<std::string> reply = std::move(download.replies.begin()->second);
    download.replies.erase(download.replies.begin());
    reply(result);
  }
}

}  // namespace pinnace::kubelet_agent
