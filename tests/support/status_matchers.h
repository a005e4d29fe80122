#pragma once

#include <absl/status/statusor.h>
#include <gmock/gmock.h>

namespace pinnace::test {

inline const absl::Status& StatusOf(const absl::Status& status) { return status; }
template <typename T>
const absl::Status& StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// EXPECT_THAT(Parse("1"), IsOk());
MATCHER(IsOk, "is OK") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).ok();
}

// EXPECT_THAT(Parse("x"), FailsWith(absl::StatusCode::kInvalidArgument, "not a number"));
MATCHER_P2(FailsWith, code, part_of_message, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).code() == code &&
         StatusOf(arg).message().find(part_of_message) != absl::string_view::npos;
}

}  // namespace pinnace::test
