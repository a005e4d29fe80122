#include "tools/drill/drill_file.h"

#include <filesystem>
#include <iterator>
#include <optional>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/codec/object_json.h"
#include "libs/contracts/numbered_node.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "tools/drill/expectation_reader.h"
#include "tools/drill/step_reader.h"
#include "tools/inspect/apply/applying.h"
#include "tools/simulation/virtual_cluster.h"

namespace pinnace::drill {
namespace {

constexpr char kDrillVersion[] = "pinnace.dev/v1";
constexpr int kMaxNodes = 5000;

// Takes the Drill out of the file's documents, and leaves the objects.
absl::StatusOr<Manifest> TakeDrill(std::vector<Manifest>& documents, const std::string& source) {
  const auto is_drill = [](const Manifest& each) {
    return StringMember(each.json, "kind") == "Drill";
  };
  std::optional<Manifest> drill;
  if (const auto found = absl::c_find_if(documents, is_drill); found != documents.end()) {
    drill = std::move(*found);
    documents.erase(found);
  }
  if (const auto other = absl::c_find_if(documents, is_drill); other != documents.end()) {
    return absl::InvalidArgumentError(
        other->Explain("kind", "a file holds one Drill; give this one a file of its own"));
  }
  const auto is_stray = [&](const Manifest& each) {
    if (each.kind != nullptr) return false;
    // Any group with a dot may be that of a custom kind, which a later step of reading decides.
    const absl::string_view group = GroupOf(StringMember(each.json, "apiVersion"));
    return !absl::StrContains(group, '.') || (!drill && group == GroupOf(kDrillVersion));
  };
  if (const auto other = absl::c_find_if(documents, is_stray); other != documents.end()) {
    return absl::InvalidArgumentError(other->Explain(
        "kind", absl::StrCat(QuotedExcerpt(StringMember(other->json, "kind")), " of ",
                             QuotedExcerpt(StringMember(other->json, "apiVersion")),
                             " is neither Drill nor a kind that Pinnace serves")));
  }
  if (!drill) {
    return absl::InvalidArgumentError(absl::StrCat(
        source, ":1: there is no drill here; one begins with \"apiVersion: ", kDrillVersion,
        "\" and \"kind: Drill\""));
  }
  if (const absl::string_view version = StringMember(drill->json, "apiVersion");
      version != kDrillVersion) {
    return absl::InvalidArgumentError(drill->Explain(
        "apiVersion",
        absl::StrCat("this Pinnace reads ", kDrillVersion, ", not ", QuotedExcerpt(version),
                     "; correct it, or use a newer Pinnace")));
  }
  return *std::move(drill);
}

// Notes a mistake for each field that has no value. In a manifest such a field is harmless, but in
// a drill it would silently drop a check.
void RefuseNulls(const Json& value, const std::string& path, ReadContext& context) {
  if (value.is_null()) {
    context.Fail(path, "has no value; give one, or remove it");
  }
  if (const auto* items = value.if_array()) {
    for (size_t i = 0; i < items->size(); ++i) {
      RefuseNulls((*items)[i], absl::StrCat(path, "[", i, "]"), context);
    }
  } else if (const auto* members = value.if_object()) {
    for (const auto& member : *members) {
      RefuseNulls(member.value(),
                  absl::StrCat(path, path.empty() ? "" : ".", std::string(member.key())), context);
    }
  }
}

bool IsNode(const inspect::NamedManifest& named) { return named.manifest.kind == &kinds::kNode; }

// Returns how many numbered nodes the drill has, besides the nodes among its manifests.
int NumberedNodeCount(const config::Drill& file, const Drill& drill) {
  if (file.has_nodes()) return file.nodes();
  return absl::c_any_of(drill.manifests, IsNode) ? 0 : local::kDefaultNodeCount;
}

// Adds the node to the drill's cluster. Returns false if another node has the same name.
bool AddNode(const v1::Node& node, Drill& drill, ReadContext& context) {
  drill.cluster_spec.nodes.push_back(node);
  const ObjectPtr replaced = context.nodes.Put(Object::From(node));
  return replaced == nullptr;
}

void ReadNodes(const config::Drill& file, Drill& drill, ReadContext& context) {
  const int count = NumberedNodeCount(file, drill);
  if (count < 0 || count > kMaxNodes) {
    context.Fail("nodes", absl::StrCat("must be from 0 to ", kMaxNodes));
    return;
  }
  for (int number = 1; number <= count; ++number) AddNode(NumberedNode(number), drill, context);
  for (const inspect::NamedManifest& named : drill.manifests) {
    if (!IsNode(named)) continue;
    // A name is a fault's target in a cluster with no nodes only if it is the name of a process.
    bool is_name_free = !ExpandTarget(named.key.name, {}).ok();
    if (is_name_free) {
      is_name_free = AddNode(static_cast<const v1::Node&>(*named.manifest.message), drill, context);
    }
    if (!is_name_free) {
      context.errors.push_back(
          named.manifest.Explain("metadata.name", "another node or a process has this name"));
    }
  }
}

// Reads everything that comes before the first step: the manifests, the nodes and the timings.
// `manifests` are those in the drill's own file.
void ReadSetUp(const config::Drill& file, std::vector<Manifest> manifests, Drill& drill,
               ReadContext& context) {
  for (int i = 0; i < file.manifests_size(); ++i) {
    std::ranges::move(context.ReadFiles(file.manifests(i), absl::StrCat("manifests[", i, "]")),
                      std::back_inserter(manifests));
  }
  drill.manifests = context.Declare(std::move(manifests));
  ReadNodes(file, drill, context);
  drill.may_stay_pending = ReadPodSubjects(file.may_stay_pending(), "mayStayPending", context);
  if (file.has_set_up_within()) {
    drill.set_up_within = context.ReadDuration(file.set_up_within(), "setUpWithin");
  }
  if (file.timings() == "kubernetes") {
    drill.cluster_spec.timings = local::Timings::Kubernetes();
  } else if (file.has_timings() && file.timings() != "fast") {
    context.Fail("timings", "must be fast or kubernetes");
  }
}

// Applies the manifests to an api-server with no controllers, in the order in which the drill
// applies them. Adds the warnings to the drill, and returns the errors.
std::vector<std::string> DryRunManifests(Drill& drill) {
  VirtualCluster cluster({.nodes = 0, .controller_manager = false, .scheduler = false});
  std::vector<std::string> errors;
  const auto apply = [&](const std::vector<inspect::NamedManifest>& manifests) {
    const auto results = inspect::ApplyInOrder(
        manifests, [&](WriteBatch batch) { return cluster.Commit(std::move(batch)); });
    if (!results.ok()) {
      errors.emplace_back(results.status().message());
      return;
    }
    absl::c_copy(inspect::Refusals(manifests, *results), std::back_inserter(errors));
    for (size_t i = 0; i < manifests.size(); ++i) {
      absl::c_copy(manifests[i].manifest.warnings, std::back_inserter(drill.warnings));
      for (const std::string& warning : (*results)[i].warnings) {
        drill.warnings.push_back(absl::StrCat(manifests[i].manifest.Locate(), ": ", warning));
      }
    }
  };
  apply(drill.manifests);
  for (const Step& step : drill.steps) {
    if (const auto* action = std::get_if<Apply>(&step.action)) apply(action->manifests);
    if (const auto* action = std::get_if<Delete>(&step.action)) {
      const inspect::ObjectRef& ref = action->subject.ref;
      if (ref.kind->namespaced || inspect::IsCustomOrDefinition(*ref.kind)) {
        cluster.Delete(*ref.kind, ref.key, {.grace_seconds = 0});
      }
      // A definition goes only once the api-server has deleted its objects.
      if (ref.kind == &kinds::kCustomResourceDefinition) cluster.Settle();
    }
  }
  return errors;
}

}  // namespace

absl::StatusOr<Drill> ReadDrill(absl::string_view text, const std::string& source,
                                const ManifestSource& read) {
  absl::StatusOr<std::vector<Manifest>> documents =
      ReadBuiltInManifests(text, source, {.allow_other_kinds = true});
  if (!documents.ok()) return documents.status();
  const absl::StatusOr<Manifest> document = TakeDrill(*documents, source);
  if (!document.ok()) return document.status();

  ReadContext context{.document = *document, .source = read};
  config::Drill file;
  std::vector<FieldProblem> problems;
  FromJson(document->json, file, &problems).IgnoreError();  // `problems` has every error.
  for (const FieldProblem& problem : problems) {
    context.errors.push_back(
        absl::StrCat(document->Locate(problem.path), ": ", problem.ToString()));
  }
  if (context.errors.empty()) RefuseNulls(document->json, "", context);
  // In a manifest, ignored text is worth only a warning. In a drill it may drop a step or a check.
  absl::c_copy(document->ignored_text_errors, std::back_inserter(context.errors));
  if (!context.errors.empty()) return JoinErrors(context.errors);

  Drill drill{
      .name = file.metadata().name(), .where = document->Locate(), .warnings = document->warnings};
  if (drill.name.empty()) drill.name = std::filesystem::path(source).stem();
  ReadSetUp(file, *std::move(documents), drill, context);
  // Stop here after a mistake. Otherwise each step that names an unreadable object would add
  // another error.
  if (!context.errors.empty()) return JoinErrors(context.errors);
  drill.steps = ReadSteps(file, context);
  drill.always = ReadExpectations(file.always(), "always", context);
  context.CheckSelectors();
  if (context.errors.empty()) context.errors = DryRunManifests(drill);
  if (!context.errors.empty()) return JoinErrors(context.errors);
  // The nodes are not applied, since their agents register them.
  std::erase_if(drill.manifests, IsNode);
  return drill;
}

absl::StatusOr<Drill> ReadDrillFile(const std::string& path) {
  const absl::StatusOr<std::string> text = inspect::ReadFileOrInput(path);
  if (!text.ok()) return text.status();
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  return ReadDrill(*text, inspect::SourceName(path), [&](const std::string& named) {
    return inspect::ParseManifestFiles({.paths = {(folder / named).string()}});
  });
}

}  // namespace pinnace::drill
