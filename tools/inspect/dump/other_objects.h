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

// A dump's objects of those kinds, as they were written. Nothing has validated them.
class OtherObjects {
 public:
  // False, and nothing is kept, for an object of any other kind.
  bool Put(const Json& object);
  void Merge(OtherObjects later);

  bool Has(OtherKind kind) const { return objects_.contains(kind); }
  // Of a kind with no namespace. Null when there is none.
  const Json* Find(OtherKind kind, absl::string_view name) const;
  // By name. The namespace is empty for a kind that has none.
  std::vector<const Json*> InNamespace(OtherKind kind, absl::string_view ns) const;

 private:
  std::map<OtherKind, std::map<ObjectKey, Json>> objects_;
};

// The value at that path of members, or JSON's null.
const Json& MemberAt(const Json& value, std::initializer_list<absl::string_view> path);
// The items of a list. Anything else has none.
const boost::json::array& ItemsOf(const Json& list);
// The members of an object whose values are strings or numbers, as text.
std::map<std::string, std::string> TextMembersOf(const Json& object);

inline absl::string_view NameOfOther(const Json& object) {
  return StringMember(MemberAt(object, {"metadata"}), "name");
}

}  // namespace pinnace::inspect
