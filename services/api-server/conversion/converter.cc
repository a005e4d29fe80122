#include "services/api-server/conversion/converter.h"

#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/kinds/custom/conversion.h"
#include "libs/kinds/custom/conversion_review.h"
#include "libs/object/errors.h"

namespace pinnace::api_server {
namespace {

bool IsStale(const Conversion& conversion) {
  return conversion.needs_refresh || !IsFresh(*conversion.custom, *conversion.object);
}

bool IsDone(const Conversion& conversion) {
  return !IsStale(conversion) && IsInVersion(*conversion.wanted, *conversion.object);
}

std::vector<ObjectPtr> TakeObjects(std::vector<Conversion>& conversions) {
  std::vector<ObjectPtr> objects;
  objects.reserve(conversions.size());
  for (Conversion& conversion : conversions) objects.push_back(std::move(conversion.object));
  return objects;
}

absl::Status ConvertAllLocally(std::vector<Conversion>& conversions) {
  constexpr int64_t kMaxGrowthBytes = int64_t{256} << 20;
  int64_t growth = 0;
  for (Conversion& conversion : conversions) {
    growth -= std::ssize(conversion.object->bytes());
    conversion.ConvertLocally();
    growth += std::ssize(conversion.object->bytes());
    if (growth <= kMaxGrowthBytes) continue;
    return TooLargeError(
        "the definition's defaults add more than 256 MiB to these objects; list fewer at a time, "
        "or "
        "make the defaults smaller");
  }
  return absl::OkStatus();
}

absl::Status WebhookFailedError(const ConversionReview& review, const absl::Status& why) {
  return absl::InternalError(
      absl::StrCat("conversion webhook for ", review.objects.front()->ApiVersion(),
                   ", Kind=", review.wanted.kind.name, " failed: ", why.message()));
}

}  // namespace

bool Conversion::NeedsWebhook() const {
  return custom->webhook.has_value() && !IsInVersion(*wanted, *object);
}

void Conversion::ConvertLocally() {
  if (IsStale(*this)) object = Refresh(*custom, std::move(object));
  if (!custom->webhook) object = Relabel(*wanted, std::move(object));
}

// One call of Convert(). The core and the worker take turns with it.
struct Converter::Job {
  std::vector<Conversion> conversions;
  Reply<std::vector<ObjectPtr>> reply;
  std::optional<ConversionReview> review;  // The question that a webhook is being asked.
  std::vector<size_t> reviewed;            // Where each of its objects is among `conversions`.
};

void Converter::Convert(std::vector<Conversion> conversions, Reply<std::vector<ObjectPtr>> reply) {
  if (absl::c_all_of(conversions, IsDone)) {
    reply(TakeObjects(conversions));
    return;
  }
  const auto job = std::make_shared<Job>(Job{std::move(conversions), std::move(reply)});
  worker_.Run([job] { return ConvertAllLocally(job->conversions); },
              [this, job](const absl::Status& status) {
                if (status.ok()) {
                  AskNextWebhook(job);
                } else {
                  job->reply(status);
                }
              });
}

void Converter::AskNextWebhook(const std::shared_ptr<Job>& job) {
  job->review.reset();
  job->reviewed.clear();
  for (size_t i = 0; i < job->conversions.size(); ++i) {
    const Conversion& conversion = job->conversions[i];
    if (!conversion.NeedsWebhook()) continue;
    if (!job->review) job->review.emplace(ConversionReview{*conversion.wanted, random_.Uuid()});
    if (conversion.wanted != &job->review->wanted) continue;
    job->review->objects.push_back(conversion.object);
    job->reviewed.push_back(i);
  }
  if (!job->review) {
    job->reply(TakeObjects(job->conversions));
    return;
  }
  worker_.Run([job] { return job->review->RequestBody(); },
              [this, job](std::string body) { PostReview(job, std::move(body)); });
}

void Converter::PostReview(const std::shared_ptr<Job>& job, std::string body) {
  if (hooks_ == nullptr) {
    const absl::Status why = absl::UnimplementedError("a simulated cluster calls no webhook");
    job->reply(WebhookFailedError(*job->review, why));
    return;
  }
  const auto on_response = [this, job](absl::StatusOr<std::string> response) {
    if (response.ok()) {
      ReadReview(job, *std::move(response));
    } else {
      job->reply(WebhookFailedError(*job->review, response.status()));
    }
  };
  const ConversionWebhook& webhook = *job->review->wanted.custom->webhook;
  hooks_->Post({.target = webhook.client_config, .body = std::move(body)},
               lifetime_.Guard(on_response));
}

void Converter::ReadReview(const std::shared_ptr<Job>& job, std::string body) {
  const auto on_read = [this, job](absl::StatusOr<std::vector<ObjectPtr>> converted) {
    if (!converted.ok()) {
      job->reply(WebhookFailedError(*job->review, converted.status()));
      return;
    }
    for (size_t i = 0; i < converted->size(); ++i) {
      job->conversions[job->reviewed[i]].object = std::move((*converted)[i]);
    }
    AskNextWebhook(job);
  };
  worker_.Run([job, body = std::move(body)] { return job->review->ReadResponse(body); }, on_read);
}

}  // namespace pinnace::api_server
