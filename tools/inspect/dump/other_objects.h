#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/object/object_key.h"
#include "libs/text/json.h"

namespace pinnace::inspect {

// The kinds that Pinnace lacks, and that may bear on whether a pod is made and where it fits.
enum class OtherKind {
  kPersistentVolume,
  kStorageClass,
  kCsiNode,
  kLimitRange,
  kResourceQuota,
  kRuntimeClass,
};

// A dump's objects of the kinds in OtherKind, as they were written. Nothing has validated them.
class OtherObjects {
 public:
  // Keeps the object and returns true, if its kind is an OtherKind.
  bool Put(const Json& object);
  // Adds the objects of `later`, which replace any of the same name.
  void Merge(OtherObjects later);

  bool Has(OtherKind kind) const { return objects_.contains(kind); }
  // Returns the object of a kind that has no namespace, or null.
  const Json* Find(OtherKind kind, absl::string_view name) const;
  // Returns the kind's objects in the namespace, in order of name. `ns` is empty for a kind that
  // has no namespace.
  std::vector<const Json*> InNamespace(OtherKind kind, absl::string_view ns) const;

 private:
  std::map<OtherKind, std::map<ObjectKey, Json>> objects_;
};

// Returns the value at that path of members, or JSON's null.
const Json& MemberAt(const Json& value, std::initializer_list<absl::string_view> path);
// Returns the items of a list. Any other value has none.
const boost::json::array& ItemsOf(const Json& list);
// Returns the members of an object whose values are strings or numbers, as text.
std::map<std::string, std::string> TextMembersOf(const Json& object);

inline absl::string_view NameOfOther(const Json& object) {
  return StringMember(MemberAt(object, {"metadata"}), "name");
}

}  // namespace pinnace::inspect
