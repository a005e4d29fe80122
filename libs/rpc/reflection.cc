#include "libs/rpc/reflection.h"

#include <memory>
#include <optional>
#include <utility>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include "embedded/pinnace_descriptors.h"
#include "grpc/reflection/v1/reflection.pb.h"
#include "libs/base/log.h"
#include "libs/object/wire.h"
#include "libs/rpc/server.h"

namespace pinnace {

namespace {

namespace pb = google::protobuf;
// Reflection v1 and v1alpha differ in name only, so the messages of v1 serve both.
using Request = grpc::reflection::v1::ServerReflectionRequest;
using Response = grpc::reflection::v1::ServerReflectionResponse;

// One call to ServerReflectionInfo, which is a stream of requests, each with one response.
class ReflectionCall : public std::enable_shared_from_this<ReflectionCall> {
 public:
  ReflectionCall(ServerCall call, std::vector<std::string> services)
      : call_(std::move(call)), services_(std::move(services)) {}

  void ServeNextRequest() {
    call_.Read([self = shared_from_this()](std::optional<std::string> bytes) {
      if (!bytes) {
        self->call_.Finish(absl::OkStatus());
        return;
      }
      Request request;
      if (!request.ParseFromString(*bytes)) {
        self->call_.Finish(absl::InvalidArgumentError("not a reflection request"));
        return;
      }
      self->call_.Write(self->Answer(request).SerializeAsString(),
                        [self] { self->ServeNextRequest(); });
    });
  }

 private:
  Response Answer(const Request& request) {
    Response response;
    response.set_valid_host(request.host());
    *response.mutable_original_request() = request;
    if (request.has_list_services()) {
      for (const std::string& service : services_) {
        response.mutable_list_services_response()->add_service()->set_name(service);
      }
    } else if (const pb::Descriptor* extended = PublicDescriptors().FindMessageTypeByName(
                   request.all_extension_numbers_of_type())) {
      ListExtensions(*extended, response);
    } else if (const pb::FileDescriptor* file = FileAskedFor(request)) {
      AddWithImports(*file, response);
    } else {
      response.mutable_error_response()->set_error_code(
          static_cast<int>(absl::StatusCode::kNotFound));
      response.mutable_error_response()->set_error_message("the API has no such file or symbol");
    }
    return response;
  }

  static void ListExtensions(const pb::Descriptor& extended, Response& response) {
    std::vector<const pb::FieldDescriptor*> extensions;
    PublicDescriptors().FindAllExtensions(&extended, &extensions);
    auto& numbers = *response.mutable_all_extension_numbers_response();
    numbers.set_base_type_name(extended.full_name());
    for (const auto* extension : extensions) numbers.add_extension_number(extension->number());
  }

  static const pb::FileDescriptor* FileAskedFor(const Request& request) {
    const pb::DescriptorPool& pool = PublicDescriptors();
    if (request.has_file_by_filename()) return pool.FindFileByName(request.file_by_filename());
    if (request.has_file_containing_symbol()) {
      return pool.FindFileContainingSymbol(request.file_containing_symbol());
    }
    const auto& wanted = request.file_containing_extension();
    const pb::Descriptor* extended = pool.FindMessageTypeByName(wanted.containing_type());
    if (extended == nullptr) return nullptr;
    const auto* extension = pool.FindExtensionByNumber(extended, wanted.extension_number());
    return extension == nullptr ? nullptr : extension->file();
  }

  // Adds `file` to `response`, with those of its imports that this caller has not been sent yet.
  void AddWithImports(const pb::FileDescriptor& file, Response& response) {
    pb::FileDescriptorProto proto;
    file.CopyTo(&proto);
    file.CopyJsonNameTo(&proto);
    file.CopySourceCodeInfoTo(&proto);
    response.mutable_file_descriptor_response()->add_file_descriptor_proto(
        proto.SerializeAsString());
    sent_files_.insert(&file);
    for (int i = 0; i < file.dependency_count(); ++i) {
      if (!sent_files_.contains(file.dependency(i))) AddWithImports(*file.dependency(i), response);
    }
  }

  const ServerCall call_;
  const std::vector<std::string> services_;
  absl::flat_hash_set<const pb::FileDescriptor*> sent_files_;
};

}  // namespace

const pb::DescriptorPool& PublicDescriptors() {
  static const pb::DescriptorPool* const pool = [] {
    auto* result = new pb::DescriptorPool;
    const std::string_view set = EmbeddedDescriptors("descriptors.binpb");
    wire::Reader files({set.data(), set.size()});
    // The set lists each file after its imports, which is the order that BuildFile() needs.
    for (wire::Field field; files.Next(field);) {
      pb::FileDescriptorProto file;
      if (!file.ParseFromArray(field.bytes.data(), static_cast<int>(field.bytes.size())) ||
          result->BuildFile(file) == nullptr) {
        Die("the embedded descriptors are damaged");
      }
    }
    return result;
  }();
  return *pool;
}

void AddReflectionService(Server& server, std::vector<std::string> services) {
  const std::string versions[] = {"grpc.reflection.v1.ServerReflection",
                                  "grpc.reflection.v1alpha.ServerReflection"};
  services.emplace_back("grpc.health.v1.Health");
  services.insert(services.end(), std::begin(versions), std::end(versions));
  for (const std::string& version : versions) {
    server.OnCall(absl::StrCat("/", version, "/ServerReflectionInfo"), Server::Access::kAnyone,
                  [services](ServerCall call) {
                    std::make_shared<ReflectionCall>(std::move(call), services)->ServeNextRequest();
                  });
  }
}

}  // namespace pinnace
