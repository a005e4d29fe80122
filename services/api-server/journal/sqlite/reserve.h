#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include <absl/status/statusor.h>

namespace pinnace::api_server {

// A file that only takes up disk space, so that nothing else can. It stays when it is closed.
//
//   if (!reserve.Grow(8 << 20)) { /* The disk is nearly full. */ }
//   reserve.Shrink(0);  // The space is now free for another file.
class Reserve {
 public:
  static absl::StatusOr<std::unique_ptr<Reserve>> Open(const std::filesystem::path& file);

  Reserve(int fd, int64_t bytes) : fd_(fd), bytes_(bytes) {}
  Reserve(const Reserve&) = delete;
  Reserve& operator=(const Reserve&) = delete;
  ~Reserve();

  int64_t bytes() const { return bytes_; }

  // Holds at least `bytes`. If there is no room for that, returns false and stays as it was.
  bool Grow(int64_t bytes);
  // Holds as much of `bytes` as there is room for.
  void GrowToward(int64_t bytes);
  // Holds at most `bytes`.
  void Shrink(int64_t bytes);

 private:
  const int fd_;
  int64_t bytes_;
};

}  // namespace pinnace::api_server
