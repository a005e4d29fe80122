#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <boost/json/object.hpp>

#include "libs/schema/schema.h"
#include "services/api-server/discovery/api_groups.h"
#include "services/api-server/discovery/comments.h"

namespace pinnace::api_server {

enum class OpenApiVersion { kV2, kV3 };

// The named schemas of one OpenAPI document. Asking for a reference to a schema defines that
// schema, and every schema that it refers to in turn. So a document holds no more than its paths
// use.
class Definitions {
 public:
  explicit Definitions(OpenApiVersion version) : version_(version) {}

  // Each Refer method defines a schema, and returns the {"$ref": ...} for it.
  boost::json::object Refer(const Schema& schema);
  boost::json::object ReferToList(const Schema& item);
  boost::json::object ReferToPatch();

  // Returns the {"$ref": ...} for the schema with this name, and defines nothing.
  boost::json::object Reference(const std::string& name) const;
  // Returns the schema `value`, which may be a reference, with a description.
  boost::json::object WithDescription(boost::json::object value, const std::string& text) const;
  // Returns the properties apiVersion and kind.
  static boost::json::object TypeMetaProperties();
  // Returns the schema of a list of the type `list_type`, whose items have the schema `item`.
  boost::json::object DescribeList(const GroupVersionKind& list_type, absl::string_view item_kind,
                                   boost::json::object item);

  OpenApiVersion version() const { return version_; }
  const boost::json::object& all() const { return definitions_; }

 private:
  boost::json::object Define(const std::string& name, boost::json::object definition);
  boost::json::object DescribeMessage(const Schema& schema);
  boost::json::object DescribeField(const FieldSchema& field,
                                    const google::protobuf::FieldDescriptor& declared);
  boost::json::object DescribeValue(const Schema& value,
                                    const google::protobuf::FieldDescriptor& declared);
  boost::json::object StringOr(const char* other_type, const char* description) const;

  OpenApiVersion version_;
  ProtoComments comments_;
  boost::json::object definitions_;
};

}  // namespace pinnace::api_server
