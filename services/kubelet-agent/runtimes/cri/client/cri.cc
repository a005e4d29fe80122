#include "services/kubelet-agent/runtimes/cri/client/cri.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <google/protobuf/descriptor.h>

#include "libs/rpc/channel.h"

namespace pinnace::kubelet_agent {
namespace {

// Returns the gRPC method for a request: "/runtime.v1.RuntimeService/Version" for a VersionRequest.
std::string MethodFor(const Message& request) {
  const google::protobuf::Descriptor& type = *request.GetDescriptor();
  const std::string name(absl::StripSuffix(type.name(), "Request"));
  const google::protobuf::ServiceDescriptor& images =
      *type.file()->FindServiceByName("ImageService");
  const bool about_images = images.FindMethodByName(name) != nullptr;
  return absl::StrCat("/runtime.v1.", about_images ? "ImageService/" : "RuntimeService/", name);
}

class GrpcCri final : public Cri {
 public:
  GrpcCri(Executor& executor, const std::string& socket)
      : executor_(executor), address_("unix:" + socket), channel_({.address = address_}) {}

 private:
  Handle Send(const Message& request, absl::Duration timeout, Reply<std::string> reply) override {
    // The handle owns the reply, and only the executor's thread touches it.
    auto wanted = std::make_shared<Reply<std::string>>(std::move(reply));
    auto on_reply = [this, weak = std::weak_ptr(wanted)](absl::StatusOr<std::string> response) {
      executor_.Post([weak, response = WithoutAddress(std::move(response))]() mutable {
        if (const auto still_wanted = weak.lock()) (*still_wanted)(std::move(response));
      });
    };
    channel_.Call(MethodFor(request), request.SerializeAsString(), std::move(on_reply), timeout);
    return Handle([wanted]() mutable { wanted.reset(); });
  }

  // Strips the socket's path from the runtime's own errors. They go into events, where the path
  // would only be noise.
  absl::StatusOr<std::string> WithoutAddress(absl::StatusOr<std::string> response) const {
    if (response.ok() || absl::IsUnavailable(response.status())) return response;
    return absl::Status(response.status().code(),
                        absl::StripPrefix(response.status().message(), address_ + ": "));
  }

  Executor& executor_;
  const std::string address_;
  Channel channel_;
};

}  // namespace

std::unique_ptr<Cri> ConnectToCri(Executor& executor, const std::string& socket) {
  return std::make_unique<GrpcCri>(executor, socket);
}

}  // namespace pinnace::kubelet_agent
