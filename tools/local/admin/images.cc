#include "tools/local/admin/images.h"

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "pinnace/v1/agent.pb.h"
#include "tools/local/admin/docker_save.h"

namespace pinnace::local {
namespace {

// An image archive on its way to one node. It stops the loop whenever a write or the call ends.
class ImageUpload {
 public:
  ImageUpload(Connection& cluster, std::string node)
      : cluster_(cluster), node_(std::move(node)), call_(cluster.CallAgent("LoadImage")) {
    v1::LoadImageRequest request;
    request.set_node(node_);
    Send(request.SerializeAsString());
    ReadReplies();
  }

  void Send(const std::string& request) {
    if (ended()) return;
    busy_ = true;
    call_->Write(request, [this] {
      busy_ = false;
      cluster_.loop().Stop();
    });
  }

  void EndArchive() {
    busy_ = true;
    call_->EndWriting();
  }

  // Runs the loop until the upload has room for more, or has ended.
  void Await() {
    while (busy_ && !ended()) cluster_.loop().Run();
  }

  const std::string& node() const { return node_; }
  const std::vector<std::string>& loaded_images() const { return loaded_images_; }
  bool ended() const { return outcome_.has_value(); }
  absl::Status outcome() const {
    return outcome_.value_or(absl::CancelledError("it was not finished"));
  }

 private:
  void ReadReplies() {
    call_->Read([this](const absl::StatusOr<std::optional<std::string>>& reply) {
      if (!reply.ok() || !reply->has_value()) {
        outcome_ = cluster_.Explained(reply.status());
        cluster_.loop().Stop();
        return;
      }
      v1::LoadImageResponse response;
      if (response.ParseFromString(**reply)) {
        loaded_images_.insert(loaded_images_.end(), response.images().begin(),
                              response.images().end());
      }
      ReadReplies();
    });
  }

  Connection& cluster_;
  const std::string node_;
  const std::unique_ptr<DuplexCall> call_;
  bool busy_ = false;  // True while a write is pending, and after the end of the archive.
  std::vector<std::string> loaded_images_;
  std::optional<absl::Status> outcome_;  // Set when the call ends.
};

// Sends `part` and the rest of the archive. Each part goes to all the nodes at once, so the slowest
// node sets the pace and memory stays small.
absl::Status SendArchive(std::string part, DockerSave& archive, std::list<ImageUpload>& uploads,
                         const Feedback& feedback) {
  const OnProgress on_progress = feedback.begin_step("MiB sent");
  size_t sent_bytes = 0;
  while (!part.empty() && !absl::c_all_of(uploads, std::mem_fn(&ImageUpload::ended))) {
    sent_bytes += part.size();
    on_progress(sent_bytes / kBytesPerMiB, /*total=*/0);
    v1::LoadImageRequest request;
    request.set_data(std::move(part));
    const std::string bytes = request.SerializeAsString();
    for (ImageUpload& upload : uploads) {
      upload.Await();
      upload.Send(bytes);
    }
    absl::StatusOr<std::string> next = archive.Next();
    if (!next.ok()) return next.status();
    part = *std::move(next);
  }
  for (ImageUpload& upload : uploads) {
    upload.Await();
    upload.EndArchive();
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status LoadImages(Connection& cluster, const std::vector<std::string>& nodes,
                        const std::vector<std::string>& images, const Feedback& feedback,
                        OnImagesLoaded on_loaded) {
  DockerSave archive;
  if (absl::Status status = archive.Start(images); !status.ok()) return status;
  // No node is called until Docker has shown that it has the images.
  absl::StatusOr<std::string> first_part = archive.Next();
  if (!first_part.ok()) return first_part.status();

  std::list<ImageUpload> uploads;  // Callbacks point to the uploads, so they must not move.
  for (const std::string& node : nodes) uploads.emplace_back(cluster, node);
  absl::Status sent = SendArchive(*std::move(first_part), archive, uploads, feedback);
  if (!sent.ok()) return sent;

  std::vector<std::string> errors;
  for (ImageUpload& upload : uploads) {
    upload.Await();
    if (const absl::Status outcome = upload.outcome(); outcome.ok()) {
      on_loaded(upload.node(), upload.loaded_images());
    } else {
      errors.push_back(absl::StrCat(upload.node(), ": ", outcome.message()));
    }
  }
  return JoinErrors(errors);
}

}  // namespace pinnace::local
