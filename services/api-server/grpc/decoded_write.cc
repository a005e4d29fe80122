#include "services/api-server/grpc/decoded_write.h"

#include <concepts>
#include <utility>

#include "libs/object/errors.h"
#include "libs/object/kind_set.h"
#include "services/api-server/grpc/json_object.h"

namespace pinnace::api_server {
namespace {

template <typename Request>
concept CarriesObject = requires(Request request) { request.object(); };

// Returns `visit(request)` for the request that `write` holds, which it must.
template <typename Visit>
auto VisitRequest(const twin::Write& write, Visit visit) {
  if (write.has_create()) return visit(write.create());
  if (write.has_update()) return visit(write.update());
  if (write.has_patch()) return visit(write.patch());
  if (write.has_delete_()) return visit(write.delete_());
  if (write.has_scale()) return visit(write.scale());
  if (write.has_bind()) return visit(write.bind());
  return visit(write.evict());
}

bool HoldsRequest(const twin::Write& write) {
  return write.action_case() != twin::Write::ACTION_NOT_SET;
}

bool IsUser(const Identity& caller) { return caller.role == Identity::Role::kAdmin; }

void WarnIfDeprecated(const Write& write, const Catalog& catalog,
                      std::vector<std::string>& warnings) {
  const KindVersion* served = catalog.Find(*write.kind, write.version);
  if (served == nullptr || served->deprecation_warning.empty()) return;
  warnings.push_back(served->deprecation_warning);
}

// Whether the request may be an apply of a custom object, which is parsed to find its version.
bool MayApplyCustomObject(const twin::PatchRequest& request) {
  return request.type() == twin::PatchRequest::TYPE_APPLY &&
         BuiltInKinds().FindByQualifiedPlural(request.kind()) == nullptr;
}

// Decodes a request whose object is JSON, and sets `warnings` to what reading the JSON has found.
template <CarriesObject Request>
absl::StatusOr<Write> DecodeWithJsonObject(Request request, const Catalog& catalog,
                                           const Identity& caller,
                                           std::vector<std::string>& warnings) {
  absl::StatusOr<TypedObject> object =
      ReadJsonObject(request.object(), catalog,
                     {.validation = request.options().field_validation(),
                      .is_for_create = std::same_as<Request, twin::CreateRequest>});
  if (!object.ok()) return object.status();
  warnings = std::move(object->warnings);
  request.set_object(std::move(object->wrapped));
  return WriteDecoderFor(catalog, caller).Decode(request);
}

}  // namespace

bool UsesJson(const twin::Write& request) {
  if (!HoldsRequest(request)) return false;
  if (request.has_patch() && MayApplyCustomObject(request.patch())) return true;
  return VisitRequest(request, []<typename Request>(const Request& held) {
    if constexpr (CarriesObject<Request>) {
      if (IsJsonObject(held.object())) return true;
    }
    return held.options().as_json();
  });
}

absl::StatusOr<DecodedWrite> DecodeWrite(const twin::Write& request, const Catalog& catalog,
                                         const Identity& caller) {
  if (!HoldsRequest(request)) {
    return BadRequestError(
        "action: set one of create, update, patch, delete, scale, bind or evict");
  }
  ResultExtras extras;
  absl::StatusOr<Write> write = VisitRequest(request, [&]<typename Request>(const Request& held) {
    extras.as_json = held.options().as_json();
    if constexpr (CarriesObject<Request>) {
      if (IsJsonObject(held.object())) {
        return DecodeWithJsonObject(held, catalog, caller, extras.warnings);
      }
    }
    return WriteDecoderFor(catalog, caller).Decode(held);
  });
  if (!write.ok()) return write.status();
  if (IsUser(caller)) {
    WarnIfDeprecated(*write, catalog, extras.warnings);
  } else {
    // A component writes an object in its stored version, even if that is no longer served.
    write->version.clear();
  }
  return DecodedWrite{.write = *std::move(write), .extras = std::move(extras)};
}

RequestDecoder WriteDecoderFor(const Catalog& catalog, const Identity& caller) {
  return RequestDecoder(catalog, IsUser(caller) ? "grpc" : "");
}

}  // namespace pinnace::api_server
