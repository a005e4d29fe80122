#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "libs/object/kind.h"
#include "libs/object/object.h"
#include "libs/text/json.h"

// Messages to and from the JSON of the Kubernetes API, driven by their Schema.
//
// Fields are written in Kubernetes' order and left out when Kubernetes would leave them out, so an
// unset struct is `"resources":{}` and an unset time `"lastProbeTime":null`.
namespace pinnace {

// Whether the JSON of a message begins with its `kind` and `apiVersion`, if it has them. The items
// of a list omit both, unless they are custom objects.
enum class TypeMeta { kInclude, kOmit };

// Appends one line of JSON, with no newline. For an Object this goes straight from its bytes and
// allocates nothing, so use it for watches and lists.
void AppendJson(const Object& object, std::string& out, TypeMeta type_meta = TypeMeta::kInclude);
void AppendJson(const Message& message, std::string& out, TypeMeta type_meta = TypeMeta::kInclude);

Json ToJson(const Object& object);
Json ToJson(const Message& message);

// Returns ToJson() of a message type's default instance. The result is computed once and never
// freed.
const Json& JsonOfEmptyMessage(const Message& prototype);

// A member of a JSON document that does not fit the message that it was read into.
struct FieldProblem {
  enum class Type { kUnknownField, kWrongValue };

  Type type = Type::kUnknownField;
  std::string path;  // "spec.containers[0].imag", "metadata.labels[canary]"
  std::string what;  // "unknown field", "expected a string, found the boolean true"
  std::string fix;   // "did you mean \"image\"?"; may be empty.

  // Returns "path: what; fix".
  std::string ToString() const;
};

// Replaces the content of `message`, which may be of any type. Null means "not set", or the zero
// value in a list or map. The values of `kind` and `apiVersion` are for the caller to check.
//
// A wrong type, or a bad quantity, time or base64, fails with a BadRequest that names each. Unknown
// fields are skipped and never fail. Wrong values and unknown fields are both added to `problems`,
// up to kMaxProblems of each. JSON that nests past kMaxMessageDepth is a BadRequest too.
//
// As in Kubernetes, an unknown field under a schema's `items` or `additionalProperties` is skipped
// without being reported.
absl::Status FromJson(const Json& json, Message& message,
                      std::vector<FieldProblem>* problems = nullptr);

}  // namespace pinnace
