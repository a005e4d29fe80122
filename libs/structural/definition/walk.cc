#include "libs/structural/definition/walk.h"

#include "libs/checks/checks.h"

namespace pinnace {
namespace {

void ForEachInList(const Repeated<JSONSchemaProps>& list, const FieldPath& path,
                   PropsVisitor visit) {
  for (int i = 0; i < list.size(); ++i) visit(list[i], path.Index(i));
}

}  // namespace

void ForEachJunctor(const JSONSchemaProps& props, const FieldPath& path, PropsVisitor visit) {
  ForEachInList(props.all_of(), path.Child("allOf"), visit);
  ForEachInList(props.any_of(), path.Child("anyOf"), visit);
  ForEachInList(props.one_of(), path.Child("oneOf"), visit);
  if (props.has_not_()) visit(props.not_(), path.Child("not"));
}

void ForEachUnnamedChild(const JSONSchemaProps& props, const FieldPath& path, PropsVisitor visit) {
  ForEachJunctor(props, path, visit);
  if (props.items().has_schema()) visit(props.items().schema(), path.Child("items"));
  ForEachInList(props.items().json_schemas(), path.Child("items"), visit);
  for (const auto* entry : SortedEntries(props.definitions())) {
    visit(entry->second, path.Child("definitions").Key(entry->first));
  }
  for (const auto* entry : SortedEntries(props.dependencies())) {
    visit(entry->second.schema(), path.Child("dependencies").Key(entry->first));
  }
}

const JSONSchemaProps* FindPropertyProps(const JSONSchemaProps& props, const std::string& name) {
  const auto found = props.properties().find(name);
  return found != props.properties().end() ? &found->second : nullptr;
}

bool HasDefault(const JSONSchemaProps& props) {
  const std::string& text = props.default_().raw();
  return !text.empty() && text != "null";
}

void RefuseSchemaType(const JSONSchemaProps& props, const FieldPath& path, absl::string_view detail,
                      FieldErrors& errors) {
  if (props.type().empty()) {
    errors.Required(path.Child("type"), detail);
  } else {
    errors.Invalid(path.Child("type"), props.type(), detail);
  }
}

}  // namespace pinnace
