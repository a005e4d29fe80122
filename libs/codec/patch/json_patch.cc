#include "libs/codec/patch/json_patch.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <boost/json.hpp>

#include "libs/codec/patch/extent.h"
#include "libs/codec/patch/patch_errors.h"
#include "libs/object/errors.h"

namespace pinnace {
namespace {

// A JSON pointer (RFC 6901), split and unescaped. The pointer to the whole document is empty.
using Pointer = std::vector<std::string>;

absl::Status StepError(absl::string_view why) { return absl::InvalidArgumentError(why); }
absl::Status NoSuchPath() { return StepError("the object has no such path"); }

absl::StatusOr<Pointer> ReadPointer(const Json& step, absl::string_view member) {
  const Json* value = FindMember(step, member);
  if (value == nullptr || !value->is_string()) {
    return StepError(absl::StrCat("\"", member, "\" must be a string"));
  }
  absl::string_view text = View(value->get_string());
  Pointer pointer;
  if (text.empty()) return pointer;
  if (!absl::ConsumePrefix(&text, "/")) {
    return StepError(absl::StrCat("\"", member, "\" must begin with /"));
  }
  for (absl::string_view token : absl::StrSplit(text, '/')) {
    pointer.push_back(absl::StrReplaceAll(token, {{"~1", "/"}, {"~0", "~"}}));
  }
  return pointer;
}

// Returns the position that `token` names in a list of `count` items, or nothing if it names none.
std::optional<size_t> ReadIndex(absl::string_view token, size_t count) {
  int64_t index = 0;
  if (!absl::SimpleAtoi(token, &index)) return std::nullopt;
  if (index < 0) index += static_cast<int64_t>(count);
  if (index < 0 || index >= static_cast<int64_t>(count)) return std::nullopt;
  return index;
}

Json* Child(Json& parent, const std::string& token) {
  if (auto* object = parent.if_object()) return object->if_contains(token);
  auto* array = parent.if_array();
  if (array == nullptr) return nullptr;
  const std::optional<size_t> index = ReadIndex(token, array->size());
  return index ? &(*array)[*index] : nullptr;
}

// Runs steps on one document, and keeps count of what they cost.
class JsonPatcher {
 public:
  explicit JsonPatcher(Json& document) : document_(document) {}

  absl::Status Run(const Json& step) {
    const absl::StatusOr<Pointer> path = ReadPointer(step, "path");
    if (!path.ok()) return path.status();
    const absl::string_view op = StringMember(step, "op");
    const Json* given = FindMember(step, "value");
    const Json& value = given != nullptr ? *given : null_;

    if (op == "test") return Test(*path, value);
    if (op == "remove") return Take(*path).status();
    if (op == "add" || op == "replace") {
      if (absl::Status fits = CheckDepth(*path, ExtentOf(value)); !fits.ok()) return fits;
      if (op == "add") return Add(*path, value);
      return Replace(*path, value);
    }
    if (op == "move" || op == "copy") {
      const absl::StatusOr<Pointer> from = ReadPointer(step, "from");
      if (!from.ok()) return from.status();
      if (op == "move") return Move(*from, *path);
      return Copy(*from, *path);
    }
    return StepError("\"op\" must be add, remove, replace, move, copy or test");
  }

 private:
  // Returns the value that holds `path`, or null if there is none or `path` is the whole document.
  Json* Parent(const Pointer& path) {
    if (path.empty()) return nullptr;
    Json* value = &document_;
    for (size_t i = 0; value != nullptr && i + 1 < path.size(); ++i) value = Child(*value, path[i]);
    return value;
  }

  // Returns the value at `path`, or nullptr if there is none. A member that an object lacks reads
  // as a JSON null.
  const Json* Read(const Pointer& path) {
    if (path.empty()) return &document_;
    Json* parent = Parent(path);
    if (parent == nullptr) return nullptr;
    const Json* value = Child(*parent, path.back());
    return value == nullptr && parent->is_object() ? &null_ : value;
  }

  absl::Status Test(const Pointer& path, const Json& expected) {
    const Json* value = Read(path);
    if (value == nullptr) return NoSuchPath();
    if (*value == expected) return absl::OkStatus();
    return StepError(absl::StrCat("test failed: the value is ", JsonExcerpt(*value)));
  }

  absl::Status Add(const Pointer& path, Json value) {
    Json* parent = Parent(path);
    if (parent == nullptr || !parent->is_array()) return Replace(path, std::move(value));
    boost::json::array& array = parent->get_array();
    const std::optional<size_t> index =
        path.back() == "-" ? array.size() : ReadIndex(path.back(), array.size() + 1);
    if (!index) return NoSuchPath();
    array.insert(array.begin() + *index, std::move(value));
    return Displace(array.size() - *index);
  }

  absl::Status Replace(const Pointer& path, Json value) {
    Json* target = &document_;
    if (!path.empty()) {
      Json* parent = Parent(path);
      if (parent == nullptr) return NoSuchPath();
      target =
          parent->is_object() ? &parent->get_object()[path.back()] : Child(*parent, path.back());
      if (target == nullptr) return NoSuchPath();
    }
    *target = std::move(value);
    return absl::OkStatus();
  }

  // Removes the value at `path`, and returns it.
  absl::StatusOr<Json> Take(const Pointer& path) {
    Json* parent = Parent(path);
    Json* target = parent != nullptr ? Child(*parent, path.back()) : nullptr;
    if (target == nullptr) return NoSuchPath();
    Json value = std::move(*target);
    if (auto* array = parent->if_array()) {
      if (absl::Status cost = Displace(array->end() - target); !cost.ok()) return cost;
      array->erase(target);
    } else {
      parent->get_object().erase(path.back());
    }
    return value;
  }

  absl::Status Move(const Pointer& from, const Pointer& path) {
    absl::StatusOr<Json> value = Take(from);
    if (!value.ok()) return value.status();
    if (path.size() > from.size()) {
      const Extent extent = ExtentOf(*value);
      if (absl::Status fits = CheckDepth(path, extent); !fits.ok()) return fits;
      if (absl::Status cost = Displace(extent.values); !cost.ok()) return cost;
    }
    return Add(path, *std::move(value));
  }

  absl::Status Copy(const Pointer& from, const Pointer& path) {
    const Json* value = Read(from);
    if (value == nullptr) return NoSuchPath();
    const Extent extent = ExtentOf(*value);
    if (absl::Status fits = CheckDepth(path, extent); !fits.ok()) return fits;
    copied_bytes_ += extent.bytes;
    if (copied_bytes_ > kMaxJsonPatchCopyBytes) {
      return StepError(absl::StrCat("copies may add at most ", kMaxJsonPatchCopyBytes, " bytes"));
    }
    return Add(path, *value);
  }

  static absl::Status CheckDepth(const Pointer& path, const Extent& extent) {
    if (path.size() + extent.depth <= kMaxJsonPatchDepth) return absl::OkStatus();
    return StepError(absl::StrCat("values may nest at most ", kMaxJsonPatchDepth, " deep"));
  }

  // Counts `values` against kMaxJsonPatchDisplaced, and fails once the patch has passed it.
  absl::Status Displace(size_t values) {
    displaced_ += values;
    if (displaced_ <= kMaxJsonPatchDisplaced) return absl::OkStatus();
    return StepError("the patch shifts too many values; replace the list as a whole");
  }

  Json& document_;
  const Json null_;
  size_t copied_bytes_ = 0;
  size_t displaced_ = 0;
};

}  // namespace

absl::StatusOr<Json> ApplyJsonPatch(Json document, const Json& patch) {
  const auto* steps = patch.if_array();
  const auto is_object = [](const Json& step) { return step.is_object(); };
  if (steps == nullptr || !absl::c_all_of(*steps, is_object)) {
    return BadRequestError(R"(a JSON patch must be a list of steps: [{"op": ..., "path": ...}])");
  }
  if (steps->size() > kMaxJsonPatchSteps) {
    return TooLargeError(absl::StrCat("a JSON patch may have at most ", kMaxJsonPatchSteps,
                                      " steps, and this one has ", steps->size()));
  }
  JsonPatcher patcher(document);
  for (size_t i = 0; i < steps->size(); ++i) {
    const Json& step = (*steps)[i];
    if (absl::Status status = patcher.Run(step); !status.ok()) {
      return UnprocessablePatchError(
          absl::StrCat("JSON patch step ", i + 1, " (", Excerpt(StringMember(step, "op")), " ",
                       Excerpt(StringMember(step, "path")), "): ", status.message()));
    }
  }
  return document;
}

}  // namespace pinnace
