#include "services/kubelet-agent/runtimes/cri/images/image_puller.h"

#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/base/backoff.h"
#include "libs/base/text.h"
#include "services/kubelet-agent/runtimes/cri/images/keyring.h"
#include "services/kubelet-agent/runtimes/cri/images/shared_pulls.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr Backoff kPullBackoff{absl::Seconds(10), absl::Minutes(5)};
// How long ErrImagePull shows before ImagePullBackOff takes its place.
constexpr absl::Duration kErrorShown = absl::Seconds(2);
constexpr absl::Duration kLookInterval = absl::Seconds(1);

// What all ImageWaits share.
struct PullServices {
  Environment env;
  Cri& cri;
  Client& client;
  SharedPulls pulls;
};

// One container's wait for its image. It looks for the image on the node, and pulls it if the
// policy says so. Unless the policy is Always, it keeps looking meanwhile, as someone may load the
// image.
//
// A handler may destroy the wait, so a call to a handler is always the last step of a method.
class ImageWait : public std::enable_shared_from_this<ImageWait> {
 public:
  ImageWait(PullServices& services, const v1::Pod& pod, const v1::Container& container,
            PodListener& listener, ImagePuller::Handler handler)
      : services_(services),
        listener_(listener),
        handler_(std::move(handler)),
        quoted_(QuotedExcerpt(container.image())),
        policy_(container.image_pull_policy()),
        reference_(ParseImageReference(container.image())) {
    for (const auto& secret : pod.spec().image_pull_secrets()) {
      if (!secret.name().empty()) secrets_.push_back({pod.metadata().namespace_(), secret.name()});
    }
    looking_ = executor().RunAfter(absl::ZeroDuration(), [this] { Look(); });
  }

 private:
  using Found = absl::StatusOr<cri::ImageStatusResponse>;
  enum class State { kLooking, kPulling, kBackingOff, kDone };

  Executor& executor() { return services_.env.executor; }

  Handle Inspect(const std::string& image, Reply<cri::ImageStatusResponse> reply) {
    cri::ImageStatusRequest request;
    request.mutable_image()->set_image(image);
    return services_.cri.Call<cri::ImageStatusResponse>(request, std::move(reply));
  }

  void Look() {
    if (!reference_.ok()) {
      ReportOnce("InspectFailed", "InvalidImageName",
                 absl::StrCat("Cannot read the image name ", quoted_, ": ",
                              reference_.status().message()));
      return;
    }
    looking_ = Inspect(reference_->ToString(), [this](const Found& found) { OnLooked(found); });
  }

  void OnLooked(const Found& found) {
    const bool was_present = present_;
    present_ = found.ok() && found->has_image();
    if (policy_ == "Always" && found.ok()) {
      Pull();
      return;
    }
    // An image is listed just before its pull returns. So during a pull the image must be seen
    // twice, which lets the pull finish and be reported.
    if (present_ && (state_ != State::kPulling || was_present)) {
      Succeed(found->image(),
              absl::StrCat("Container image ", quoted_, " already present on machine"));
      return;
    }

    looking_ = executor().RunAfter(kLookInterval, [this] { Look(); });
    if (state_ != State::kLooking || absl::IsUnavailable(found.status())) return;
    if (!found.ok()) {
      ReportOnce("InspectFailed", "ImageInspectError",
                 absl::StrCat("Failed to inspect image ", quoted_, ": ", found.status().message()));
      return;
    }
    if (policy_ != "Never") {
      Pull();
      return;
    }
    ReportOnce(
        "ErrImageNeverPull", "ErrImageNeverPull",
        absl::StrCat("Container image ", quoted_, " is not present with pull policy of Never"));
  }

  void Pull() {
    state_ = State::kPulling;
    pull_began_ = services_.env.clock.Now();
    listener_.on_event(EventType::kNormal, "Pulling", absl::StrCat("Pulling image ", quoted_));
    ReadSecrets(/*next=*/0, Keyring());
  }

  // Adds the pull secrets from index `next` on to `keyring`, and then pulls. The secrets are read
  // for each attempt, so one that has been corrected takes effect.
  void ReadSecrets(size_t next, Keyring keyring) {
    if (next == secrets_.size()) {
      pulling_ = services_.pulls.Pull(reference_->ToString(), keyring.LoginsFor(*reference_),
                                      [this](absl::StatusOr<std::string> id) { OnPulled(id); });
      return;
    }
    auto on_secret = [this, weak = weak_from_this(), next,
                      keyring = std::move(keyring)](absl::StatusOr<ObjectPtr> secret) mutable {
      if (weak.expired() || state_ == State::kDone) return;
      const absl::Status status =
          secret.ok() ? keyring.Add((*secret)->As<v1::Secret>()) : secret.status();
      if (!status.ok()) {
        listener_.on_event(
            EventType::kWarning, "FailedToRetrieveImagePullSecret",
            absl::StrCat("Pulling without the image pull secret ",
                         QuotedExcerpt(secrets_[next].name), ": ", status.message()));
      }
      ReadSecrets(next + 1, std::move(keyring));
    };
    services_.client.Get(kinds::kSecret, secrets_[next], std::move(on_secret));
  }

  void OnPulled(const absl::StatusOr<std::string>& id) {
    if (!id.ok()) {
      BackOff(std::string(id.status().message()));
      return;
    }
    pulling_ = Inspect(*id, [this](const Found& found) {
      if (!found.ok()) {
        BackOff(std::string(found.status().message()));
        return;
      }
      if (!found->has_image()) {
        BackOff("it was removed as soon as it had been pulled");
        return;
      }
      const absl::Duration took =
          absl::Trunc(services_.env.clock.Now() - pull_began_, absl::Milliseconds(1));
      Succeed(found->image(), absl::StrCat("Successfully pulled image ", quoted_, " in ",
                                           absl::FormatDuration(took),
                                           ". Image size: ", found->image().size(), " bytes."));
    });
  }

  void BackOff(std::string why) {
    if (present_ && policy_ == "Always") {
      absl::StrAppend(&why, " (to use the node's copy, set imagePullPolicy: IfNotPresent)");
    }
    state_ = State::kBackingOff;
    ++failures_;
    const absl::Duration rest = kPullBackoff.After(failures_) - kErrorShown;
    pulling_ = executor().RunAfter(kErrorShown, [this, why, rest] {
      pulling_ = executor().RunAfter(rest, [this] { Retry(); });
      const std::string message = absl::StrCat("Back-off pulling image ", quoted_);
      listener_.on_event(EventType::kNormal, "BackOff", message);
      Report("ImagePullBackOff", absl::StrCat(message, ": ErrImagePull: ", why));
    });
    listener_.on_event(EventType::kWarning, "Failed",
                       absl::StrCat("Failed to pull image ", quoted_, ": ", why));
    Report("ErrImagePull", std::move(why));
  }

  void Retry() {
    if (policy_ == "Always") {
      Look();
    } else {
      Pull();
    }
  }

  // Records a warning and reports the waiting reason, unless that reason was the last reported.
  void ReportOnce(absl::string_view event, const std::string& reason, std::string message) {
    if (reason == reported_) return;
    listener_.on_event(EventType::kWarning, event, message);
    Report(reason, std::move(message));
  }

  void Report(const std::string& reason, std::string message) {
    reported_ = reason;
    listener_.on_event(EventType::kWarning, "Failed", absl::StrCat("Error: ", reason));
    // The handler may drop the handle, and must not be destroyed while it runs.
    const std::shared_ptr<ImageWait> keep_alive = shared_from_this();
    handler_.on_waiting(reason, std::move(message));
  }

  void Succeed(cri::Image image, const std::string& message) {
    state_ = State::kDone;
    looking_.Cancel();
    pulling_.Cancel();
    listener_.on_event(EventType::kNormal, "Pulled", message);
    absl::AnyInvocable<void(cri::Image)> on_present = std::exchange(handler_.on_present, nullptr);
    on_present(std::move(image));
  }

  PullServices& services_;
  PodListener& listener_;
  ImagePuller::Handler handler_;
  const std::string quoted_;  // The image's name as the pod gives it.
  const std::string policy_;
  const absl::StatusOr<ImageReference> reference_;
  std::vector<ObjectKey> secrets_;

  State state_ = State::kLooking;
  bool present_ = false;  // Whether the image was on the node at the last look.
  int failures_ = 0;
  absl::Time pull_began_;
  std::string reported_;  // The last waiting reason that was reported.
  Handle looking_;
  Handle pulling_;
};

}  // namespace

struct ImagePuller::Parts : PullServices {};

ImagePuller::ImagePuller(Environment env, Cri& cri, Client& client)
    : parts_(std::make_unique<Parts>(Parts{{env, cri, client, SharedPulls(cri)}})) {}

ImagePuller::~ImagePuller() = default;

Handle ImagePuller::Ensure(const v1::Pod& pod, const v1::Container& container,
                           PodListener& listener, Handler handler) {
  auto wait = std::make_shared<ImageWait>(*parts_, pod, container, listener, std::move(handler));
  return Handle([wait]() mutable { wait.reset(); });
}

}  // namespace pinnace::kubelet_agent
