#pragma once

#include <string>

#include <boost/json/object.hpp>

#include "libs/schema/schema.h"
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

  const boost::json::object& all() const { return definitions_; }

 private:
  boost::json::object Reference(const std::string& name) const;
  boost::json::object Define(const std::string& name, boost::json::object definition);
  boost::json::object DescribeMessage(const Schema& schema);
  boost::json::object DescribeField(const FieldSchema& field,
                                    const google::protobuf::FieldDescriptor& declared);
  boost::json::object DescribeValue(const Schema& value,
                                    const google::protobuf::FieldDescriptor& declared);
  boost::json::object StringOr(const char* other_type, const char* description) const;
  boost::json::object WithDescription(boost::json::object value, const std::string& text) const;

  OpenApiVersion version_;
  ProtoComments comments_;
  boost::json::object definitions_;
};

}  // namespace pinnace::api_server
