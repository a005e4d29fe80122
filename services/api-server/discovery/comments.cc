#include "services/api-server/discovery/comments.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/descriptor.pb.h>

#include "embedded/pinnace_descriptors.h"
#include "libs/object/wire.h"

namespace pinnace::api_server {

namespace {

using FileProto = google::protobuf::FileDescriptorProto;
using SourceLocation = google::protobuf::SourceCodeInfo::Location;

}  // namespace

// Only the locations that have a comment are parsed. Parsing the whole set would take megabytes.
ProtoComments::ProtoComments() {
  SourceLocation parsed;
  const std::string_view set = EmbeddedDescriptors("descriptors.binpb");
  wire::Reader files({set.data(), set.size()});
  for (wire::Field file; files.Next(file);) {
    const absl::string_view name = wire::Bytes(file.bytes, {FileProto::kNameFieldNumber});
    wire::Reader locations(wire::Bytes(file.bytes, {FileProto::kSourceCodeInfoFieldNumber}));
    for (wire::Field location; locations.Next(location);) {
      const absl::string_view comment =
          wire::Bytes(location.bytes, {SourceLocation::kLeadingCommentsFieldNumber});
      if (comment.empty()) continue;
      if (!parsed.ParseFromString(std::string(location.bytes))) continue;
      const Place place = {.file = name, .path = {parsed.path().begin(), parsed.path().end()}};
      comments_[place] = comment;
    }
  }
}

std::string ProtoComments::Of(const google::protobuf::Descriptor& message) const {
  return At({message.file()->name(), {FileProto::kMessageTypeFieldNumber, message.index()}});
}

std::string ProtoComments::Of(const google::protobuf::FieldDescriptor& field) const {
  return At({field.file()->name(),
             {FileProto::kMessageTypeFieldNumber, field.containing_type()->index(),
              google::protobuf::DescriptorProto::kFieldFieldNumber, field.index()}});
}

std::string ProtoComments::At(const Place& place) const {
  const auto found = comments_.find(place);
  if (found == comments_.end()) return "";
  return absl::StrJoin(absl::StrSplit(found->second, absl::ByAnyChar(" \n"), absl::SkipEmpty()),
                       " ");
}

}  // namespace pinnace::api_server
