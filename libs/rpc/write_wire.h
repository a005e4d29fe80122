#pragma once

#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/client/write.h"
#include "pinnace/twin/cluster.pb.h"

// What cluster_wire.h does for reads, for writes. Where FromTwin takes a `default_manager`, that is
// the field manager of a write that names none and does not opt out, as all from ToTwin do.
namespace pinnace {

void ToTwin(const Write& write, twin::Write& out);

absl::StatusOr<Write> FromTwin(const twin::CreateRequest&, absl::string_view default_manager);
absl::StatusOr<Write> FromTwin(const twin::UpdateRequest&, absl::string_view default_manager);
absl::StatusOr<Write> FromTwin(const twin::UpdateStatusRequest&, absl::string_view default_manager);
absl::StatusOr<Write> FromTwin(const twin::PatchRequest&, absl::string_view default_manager);
absl::StatusOr<Write> FromTwin(const twin::DeleteRequest&, absl::string_view default_manager);
absl::StatusOr<Write> FromTwin(const twin::ScaleRequest&, absl::string_view default_manager);
absl::StatusOr<Write> FromTwin(const twin::BindRequest&, absl::string_view default_manager);
absl::StatusOr<Write> FromTwin(const twin::EvictRequest&, absl::string_view default_manager);
absl::StatusOr<WriteBatch> FromTwin(const twin::BatchRequest&, absl::string_view default_manager);
// A write with these options, and as yet no kind, key or action.
absl::StatusOr<Write> FromTwin(const twin::WriteOptions&, absl::string_view default_manager);

twin::BatchResponse ToTwin(const std::vector<WriteResult>& results);
absl::StatusOr<std::vector<WriteResult>> FromTwin(const twin::BatchResponse& response);

}  // namespace pinnace
