#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/string_view.h>
#include <google/protobuf/descriptor.h>

namespace pinnace::api_server {

// The comments of the protos, each as one line. Generated code has none, so they are read from the
// descriptor set that is embedded in the program.
class ProtoComments {
 public:
  ProtoComments();

  // For a message that is not nested, or a field of one. Empty if it has no comment.
  std::string Of(const google::protobuf::Descriptor& message) const;
  std::string Of(const google::protobuf::FieldDescriptor& field) const;

 private:
  // A file's name, and the way to a declaration as SourceCodeInfo gives it.
  using Place = std::pair<absl::string_view, std::vector<int>>;

  std::string At(const Place& place) const;

  std::map<Place, absl::string_view> comments_;
};

}  // namespace pinnace::api_server
