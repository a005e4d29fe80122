#pragma once

#include <cstddef>
#include <string>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

namespace pinnace::cel {

// The first mistake that compiling finds in an expression.
//
//   ERROR: <input>:1:6: undefined field 'b'
//    | self.b > 1
//    | .....^
class Problem {
 public:
  // Does nothing if a mistake has been reported already. `offset` counts bytes of the source.
  void Report(size_t offset, absl::string_view message);

  bool found() const { return !message_.empty(); }
  absl::Status ToStatus(absl::string_view source) const;

 private:
  size_t offset_ = 0;
  std::string message_;
};

}  // namespace pinnace::cel
