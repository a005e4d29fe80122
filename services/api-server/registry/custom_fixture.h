#pragma once

#include <deque>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "libs/codec/object_json.h"
#include "libs/text/yaml.h"
#include "libs/views/definitions.h"
#include "pinnace/v1/custom_object.pb.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {

// A conversion webhook for which version 1 measures in metres, and version 2 in centimetres.
class MetricWebhook final : public Hooks {
 public:
  explicit MetricWebhook(Executor& executor) : executor_(executor) {}

  void Post(HookCall call, Reply<std::string> reply) override {
    ++calls;
    Task answer = [response = Respond(call.body), reply = std::move(reply)]() mutable {
      reply(std::move(response));
    };
    if (holding) {
      held.push_back(std::move(answer));
    } else {
      executor_.Post(std::move(answer));
    }
  }

  int calls = 0;
  absl::Status failure;  // If this is an error, each call gets it.
  bool holding = false;  // Whether answers go into `held`, for the test to run.
  std::deque<Task> held;

 private:
  absl::StatusOr<std::string> Respond(const std::string& body) const {
    if (!failure.ok()) return failure;
    Json review = ParseJson(body).value();
    const Json request = review.at("request");
    Json objects = request.at("objects");
    for (Json& object : objects.as_array()) {
      object.at("apiVersion") = request.at("desiredAPIVersion");
      const int64_t length = object.at("spec").as_object().begin()->value().as_int64();
      const bool to_metres = StringMember(request, "desiredAPIVersion") == "example.com/v1";
      object.at("spec") = to_metres ? boost::json::object{{"m", length / 100}}
                                    : boost::json::object{{"cm", length * 100}};
    }
    review.as_object()["response"] =
        boost::json::object{{"uid", request.at("uid")},
                            {"result", boost::json::object{{"status", "Success"}}},
                            {"convertedObjects", objects}};
    return WriteJson(review);
  }

  Executor& executor_;
};

// A registry with helpers for the kind Widget of the group example.com. A test can hold back the
// worker and the webhook, to change the cluster while a write waits for them.
class CustomFixture : public RegistryFixture {
 protected:
  // A version of Widget, in YAML, whose spec has a size of at most 9.
  static constexpr char kSizedVersion[] = R"({name: v1, served: true, storage: true,
      subresources: {status: {}}, selectableFields: [{jsonPath: .spec.size}],
      schema: {openAPIV3Schema: {type: object, properties: {
        status: {type: object, x-kubernetes-preserve-unknown-fields: true},
        spec: {type: object, properties: {colour: {type: string}, size: {type: integer,
          x-kubernetes-validations: [{rule: self <= 9, message: too big}]}}}}}}})";
  // The two versions that MetricWebhook converts between.
  static constexpr char kMetricVersions[] = R"(
      {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object,
        properties: {spec: {type: object, properties: {m: {type: integer}}}}}}},
      {name: v2, served: true, storage: false, selectableFields: [{jsonPath: .spec.cm}],
        schema: {openAPIV3Schema: {type: object,
        properties: {spec: {type: object, properties: {cm: {type: integer}}}}}}})";
  static constexpr char kWebhookConversion[] = R"(conversion: {strategy: Webhook, webhook: {
      conversionReviewVersions: [v1], clientConfig: {url: "https://metric.invalid"}}})";

  CustomFixture() { RestartWithHooks(); }
  ~CustomFixture() override { registry_.reset(); }

  void RestartWithHooks() {
    const auto post_to_worker = [this](Task work) {
      if (holding_worker_) {
        held_work_.push_back(std::move(work));
      } else {
        time_.environment().executor.Post(std::move(work));
      }
    };
    Restart({.hooks = &webhook_, .post_to_worker = post_to_worker});
  }

  // Lets the worker do all that it was kept from, and all that comes later.
  void ReleaseWorker() {
    holding_worker_ = false;
    for (Task& work : std::exchange(held_work_, {})) work();
    Settle();
  }

  void Settle() { time_.RunFor(absl::Milliseconds(100)); }

  // Returns the apply of a definition. `more` is further YAML for its spec.
  static Write ToDefine(absl::string_view versions, absl::string_view more = "",
                        absl::string_view plural = "widgets", absl::string_view kind = "Widget") {
    const std::string name = absl::StrCat(plural, ".example.com");
    const std::string yaml = absl::StrCat(
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ",
        name, "}, spec: {group: example.com, scope: Namespaced, names: {plural: ", plural,
        ", kind: ", kind, "}, versions: [", versions, "], ", more, "}}");
    return {.kind = &kinds::kCustomResourceDefinition,
            .key = {.name = name},
            .action = Write::Apply{WriteJson(ParseFirstYaml(yaml).value().value)},
            .field_manager = "test"};
  }

  ObjectPtr Define(absl::string_view versions = kSizedVersion, absl::string_view more = "") {
    ObjectPtr definition = Must(ToDefine(versions, more));
    widgets_ = KindEstablishedBy(ParseWithoutSchemas(definition->bytes()));
    return definition;
  }

  Write ToCreateWidget(const std::string& name, absl::string_view spec,
                       const std::string& version = "") const {
    v1::CustomObject widget;
    widget.mutable_metadata()->set_name(name);
    widget.set_content(absl::StrCat(R"({"spec":)", spec, "}"));
    return {.kind = widgets_, .action = Write::Create{Encode(widget)}, .version = version};
  }

  // Returns the JSON of an object's spec, or the error's reason.
  static std::string SpecOf(const absl::StatusOr<ObjectPtr>& object) {
    if (!object.ok()) return ReasonOf(object.status());
    return WriteJson(ToJson(**object).at("spec"), kCanonicalJson);
  }

  absl::StatusOr<ObjectPtr> Read(const std::string& name, absl::string_view version = "") {
    absl::StatusOr<ObjectPtr> read;
    registry_->GetInVersion(kAdmin, *widgets_, version, {.name = name},
                            [&](absl::StatusOr<ObjectPtr> object) { read = std::move(object); });
    Settle();
    return read;
  }

  absl::StatusOr<CountedPage> ReadList(ListRequest request) {
    absl::StatusOr<CountedPage> read;
    request.selection.kind = widgets_;
    registry_->ListInVersion(kAdmin, std::move(request), kUnboundedPage, /*at=*/0,
                             [&](absl::StatusOr<CountedPage> page) { read = std::move(page); });
    Settle();
    return read;
  }

  const Kind* widgets_ = nullptr;  // Set by Define().
  MetricWebhook webhook_{time_.environment().executor};
  bool holding_worker_ = false;
  std::deque<Task> held_work_;
};

}  // namespace pinnace::api_server
