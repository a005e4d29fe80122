#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/catalog/custom_kind.h"
#include "libs/object/object.h"

namespace pinnace {

// One question to the conversion webhook of a custom kind.
//
//   const ConversionReview review = {.wanted = v2, .uid = random.Uuid(), .objects = stored_in_v1};
//   review.ReadResponse(Post(review.RequestBody()))  // The same objects, in v2.
struct ConversionReview {
  // Returns the JSON that is sent to the webhook.
  std::string RequestBody() const;

  // Returns the converted objects, pruned, in the order of `objects`. Of their metadata, a webhook
  // may change only the labels and the annotations. The error says how the response is wrong.
  absl::StatusOr<std::vector<ObjectPtr>> ReadResponse(absl::string_view body) const;

  const KindVersion& wanted;  // A version of a kind that has a webhook.
  std::string uid;
  std::vector<ObjectPtr> objects;
};

}  // namespace pinnace
