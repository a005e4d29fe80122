// Reads any bytes as a log, and checks that how they are cut into blocks makes no difference.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>

#include "libs/base/log.h"
#include "services/kubelet-agent/runtimes/cri/streams/log_format.h"

namespace pinnace::kubelet_agent {
namespace {

std::string PrintInBlocks(absl::string_view log, size_t block, const LogPrinter::Options& options) {
  LogPrinter printer(options);
  std::string output;
  for (size_t at = 0; at < log.size(); at += block) output += printer.Print(log.substr(at, block));
  return output;
}

uint64_t TailInBlocks(absl::string_view log, size_t block, uint64_t lines) {
  TailFinder finder(log.size(), lines);
  while (true) {
    const size_t size = std::min<size_t>(block, finder.position());
    if (const auto start = finder.Feed(log.substr(finder.position() - size, size))) return *start;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::string_view log(reinterpret_cast<const char*>(data), size);
  const size_t block = size % 61 + 1;
  const LogPrinter::Options options{.timestamps = true, .limit_bytes = size / 2};
  if (PrintInBlocks(log, block, options) != PrintInBlocks(log, size, options)) {
    Die("the output depends on the size of the blocks");
  }
  const uint64_t lines = size % 4;
  const uint64_t start = TailInBlocks(log, block, lines);
  if (start != TailInBlocks(log, size, lines)) Die("the tail depends on the size of the blocks");
  const std::string tail = PrintInBlocks(log.substr(start), size, {});
  if (!absl::EndsWith(PrintInBlocks(log, size, {}), tail) ||
      static_cast<uint64_t>(absl::c_count(tail, '\n')) > lines) {
    Die("the tail is not the last lines of the log");
  }
  return 0;
}

}  // namespace pinnace::kubelet_agent
