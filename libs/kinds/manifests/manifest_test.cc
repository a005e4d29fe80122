#include "libs/kinds/manifests/manifest.h"

#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace pinnace {
namespace {

using testing::HasSubstr;

struct ManifestCase {
  std::string name;
  std::string text;
  std::string want;
};

// Returns four lines of a pod, and then `rest`.
std::string Pod(absl::string_view rest = "") {
  return absl::StrCat("apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n", rest);
}

// Returns seven lines of a pod with a container, and then `rest`.
std::string Container(absl::string_view rest) {
  return Pod(absl::StrCat("spec:\n  containers:\n  - name: web\n", rest));
}

std::string JsonPod() { return R"({"apiVersion": "v1", "kind": "Pod"})"; }

std::string Utf16(absl::string_view ascii, bool big_endian) {
  std::string text = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : ascii) text += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return text;
}

std::string Read(absl::string_view text) {
  const absl::StatusOr<std::vector<Manifest>> manifests = ReadManifests(text, "f");
  if (!manifests.ok()) return std::string(manifests.status().message());
  std::string summary;
  for (const Manifest& manifest : *manifests) {
    absl::StrAppend(&summary, "<", manifest.kind->name, " ", manifest.Locate(), ">");
    for (const std::string& warning : manifest.warnings) absl::StrAppend(&summary, warning);
  }
  return summary;
}

TEST(ManifestTest, ReadsWhatKubectlReads) {
  const ManifestCase cases[] = {
      {"nothing", "# only a comment\n---\n", ""},
      {"documents", "---\n" + Pod("--- # b\n---\n") + Pod(), "<Pod f:2><Pod f:8>"},
      {"CR", absl::StrReplaceAll(Pod("---\n") + Pod(), {{"\n", "\r"}}), "<Pod f:1><Pod f:6>"},
      {"CRLF", absl::StrReplaceAll(Pod("---\n") + Pod(), {{"\n", "\r\n"}}), "<Pod f:1><Pod f:6>"},
      {"marks", "\ufeff" + Pod("---\n\ufeff") + Pod(), "<Pod f:1><Pod f:6>"},
      {"UTF-16 YAML", Utf16(Pod(), true), "<Pod f:1>"},
      {"UTF-16 JSON", Utf16(JsonPod() + "\n" + JsonPod(), false), "<Pod f:1><Pod f:2>"},
      {"JSON, then YAML", JsonPod() + "\n---\n" + Pod(), "<Pod f:1><Pod f:3>"},
      {"brackets", "{apiVersion: v1, kind: Pod,}", "<Pod f:1>"},
      {"List", "kind: List\nitems:\n- " + JsonPod(), "<Pod f:3>"},
      {"PodList", "apiVersion: v1\nkind: PodList\nitems:\n- {}\n- {}", "<Pod f:4><Pod f:5>"},
  };
  for (const ManifestCase& c : cases) EXPECT_EQ(Read(c.text), c.want) << c.name;
}

TEST(ManifestTest, WarnsOfWhatKubectlWouldMisread) {
  const ManifestCase cases[] = {
      {"key twice", Pod("  name: b"), "<Pod f:1>f:5: metadata.name: duplicate key"},
      {"Latin-1", Pod("# caf\xe9"), "<Pod f:1>f:5: bytes that are not UTF-8"},
      {"after the end", Pod("...\n") + Pod(), "<Pod f:1>f:6: the document ends here"},
  };
  for (const ManifestCase& c : cases) EXPECT_THAT(Read(c.text), HasSubstr(c.want)) << c.name;
}

TEST(ManifestTest, NamesTheLineTheFieldAndAFix) {
  const ManifestCase cases[] = {
      {"misspelt", Container("    imag: a"),
       R"(f:8: spec.containers[0].imag: unknown field; did you mean "image"?)"},
      {"case", Container("  nodeselector: {}"), R"(did you mean "nodeSelector"?)"},
      {"too little", Container("  image: a"), R"(indent it further, under "containers")"},
      {"too far", Container("    nodeName: a"), R"(indent it less, to line up with "containers")"},
      {"out of a map", Pod("  labels:\n  app: a"), R"(indent it further, under "labels")"},
      {"into a map", Pod("  labels:\n    annotations: {a: b}"), R"(line up with "labels")"},
      {"level left out", Pod("spec:\n  nodeAffinity: {}"), R"(it belongs under "affinity")"},
      {"bare yes", Pod("  labels:\n    a: yes"),
       "f:6: metadata.labels[a]: expected a string, found the boolean true; put it in quotes"},
      {"quoted number", Pod("spec: {priority: '1'}"), "remove the quotes"},
      {"no dash", Pod("spec:\n  containers:\n    name: a"), R"(start each item with "- ")"},
      {"unit", Container("    resources: {limits: {memory: 1GiB}}"), R"(did you mean "1Gi"?)"},
      {"web page", Pod("\u00a0\u00a0namespace: a"), "replace the non-breaking space"},
      {"curly quotes", "apiVersion: “v1”\nkind: Pod", "replace the curly quote"},
      {"tab", Pod("\tnamespace: a"), "indent with spaces, not tabs"},
      {"one space off", Container("   image: a"), "f:8: invalid YAML"},
      {"kind", "apiVersion: v1\nkind: pod", R"(f:2: kind: there is no kind "pod"; did you mean)"},
      {"version", "apiVersion: v1\nkind: ReplicaSet", R"(write "apiVersion: apps/v1")"},
      {"no kind", "apiVersion: v1\nKind: Pod", R"(f:2: Kind: kind is not set; did you mean)"},
      {"no items", "apiVersion: v1\nkind: List", "items is not set"},
      {"JSON field", "{\"apiVersion\": \"v1\",\n\"kind\": \"Pod\",\n\"sepc\": 1}", "f:3: sepc"},
      {"JSON cut short", JsonPod() + "\n{\"a\"", "f:2: JSON ends too early"},
      {"escape codes", Pod("\"\\e[2J\": 1"), "\\x1b[2J"},
  };
  for (const ManifestCase& c : cases) EXPECT_THAT(Read(c.text), HasSubstr(c.want)) << c.name;
}

TEST(ManifestTest, ReportsProblemsTogetherUpToALimit) {
  std::string text;
  for (int i = 0; i < 30; ++i) absl::StrAppend(&text, "a: [\n---\n", Pod("colour: 1\n---\n"));
  const std::string report = Read(text);
  EXPECT_THAT(report, HasSubstr("\nf:7: colour: unknown field\n"));
  EXPECT_EQ(std::count(report.begin(), report.end(), '\n'), 20);
}

TEST(ManifestTest, KnowsOnlyTheKindsOfItsCatalog) {
  const Catalog only_nodes({BuiltInCatalog().StorageVersionOf(kinds::kNode)});
  EXPECT_EQ(ReadManifests(Pod(), "f", {.catalog = &only_nodes}).status().message(),
            R"(f:2: kind: there is no kind "Pod"; Pinnace has Node)");
}

TEST(ManifestTest, BoundsAliasesOverAllDocuments) {
  std::string pod = Pod("  finalizers: [&a " + std::string(100'000, 'x'));
  for (int i = 0; i < 100; ++i) pod += ", *a";
  pod += "]\n---\n";
  EXPECT_EQ(Read(pod), "<Pod f:1>");
  EXPECT_EQ(Read(pod + pod + pod), "f:7: YAML aliases expand to too much");
}

TEST(ManifestTest, LocatesTheFieldsOfValidationErrors) {
  const auto manifests =
      ReadManifests(Pod("  labels:\n    a.b/c: d\nspec:\n  containers:\n  - name: a\n"), "f");
  ASSERT_TRUE(manifests.ok());
  const Manifest& pod = manifests->front();
  EXPECT_EQ(pod.Locate("metadata.labels[a.b/c]"), "f:6");
  EXPECT_EQ(pod.Locate("metadata.labels.a.b/c"), "f:6");
  EXPECT_EQ(pod.Locate("spec.containers[0].image"), "f:9");
  EXPECT_THAT(pod.Explain("metadata.labels", "Invalid value: \"d\u00a0\""),
              testing::AllOf(HasSubstr("f:5: metadata.labels: "), HasSubstr("non-breaking")));
}

}  // namespace
}  // namespace pinnace
