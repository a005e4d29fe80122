#include "libs/structural/prune.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>

#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/codec/object_json.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

// Removes the members for which `is_removed` is true, and keeps the order of the others. It asks
// about each member once, in order.
template <typename Predicate>
bool RemoveMembers(boost::json::object& members, Predicate is_removed) {
  auto* first = members.begin();
  while (first != members.end() && !is_removed(*first)) ++first;
  if (first == members.end()) return false;
  boost::json::object kept;
  for (auto* member = members.begin(); member != members.end(); ++member) {
    const bool stays = member < first || (member > first && !is_removed(*member));
    if (stays) kept.emplace(member->key(), std::move(member->value()));
  }
  members = std::move(kept);
  return true;
}

// Whether `value` can be the field `name` of an ObjectMeta.
bool FitsMetadata(boost::json::string_view name, const Json& value) {
  boost::json::object alone;
  alone.emplace(name, value);
  v1::ObjectMeta metadata;
  return FromJson(Json(std::move(alone)), metadata).ok();
}

class Pruner {
 public:
  struct Options {
    bool keep_nulls = false;
    std::vector<std::string>* unknown_paths = nullptr;
    FieldErrors* malformed = nullptr;
  };

  explicit Pruner(Options options) : options_(options) {}

  // `preserves` is true within a list that preserves unknown fields, as its items then do too.
  void Visit(Json& value, const StructuralSchema* schema, const FieldPath& path,
             bool preserves = false) {
    if (schema == nullptr && preserves) return;
    preserves = preserves || (schema != nullptr && schema->preserve_unknown_fields);
    if (boost::json::object* members = value.if_object()) {
      changed_ |= RemoveMembers(*members, [&](boost::json::key_value_pair& member) {
        return !VisitMember(member, schema, path, preserves);
      });
    } else if (boost::json::array* items = value.if_array()) {
      const StructuralSchema* item_schema = schema != nullptr ? schema->items.get() : nullptr;
      int index = 0;
      for (Json& item : *items) {
        Visit(item, item_schema, path.Index(index), preserves);
        ++index;
      }
    }
  }

  void VisitRoot(Json& object, const StructuralSchema& root) {
    if (!object.is_object()) return;
    changed_ |= RemoveMembers(object.get_object(), [&](boost::json::key_value_pair& member) {
      if (IsResourceMeta(View(member.key()))) return false;
      return !VisitMember(member, &root, FieldPath(""), root.preserve_unknown_fields);
    });
  }

  bool changed() const { return changed_; }
  bool found_unknown() const { return found_unknown_; }

 private:
  // Returns whether the member stays. `parent` is the schema of the object that has it.
  bool VisitMember(boost::json::key_value_pair& member, const StructuralSchema* parent,
                   const FieldPath& parent_path, bool preserves) {
    const absl::string_view name = View(member.key());
    const FieldPath path = parent_path.Child(name);
    if (parent == nullptr) return KeepsUnknown(path, preserves);

    const StructuralSchema* schema = parent->FindMemberSchema(name);
    const bool is_pruned_null = member.value().is_null() && !options_.keep_nulls &&
                                schema != nullptr && !schema->nullable &&
                                schema->default_value == nullptr;
    if (is_pruned_null) return false;
    if (parent->embedded_resource && IsResourceMeta(name)) {
      return name == "metadata" ? CoerceMetadata(member.value(), path)
                                : CoerceTypeMeta(member.value(), path);
    }
    if (schema == nullptr && parent->additional == StructuralSchema::Additional::kUnset) {
      return KeepsUnknown(path, preserves);
    }
    Visit(member.value(), schema, path);
    return true;
  }

  bool KeepsUnknown(const FieldPath& path, bool preserves) {
    if (preserves) return true;
    found_unknown_ = true;
    if (HasRoomForPath()) NoteUnknown(path.ToString());
    return false;
  }

  bool HasRoomForPath() const {
    return options_.unknown_paths != nullptr && path_bytes_ < kMaxUnknownPathBytes;
  }

  void NoteUnknown(std::string path) {
    path_bytes_ += path.size() + 1;
    options_.unknown_paths->push_back(std::move(path));
  }

  // Returns whether the apiVersion or kind of an embedded resource stays.
  bool CoerceTypeMeta(const Json& value, const FieldPath& path) {
    if (value.is_string()) return true;
    if (options_.malformed == nullptr) return false;
    options_.malformed->InvalidLiteral(path, WriteJson(value), "must be a string");
    return true;
  }

  // Makes an embedded resource's metadata what an ObjectMeta keeps of it. It always stays.
  bool CoerceMetadata(Json& value, const FieldPath& path) {
    v1::ObjectMeta metadata;
    std::vector<FieldProblem> problems;
    const absl::Status status = FromJson(value, metadata, &problems);
    if (!status.ok() && options_.malformed != nullptr) {
      options_.malformed->InvalidLiteral(path, WriteJson(value), status.message());
      return true;
    }
    if (!status.ok()) metadata = WellFormedMetadata(value);
    for (const FieldProblem& problem : problems) {
      if (problem.type == FieldProblem::Type::kUnknownField && HasRoomForPath()) {
        NoteUnknown(absl::StrCat(path.ToString(), ".", problem.path));
      }
    }
    Json coerced = ToJson(metadata);
    if (!metadata.has_creation_timestamp()) coerced.get_object().erase("creationTimestamp");
    if (coerced != value) {
      value = std::move(coerced);
      changed_ = true;
    }
    return true;
  }

  static v1::ObjectMeta WellFormedMetadata(Json value) {
    v1::ObjectMeta metadata;
    if (!value.is_object()) return metadata;
    RemoveMembers(value.get_object(), [](const boost::json::key_value_pair& member) {
      return !FitsMetadata(member.key(), member.value());
    });
    FromJson(value, metadata).IgnoreError();  // Each field that is left fits.
    return metadata;
  }

  const Options options_;
  size_t path_bytes_ = 0;
  bool changed_ = false;
  bool found_unknown_ = false;
};

}  // namespace

bool Prune(Json& object, const StructuralSchema& root, std::vector<std::string>* unknown_paths,
           FieldErrors* malformed) {
  const auto earlier_paths = unknown_paths != nullptr ? std::ssize(*unknown_paths) : 0;
  Pruner pruner({.unknown_paths = unknown_paths, .malformed = malformed});
  pruner.VisitRoot(object, root);
  if (unknown_paths != nullptr) {
    std::sort(unknown_paths->begin() + earlier_paths, unknown_paths->end());
  }
  return pruner.changed();
}

bool PruneKeepingNulls(Json& value, const StructuralSchema& schema, bool is_root,
                       const FieldPath& path, FieldErrors& malformed) {
  Pruner pruner({.keep_nulls = true, .malformed = &malformed});
  if (is_root) {
    pruner.VisitRoot(value, schema);
  } else {
    pruner.Visit(value, &schema, path);
  }
  return pruner.found_unknown();
}

}  // namespace pinnace
