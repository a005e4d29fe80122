#include "tests/torture/custom_kinds.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "libs/object/custom_kinds.h"
#include "libs/text/json.h"

namespace pinnace::torture {
namespace {

constexpr char kCustomGroup[] = "example.com";
constexpr char kWebhookUrl[] = "https://gadgets.example.com/convert";

const Kind& Gadgets() { return *CustomKinds().back(); }

std::string VersionOf(const Kind& kind, absl::string_view name, bool served, bool storage) {
  constexpr char kVersion[] = R"({"name":"<name>","served":<served>,"storage":<storage>,
      "schema":{"openAPIV3Schema":{"type":"object","properties":{"spec":{"type":"object",
        "properties":{"<field>":{"type":"integer"}},
        "x-kubernetes-validations":[{"rule":"self.<field> <= <max>"}]}}}}})";
  return absl::StrReplaceAll(kVersion, {{"<name>", name},
                                        {"<served>", served ? "true" : "false"},
                                        {"<storage>", storage ? "true" : "false"},
                                        {"<field>", SizeFieldOf(kind, name)},
                                        {"<max>", absl::StrCat(kMaxSize)}});
}

std::string ConversionOf(const Kind& kind) {
  if (&kind != &Gadgets()) return R"({"strategy":"None"})";
  return absl::StrCat(R"({"strategy":"Webhook","webhook":{"conversionReviewVersions":["v1"],)",
                      R"("clientConfig":{"url":")", kWebhookUrl, R"("}}})");
}

// Answers a ConversionReview of Gadgets.
absl::StatusOr<std::string> ConvertGadgets(const std::string& body) {
  absl::StatusOr<Json> review = ParseJson(body);
  if (!review.ok()) return review.status();
  const Json& request = review->at("request");
  const absl::string_view wanted = StringMember(request, "desiredAPIVersion");
  const char* field = SizeFieldOf(Gadgets(), wanted.substr(wanted.find('/') + 1));

  boost::json::array objects = request.at("objects").as_array();
  for (Json& object : objects) {
    boost::json::object spec;
    for (const auto& member : object.at("spec").as_object()) spec[field] = member.value();
    object.at("spec") = std::move(spec);
    object.at("apiVersion") = request.at("desiredAPIVersion");
  }
  boost::json::object response;
  response["uid"] = request.at("uid");
  response["result"].emplace_object()["status"] = "Success";
  response["convertedObjects"] = std::move(objects);
  review->as_object().erase("request");
  review->as_object()["response"] = std::move(response);
  return WriteJson(*review);
}

}  // namespace

absl::Span<const Kind* const> CustomKinds() {
  static const Kind* const all[] = {
      &InternCustomKind({"Fleet", kCustomGroup, "fleets", /*namespaced=*/false}),
      &InternCustomKind({"Widget", kCustomGroup, "widgets"}),
      &InternCustomKind({"Gadget", kCustomGroup, "gadgets"}),
  };
  return all;
}

const char* SizeFieldOf(const Kind& kind, absl::string_view version) {
  return &kind == &Gadgets() && version == "v2" ? "count" : "size";
}

std::string DefinitionOf(const Kind& kind, VersionChoice choice) {
  constexpr char kDefinition[] = R"({
      "apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition",
      "metadata":{"name":"<plural>.<group>"},
      "spec":{"group":"<group>","scope":"<scope>","names":{"kind":"<kind>","plural":"<plural>"},
              "versions":[<v1>,<v2>],"conversion":<conversion>}})";
  return absl::StrReplaceAll(kDefinition,
                             {{"<group>", kind.group},
                              {"<plural>", kind.plural},
                              {"<kind>", kind.name},
                              {"<scope>", kind.namespaced ? "Namespaced" : "Cluster"},
                              {"<v1>", VersionOf(kind, "v1", /*served=*/true, !choice.stores_v2)},
                              {"<v2>", VersionOf(kind, "v2", choice.serves_v2, choice.stores_v2)},
                              {"<conversion>", ConversionOf(kind)}});
}

simulation::VirtualWebhooks ConversionWebhooks() {
  return {{kWebhookUrl, {.serve = ConvertGadgets, .max_delay = absl::Seconds(1), .loss = 0.05}}};
}

}  // namespace pinnace::torture
