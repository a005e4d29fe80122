#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/clock.h>

#include "libs/catalog/kind_rules.h"
#include "libs/client/informer.h"
#include "libs/codec/object_json.h"
#include "libs/object/errors.h"
#include "libs/text/table.h"
#include "libs/text/yaml.h"
#include "tools/pinnace/objects/commands.h"
#include "tools/pinnace/objects/targets.h"
#include "tools/pinnace/output.h"

namespace pinnace::cli {
namespace {

struct GetOptions {
  TargetOptions targets;
  std::string output;
  bool watch = false;
  bool no_headers = false;
  bool show_labels = false;
  bool show_managed_fields = false;

  bool as_data() const { return output == "json" || output == "yaml"; }
};

// Prints objects as the options ask, in one go or as they come.
class Printer {
 public:
  Printer(const GetOptions& options, const FoundObjects& found, bool several_kinds)
      : options_(options), found_(found), several_kinds_(several_kinds) {}

  // Prints a document, a name or a table row for each object. Later calls continue the table.
  void PrintEach(const std::vector<ObjectPtr>& objects) {
    for (const ObjectPtr& object : objects) {
      if (options_.as_data()) {
        PrintData(DataOf(*object));
      } else if (options_.output == "name") {
        Print(TypedName(object->kind(), object->name()) + "\n");
      } else {
        AddRow(*object);
      }
    }
    Print(table_.Take());
  }

  // Prints the objects as one document of the kind List.
  void PrintList(const std::vector<ObjectPtr>& objects) {
    boost::json::array items;
    for (const ObjectPtr& object : objects) items.push_back(DataOf(*object));
    PrintData(boost::json::object{{"apiVersion", "v1"},
                                  {"kind", "List"},
                                  {"metadata", boost::json::object{{"resourceVersion", ""}}},
                                  {"items", std::move(items)}});
  }

 private:
  Json DataOf(const Object& object) const {
    Json json = ToJson(object);
    if (!options_.show_managed_fields) json.at("metadata").as_object().erase("managedFields");
    return json;
  }

  void PrintData(const Json& json) {
    if (options_.output == "json") {
      Print(WriteJson(json, kKubectlJson) + "\n");
    } else {
      if (has_printed_yaml_) std::cout << "---\n";
      has_printed_yaml_ = true;
      std::cout << WriteYaml(json) << std::flush;
    }
  }

  void StartTable(const KindVersion& served) {
    if (served_ != nullptr) {
      Print(table_.Take() + "\n");
      table_ = Table();  // The next kind has other column widths.
    }
    served_ = &served;
    columns_ = served.rules.Columns();
    std::vector<std::string> names;
    names.reserve(columns_.size());
    for (const Column& column : columns_) names.push_back(absl::AsciiStrToUpper(column.name));
    if (!options_.no_headers) table_.Add(Row("NAMESPACE", std::move(names), "LABELS"));
  }

  void AddRow(const Object& object) {
    const KindVersion& served = found_.VersionOf(object);
    if (served_ != &served) StartTable(served);
    std::vector<std::string> cells = served.rules.Cells(*object.ToMessage(), absl::Now());
    if (several_kinds_ && columns_[0].name == "Name") cells[0] = TypedName(served.kind, cells[0]);
    const std::string labels = absl::StrJoin(object.labels(), ",", absl::PairFormatter("="));
    table_.Add(Row(object.ns(), std::move(cells), labels.empty() ? "<none>" : labels));
  }

  // Returns the cells that the options ask for, with the namespace before and the labels after.
  std::vector<std::string> Row(absl::string_view ns, std::vector<std::string> cells,
                               const std::string& labels) const {
    std::vector<std::string> row;
    if (options_.targets.all_namespaces && served_->kind.namespaced) row.emplace_back(ns);
    for (size_t i = 0; i < cells.size(); ++i) {
      if (!columns_[i].wide || options_.output == "wide") row.push_back(std::move(cells[i]));
    }
    if (options_.show_labels) row.push_back(labels);
    return row;
  }

  const GetOptions& options_;
  const FoundObjects& found_;
  const bool several_kinds_;
  bool has_printed_yaml_ = false;  // Whether the next YAML document needs a "---" before it.
  // The kind and the columns of the current table. The kind is null before the first row.
  const KindVersion* served_ = nullptr;
  std::vector<Column> columns_;
  Table table_;
};

// Prints the objects and then each change, until interrupted, also across restarts of the
// api-server.
absl::Status Watch(const FoundObjects& found, Printer& printer) {
  if (found.targets.size() != 1) {
    return absl::InvalidArgumentError("--watch takes one kind, and at most one name");
  }
  auto [selection, name] = found.targets.front();
  if (!name.empty()) selection.field_selector = "metadata.name=" + name;
  EventLoop& loop = found.connection().loop();
  Informer informer(loop.environment(), found.connection().client());
  // Changes that arrive together are printed together, so that their columns line up.
  std::vector<ObjectPtr> changes;
  bool listed = false;
  informer.Follow(selection);
  informer.OnChange(*selection.kind, [&](const ObjectPtr& before, const ObjectPtr& after) {
    if (!listed) return;
    if (changes.empty()) {
      loop.Post([&] { printer.PrintEach(std::exchange(changes, {})); });
    }
    changes.push_back(after != nullptr ? after : before);
  });
  informer.OnConnectionChange([&, kind = selection.kind] {
    if (!informer.connected()) {
      std::cerr << "Warning: lost the api-server" << (kind->custom() ? " or the definition" : "")
                << "; trying again\n";
    }
    if (listed) return;
    listed = true;
    std::vector<ObjectPtr> state;
    for (const auto& [key, object] : informer.cache(*kind)) state.push_back(object);
    printer.PrintEach(state);
  });
  informer.Start();
  loop.StopOnSignals();
  loop.Run();
  return absl::OkStatus();
}

absl::Status Get(const GlobalOptions& globals, const GetOptions& options) {
  const absl::StatusOr<FoundObjects> found = FindObjects(globals, options.targets);
  if (!found.ok()) return found.status();
  const std::vector<Target>& targets = found->targets;
  const bool several_kinds = absl::c_any_of(targets, [&](const Target& target) {
    return target.selection.kind != targets.front().selection.kind;
  });
  Printer printer(options, *found, several_kinds);
  if (options.watch && found->missing.empty()) return Watch(*found, printer);
  const bool names_one_object = targets.size() == 1 && !targets.front().name.empty();
  if (options.as_data() && !names_one_object) {
    printer.PrintList(found->objects);
  } else {
    printer.PrintEach(found->objects);
    if (options.output != "name") PrintIfNoneFound(*found);
  }
  return JoinErrors(found->missing);
}

}  // namespace

void AddGetCommand(Command& program, const GlobalOptions& globals) {
  auto options = std::make_shared<GetOptions>();
  Command get = program.Subcommand("get", "List objects");
  options->targets.AddTo(get, TargetOptions::Use::kRead);
  get.Option("-o,--output", options->output, "The format").OneOf({"wide", "yaml", "json", "name"});
  get.Flag("-w,--watch", options->watch, "Then print each change, until interrupted");
  get.Flag("--no-headers", options->no_headers, "Leave out the first line of a table");
  get.Flag("--show-labels", options->show_labels, "Add a column of labels");
  get.Flag("--show-managed-fields", options->show_managed_fields, "Keep them in YAML and JSON");
  get.Examples(R"(Examples:
  pinnace get pods -o wide
  pinnace get rs,pods -l app=web
  pinnace get pods -A -w
  pinnace get crds
  pinnace get widgets.v1.example.com
  pinnace get node node-1 -o yaml)");
  get.OnRun([options, &globals] { return Get(globals, *options); });
}

}  // namespace pinnace::cli
