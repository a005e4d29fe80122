#pragma once

#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/codec/object_json.h"
#include "libs/text/json.h"
#include "pinnace/v1/custom_object.pb.h"

// A custom object is a v1::CustomObject, which holds its metadata as a message and the rest as JSON
// text. The functions of object_json.h take it as they take any other object, by way of these.
namespace pinnace {

// The deepest nesting of a custom object.
inline constexpr int kMaxCustomObjectNesting = 1000;

// Returns a BadRequest if `json` is nested deeper than a custom object may be.
absl::Status CheckCustomNesting(const Json& json);

// Returns the object as its schema and its rules see it: all of it, but of the metadata only the
// name and the generateName. Returns a BadRequest if the content or the status is not well formed.
absl::StatusOr<Json> ContentOf(const v1::CustomObject& object);

// Like ContentOf(), for an object that is known to be well formed, such as a stored one.
Json ContentOrDie(const v1::CustomObject& object);

// Sets the content and the status of `object` from the JSON object `whole`, whose apiVersion, kind
// and metadata are passed over.
//
// Kubernetes validates the number 2.0 as a double, and stores it as the integer 2. So an object
// that is about to be stored takes the style kCanonicalJson, and any other keeps its doubles.
void SetContent(const Json& whole, v1::CustomObject& object,
                JsonStyle style = {.sort_keys = true, .keep_doubles = true});

// Appends the JSON of a serialised custom object whose content is well formed. `append_metadata`
// appends that of its serialised ObjectMeta.
void AppendCustomJson(absl::string_view bytes,
                      absl::FunctionRef<void(absl::string_view)> append_metadata, std::string& out);

// Does the work of FromJson() for a custom object, and returns the problems of its metadata.
std::vector<FieldProblem> ReadCustomJson(const Json& json, v1::CustomObject& object);

}  // namespace pinnace
