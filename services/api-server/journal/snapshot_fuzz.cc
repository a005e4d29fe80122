#include <cstddef>
#include <cstdint>
#include <string>

#include <openssl/sha.h>

#include "services/api-server/journal/snapshot.h"

// The input is tried as a file, and as the body of one whose checksum is right.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string input(data, data + size);
  pinnace::api_server::DecodeSnapshot(input).IgnoreError();
  std::string file = "pinnace-snapshot 1\n" + input;
  unsigned char digest[SHA256_DIGEST_LENGTH];
  SHA256(reinterpret_cast<const unsigned char*>(file.data()), file.size(), digest);
  pinnace::api_server::DecodeSnapshot(file.append(std::begin(digest), std::end(digest)))
      .IgnoreError();
  return 0;
}
