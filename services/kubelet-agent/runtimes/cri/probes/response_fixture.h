#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>

#include "services/kubelet-agent/runtimes/cri/probes/response_body.h"

namespace pinnace::kubelet_agent {

// Reads `response` in blocks of that size, as the whole of what a server sends. Returns "bad head",
// or else the status and the location, followed by " bad body" if the body is broken. The tests and
// the fuzzer share it.
inline std::string ReadInBlocks(absl::string_view response, size_t block_size) {
  ResponseHeadReader head_reader;
  std::optional<ResponseBodyReader> body_reader;
  std::optional<absl::Status> body;
  std::string verdict;
  for (size_t at = 0; at < response.size() && !body; at += block_size) {
    absl::string_view block = response.substr(at, block_size);
    if (!body_reader) {
      const std::optional<absl::StatusOr<ResponseHead>> head = head_reader.Read(block);
      if (!head) continue;
      if (!head->ok()) break;
      verdict = absl::StrCat((*head)->status, (*head)->location);
      body_reader.emplace(**head);
    }
    body = body_reader->Read(block);
  }
  if (!body_reader) return "bad head";
  return body.value_or(body_reader->AtEnd()).ok() ? verdict : verdict + " bad body";
}

}  // namespace pinnace::kubelet_agent
