#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>

#include "libs/base/saturating_add.h"
#include "libs/base/text.h"
#include "libs/catalog/kind_rules.h"
#include "libs/codec/object_json.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/object/errors.h"
#include "libs/object/quantity.h"
#include "libs/object/well_known.h"
#include "libs/text/table.h"
#include "libs/text/yaml.h"
#include "libs/views/definitions.h"
#include "libs/views/pod_status.h"
#include "libs/views/resources.h"
#include "pinnace/v1/event.pb.h"
#include "pinnace/v1/node.pb.h"
#include "tools/local/connection.h"
#include "tools/pinnace/objects/commands.h"
#include "tools/pinnace/objects/targets.h"
#include "tools/pinnace/output.h"

namespace pinnace::cli {
namespace {

// Adds a row for each item, with the title beside the first.
void AddList(Table& table, const std::string& title, std::vector<std::string> items) {
  if (items.empty()) items.emplace_back(kNoneCell);
  for (size_t i = 0; i < items.size(); ++i) table.Add({i == 0 ? title + ":" : "", items[i]});
}

// Returns KEY=VALUE for each entry, sorted by key, with long values cut short.
std::vector<std::string> KeyValueLines(const StringMap& map) {
  constexpr size_t kMaxValueBytes = 100;
  std::vector<std::string> pairs;
  for (const auto& [key, value] : Labels(map)) {
    const char* ellipsis = value.size() > kMaxValueBytes ? "..." : "";
    pairs.push_back(absl::StrCat(key, "=", Truncate(value, kMaxValueBytes), ellipsis));
  }
  return pairs;
}

// Shows the metadata, and all that `get -o wide` would show.
std::string SummarySection(const KindRules& rules, const Object& object, const Message& message) {
  Table table;
  table.Add({"Name:", std::string(object.name())});
  if (object.kind().namespaced) table.Add({"Namespace:", std::string(object.ns())});
  const v1::ObjectMeta& metadata = MetadataOf(message);
  if (object.kind().custom()) table.Add({"API Version:", object.ApiVersion()});
  AddList(table, "Labels", KeyValueLines(metadata.labels()));
  StringMap annotations = metadata.annotations();
  // This annotation repeats the whole manifest, which would reveal a Secret's data.
  annotations.erase(kLastAppliedAnnotation);
  AddList(table, "Annotations", KeyValueLines(annotations));
  if (const Owner* owner = object.controller()) {
    table.Add({"Controlled By:", absl::StrCat(owner->kind, "/", owner->name)});
  }
  if (!metadata.finalizers().empty()) {
    AddList(table, "Finalizers", {metadata.finalizers().begin(), metadata.finalizers().end()});
  }
  const std::vector<Column> columns = rules.Columns();
  const std::vector<std::string> cells = rules.Cells(message, absl::Now());
  for (size_t i = 0; i < columns.size(); ++i) {
    if (object.kind().custom() && cells[i].empty()) continue;
    if (columns[i].name == "Name" || cells[i] == kNoneCell || cells[i] == kUnknownCell) continue;
    table.Add({absl::StrCat(columns[i].name, ":"), cells[i]});
  }
  if (&object.kind() == &kinds::kPod) {
    const v1::PodStatus& status = static_cast<const v1::Pod&>(message).status();
    if (!status.message().empty()) table.Add({"Message:", status.message()});
  }
  return table.Take();
}

// Shows `value` as YAML under `title`, unless it is an empty object.
std::string YamlSection(absl::string_view title, const Json& value) {
  if (value.is_object() && value.get_object().empty()) return "";
  std::string yaml = WriteYaml(value);
  yaml.pop_back();  // Drops the final newline, which must not get an indent after it.
  return absl::StrCat(title, ":\n  ", absl::StrReplaceAll(yaml, {{"\n", "\n  "}}), "\n");
}

std::string SpecSection(const Json& json) {
  const Json* spec = FindMember(json, "spec");
  return spec == nullptr ? "" : YamlSection("Spec", *spec);
}

// Returns the conditions of an object, or null. A custom kind may use the word for something else.
const boost::json::array* ConditionsIn(const Json& json) {
  const Json* status = FindMember(json, "status");
  const Json* conditions = status == nullptr ? nullptr : FindMember(*status, "conditions");
  if (conditions == nullptr || !conditions->is_array()) return nullptr;
  const auto has_type = [](const Json& each) { return !StringMember(each, "type").empty(); };
  return absl::c_all_of(conditions->get_array(), has_type) ? &conditions->get_array() : nullptr;
}

// Shows all that a custom object or a definition holds, besides its metadata and its conditions.
std::string ContentSections(Json json) {
  if (ConditionsIn(json) != nullptr) json.at("status").as_object().erase("conditions");
  std::string sections;
  for (const auto& member : json.as_object()) {
    std::string title(View(member.key()));
    if (title.empty() || IsOneOf(title, {"apiVersion", "kind", "metadata"})) continue;
    title[0] = absl::ascii_toupper(title[0]);
    sections += YamlSection(title, member.value());
  }
  return sections;
}

// Shows the keys of a ConfigMap or a Secret, and never the values.
std::string KeysSection(const Json& json) {
  std::string keys;
  for (const char* field : {"data", "binaryData"}) {
    const Json* data = FindMember(json, field);
    if (data == nullptr) continue;
    for (const auto& entry : data->as_object()) {
      absl::StrAppend(&keys, "  ", View(entry.key()), "\n");
    }
  }
  return keys.empty() ? "" : "Keys:\n" + keys;
}

std::string ConditionsSection(const Json& json) {
  const boost::json::array* conditions = ConditionsIn(json);
  if (conditions == nullptr) return "";
  Table table;
  table.Add({"Type", "Status", "Reason", "Message"});
  for (const Json& condition : *conditions) {
    std::vector<std::string> row;
    for (const char* field : {"type", "status", "reason", "message"}) {
      row.emplace_back(StringMember(condition, field));
    }
    table.Add(std::move(row));
  }
  return "Conditions:\n" + table.Take("  ");
}

// Shows the node's pods, and what they request beside what the node can allocate.
absl::StatusOr<std::string> UsageSection(local::Connection& cluster, const v1::Node& node) {
  const absl::StatusOr<ListPage> pods =
      cluster.List({.kind = &kinds::kPod, .nodes = {node.metadata().name()}});
  if (!pods.ok()) return pods.status();
  Table pod_table;
  Amounts requested;
  for (const ObjectPtr& pod : pods->objects) {
    if (HasEnded(*pod)) continue;
    pod_table.Add({pod->key().ToString()});
    ++requested["pods"];
    for (const auto& [resource, amount] : PodRequests(pod->As<v1::Pod>().spec())) {
      requested[resource] = SaturatingAdd(requested[resource], amount);
    }
  }
  Table table;
  table.Add({"Resource", "Requested", "Allocatable"});
  for (const auto& [resource, amount] : AmountsOf(node.status().allocatable())) {
    const std::string& allocatable = node.status().allocatable().at(resource).value();
    const Quantity used =
        resource == "cpu"
            ? Quantity::FromMilli(requested[resource])
            : Quantity::FromValue(requested[resource], Quantity::ParseOrZero(allocatable).style());
    table.Add({resource, used.ToString(), allocatable});
  }
  return absl::StrCat("Resources:\n", table.Take("  "), "Pods:\n", pod_table.Take("  "));
}

absl::StatusOr<std::string> EventsSection(local::Connection& cluster, const Object& object) {
  absl::StatusOr<ListPage> page =
      cluster.List({.kind = &kinds::kEvent,
                    .ns = std::string(object.ns()),
                    .field_selector = absl::StrCat("involvedObject.uid=", object.uid())});
  if (!page.ok()) return page.status();
  if (page->objects.empty()) return "Events: <none>\n";
  std::ranges::sort(page->objects, {}, &Object::revision);
  Table table;
  table.Add({"Type", "Reason", "Age", "From", "Message"});
  for (const ObjectPtr& stored : page->objects) {
    const auto event = stored->As<v1::Event>();
    std::string age = AgeCell(event.last_timestamp(), absl::Now());
    if (event.count() > 1) absl::StrAppend(&age, " (x", event.count(), ")");
    table.Add({event.type(), event.reason(), age, event.source().component(), event.message()});
  }
  return "Events:\n" + table.Take("  ");
}

std::string BodySections(const Object& object) {
  if (&object.kind() == &kinds::kCustomResourceDefinition) {
    // The schemas may run to thousands of lines, which `get -o yaml` shows.
    const Json json = ToJson(ParseWithoutSchemas(object.bytes()));
    return ContentSections(json) + ConditionsSection(json);
  }
  const Json json = ToJson(object);
  if (object.kind().custom()) return ContentSections(json) + ConditionsSection(json);
  return absl::StrCat(SpecSection(json), KeysSection(json), ConditionsSection(json));
}

absl::Status DescribeOne(const FoundObjects& found, const Object& object) {
  local::Connection& cluster = found.connection();
  Print(SummarySection(found.VersionOf(object).rules, object, *object.ToMessage()));
  Print(BodySections(object));
  if (&object.kind() == &kinds::kNode) {
    const absl::StatusOr<std::string> usage = UsageSection(cluster, object.As<v1::Node>());
    if (!usage.ok()) return usage.status();
    Print(*usage);
  }
  const absl::StatusOr<std::string> events = EventsSection(cluster, object);
  if (events.ok()) Print(*events);
  return events.status();
}

absl::Status Describe(const GlobalOptions& globals, const TargetOptions& options) {
  const absl::StatusOr<FoundObjects> found = FindObjects(globals, options);
  if (!found.ok()) return found.status();
  PrintIfNoneFound(*found);
  for (const ObjectPtr& object : found->objects) {
    if (object != found->objects.front()) Print("\n\n");
    if (absl::Status status = DescribeOne(*found, *object); !status.ok()) return status;
  }
  return JoinErrors(found->missing);
}

}  // namespace

void AddDescribeCommand(Command& program, const GlobalOptions& globals) {
  auto options = std::make_shared<TargetOptions>();
  Command describe = program.Subcommand("describe", "Show objects in full, with their events");
  options->AddTo(describe, TargetOptions::Use::kRead);
  describe.Examples(R"(Examples:
  pinnace describe rs web
  pinnace describe node node-1
  pinnace describe pods --field-selector status.phase=Pending)");
  describe.OnRun([options, &globals] { return Describe(globals, *options); });
}

}  // namespace pinnace::cli
