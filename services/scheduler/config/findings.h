#pragma once

#include <string>
#include <vector>

#include "libs/codec/object_json.h"
#include "libs/object/field_errors.h"
#include "libs/text/json.h"

namespace pinnace::scheduler {

// What is wrong, or worth a warning, in one configuration file.
struct Findings {
  // Reads `json`, which is at `path` in the file, into `message`. Returns false if a field is
  // unknown or has the wrong type.
  bool Parse(const Json& json, const std::string& path, Message& message) {
    std::vector<FieldProblem> found;
    FromJson(json, message, &found).IgnoreError();  // `found` repeats the error in detail.
    for (FieldProblem& problem : found) {
      if (!path.empty()) problem.path = problem.path.empty() ? path : path + "." + problem.path;
      unreadable.push_back(std::move(problem));
    }
    return found.empty();
  }

  std::string api_version;
  std::vector<FieldProblem> unreadable;
  FieldErrors errors;
  std::vector<FieldError> warnings;
};

inline constexpr char kConfigV1[] = "kubescheduler.config.k8s.io/v1";
inline constexpr char kConfigV1Beta3[] = "kubescheduler.config.k8s.io/v1beta3";

}  // namespace pinnace::scheduler
