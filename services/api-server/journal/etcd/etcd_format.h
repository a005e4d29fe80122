#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "pinnace/storage/storage.pb.h"

// How the values in etcd are stamped and checked. Format 1 had no checksums.
namespace pinnace::api_server {

inline constexpr int kEtcdFormat = 2;

// Fails with FailedPrecondition if `format` is newer than this build reads.
absl::Status CheckEtcdFormat(int format);

// Seal() gives its argument a checksum, so call it after the last change to that argument.
void Seal(storage::Head& head);
void Seal(storage::Checkpoint& checkpoint);
void Seal(storage::Records& records);

// Whether a value that is present is as it was written. `format` is the head's.
bool IsIntact(const storage::Head& head);
bool IsIntact(const storage::Checkpoint& checkpoint, int format);

// Returns `digest` extended with the checksums of `records`. The digest shows records that are
// lost or moved.
uint32_t DigestAfter(uint32_t digest, const storage::Records& records);

// Parses `bytes`, which came from the keys in `folder`, and says in `damage` what is wrong with
// them. A damaged record becomes a removal, so that no older version takes its place.
storage::Records ParseRecords(absl::string_view bytes, int format, const std::string& folder,
                              std::vector<std::string>& damage);

}  // namespace pinnace::api_server
