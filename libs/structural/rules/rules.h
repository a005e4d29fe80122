#pragma once

#include <memory>

#include "libs/object/field_errors.h"
#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"

// The CEL rules in a schema's x-kubernetes-validations.
//
//   CheckRules(*root, path, errors);  // When a definition is written.
//   const std::shared_ptr<const RuleSet> rules = RuleSet::Compile(root);
//   rules->Validate(object, old, errors);  // When an object is written.
namespace pinnace {

// Adds what is wrong with the rules of a schema that is otherwise valid, defaults included: a rule
// that is malformed, does not compile or is estimated too costly, and a default that breaks a rule.
// `path` is that of the openAPIV3Schema.
void CheckRules(const StructuralSchema& root, const FieldPath& path, FieldErrors& errors);

struct RuleNode;

// The compiled rules of a schema. It is immutable, so any thread may use it.
class RuleSet {
 public:
  // A rule that does not compile refuses every value that it applies to.
  static std::shared_ptr<const RuleSet> Compile(std::shared_ptr<const StructuralSchema> root);

  RuleSet(std::shared_ptr<const StructuralSchema> schema, std::unique_ptr<const RuleNode> root);
  ~RuleSet();

  bool empty() const { return root_ == nullptr; }

  // Adds an error for each rule that `object` breaks. `old` is the object that it replaces, or null
  // if it is new. Both must be whole, with apiVersion, kind and metadata, and must have been pruned
  // and defaulted. A rule without oldSelf is forgiven where the value has not changed.
  //
  // If `errors` already says that a value is missing, too long or of the wrong type, the rules'
  // estimated costs do not hold. No rule then runs, and one more error says so.
  void Validate(const Json& object, const Json* old, FieldErrors& errors) const;

 private:
  const std::shared_ptr<const StructuralSchema> schema_;  // The nodes point into it.
  const std::unique_ptr<const RuleNode> root_;            // Null if the schema has no rules.
};

}  // namespace pinnace
