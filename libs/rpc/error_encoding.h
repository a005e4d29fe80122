#pragma once

#include <string>

#include <absl/status/status.h>

// The two ways in which an API error (libs/object/errors.h) crosses the wire with its details.
namespace pinnace {

namespace twin {
class Error;
}

// The form that an error takes at the end of a call. `details` is a google.rpc.Status with an
// ErrorInfo, and perhaps a BadRequest.
struct Trailers {
  std::string message;
  std::string details;
};

// Encodes `status` as trailers. Clients drop trailers of more than 8 KiB, so this cuts a long
// message short and keeps only as many causes as fit.
Trailers ToTrailers(const absl::Status& status);
absl::Status FromTrailers(absl::StatusCode code, const Trailers& trailers);

// ToTwin() and FromTwin() convert the error of one write in a batch. They cut nothing short.
void ToTwin(const absl::Status& status, twin::Error& error);
absl::Status FromTwin(const twin::Error& error);

}  // namespace pinnace
