#include "libs/kinds/custom/custom_scale.h"

#include <cstdint>
#include <limits>
#include <string>

#include <absl/strings/str_cat.h>

#include "libs/codec/custom_object_json.h"
#include "libs/kinds/common/subresources.h"
#include "libs/text/simple_path.h"

namespace pinnace {
namespace {

std::optional<int32_t> CountAt(const Json& object, const std::string& path) {
  const Json* count = FindAtSimplePath(object, path);
  if (count == nullptr || !count->is_int64()) return std::nullopt;
  return static_cast<int32_t>(count->get_int64());
}

void ValidateCountAt(const Json& object, const std::string& path, FieldErrors& errors) {
  const Json* count = FindAtSimplePath(object, path);
  if (count == nullptr) return;
  constexpr int64_t kMaxCount = std::numeric_limits<int32_t>::max();
  if (!count->is_int64()) {
    errors.Invalid(FieldPath(path), "should be an integer");
  } else if (count->get_int64() < 0) {
    errors.Invalid(FieldPath(path), count->get_int64(), "should be a non-negative integer");
  } else if (count->get_int64() > kMaxCount) {
    errors.Invalid(FieldPath(path), count->get_int64(),
                   absl::StrCat("should be less than or equal to ", kMaxCount));
  }
}

}  // namespace

std::optional<ScalePaths> ScalePathsOf(
    const apiextensions::v1::CustomResourceDefinitionVersion& version) {
  if (!version.subresources().has_scale()) return std::nullopt;
  const auto& scale = version.subresources().scale();
  return ScalePaths{.spec_replicas = scale.spec_replicas_path(),
                    .status_replicas = scale.status_replicas_path(),
                    .label_selector = scale.label_selector_path()};
}

SubresourceRow CustomScaleSubresource(const ScalePaths& paths) {
  SubresourceRow row = ScaleSubresource();
  row.copy_fields = [path = paths.spec_replicas](const Message& body, Message& object,
                                                 FieldErrors& errors) {
    const auto& scale = static_cast<const v1::Scale&>(body);
    auto& custom = static_cast<v1::CustomObject&>(object);
    Json content = ContentOrDie(custom);
    if (!SetAtSimplePath(content, path, scale.spec().replicas())) {
      errors.Invalid(FieldPath(path), "cannot be set, as a field on the way is not an object");
    }
    if (const absl::Status nesting = CheckCustomNesting(content); !nesting.ok()) {
      errors.Invalid(FieldPath(path), nesting.message());
    }
    SetContent(content, custom);
  };
  return row;
}

bool ReadCustomScale(const ScalePaths& paths, const Object& object, v1::Scale& scale) {
  const Json content = ContentOrDie(object.As<v1::CustomObject>());
  const std::optional<int32_t> wanted = CountAt(content, paths.spec_replicas);
  scale.mutable_spec()->set_replicas(wanted.value_or(0));
  scale.mutable_status()->set_replicas(CountAt(content, paths.status_replicas).value_or(0));
  if (!paths.label_selector.empty()) {
    const Json* selector = FindAtSimplePath(content, paths.label_selector);
    if (selector != nullptr && selector->is_string()) {
      scale.mutable_status()->set_selector(std::string(selector->get_string()));
    }
  }
  return wanted.has_value();
}

void ValidateScaleSpec(const ScalePaths& paths, const Json& object, FieldErrors& errors) {
  ValidateCountAt(object, paths.spec_replicas, errors);
}

void ValidateScaleStatus(const ScalePaths& paths, const Json& object, FieldErrors& errors) {
  ValidateCountAt(object, paths.status_replicas, errors);
  if (paths.label_selector.empty()) return;
  const Json* selector = FindAtSimplePath(object, paths.label_selector);
  if (selector != nullptr && !selector->is_string()) {
    errors.Invalid(FieldPath(paths.label_selector), "should be a string");
  }
}

}  // namespace pinnace
