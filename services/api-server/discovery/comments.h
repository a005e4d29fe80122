#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <absl/strings/string_view.h>
#include <google/protobuf/descriptor.h>

namespace pinnace::api_server {

// Looks up the comments of the protos, each as one line. Generated code has no comments, so they
// are read from the descriptor set that is embedded in the program.
class ProtoComments {
 public:
  ProtoComments();

  // Returns the comment of a top-level message or of one of its fields, or an empty string if it
  // has none.
  std::string Of(const google::protobuf::Descriptor& message) const;
  std::string Of(const google::protobuf::FieldDescriptor& field) const;

 private:
  // Where a declaration is: the name of its file, and its path as SourceCodeInfo gives it.
  struct Place {
    absl::string_view file;
    std::vector<int> path;

    bool operator<(const Place& other) const {
      return std::tie(file, path) < std::tie(other.file, other.path);
    }
  };

  std::string At(const Place& place) const;

  std::map<Place, absl::string_view> comments_;
};

}  // namespace pinnace::api_server
