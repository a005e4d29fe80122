#include "services/api-server/rest/rendering.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/kinds/built_in.h"
#include "libs/text/json.h"
#include "libs/text/yaml.h"
#include "tests/support/builders.h"

namespace pinnace::api_server::rest {
namespace {

// Returns the whole text of a list of that many pods.
std::string PodListText(int pod_count, const Format& format) {
  CountedPage page;
  page.revision = 7;
  for (int i = 0; i < pod_count; ++i) {
    v1::Pod pod = test::MakePod(absl::StrCat("pod-", i));
    (*pod.mutable_metadata()->mutable_annotations())["note"] = "two\nlines" + std::string(999, '.');
    page.objects.push_back(Object::From(pod));
  }
  ListRenderer list(BuiltInCatalog().StorageVersionOf(kinds::kPod), std::move(page), format,
                    absl::UnixEpoch());
  std::string text;
  while (!list.done()) text += list.NextChunk();
  return text;
}

TEST(RenderingTest, EverySyntaxOfAListHoldsTheSameValue) {
  constexpr int kPodsInSeveralChunks = 150;
  for (const auto view : {Format::View::kObject, Format::View::kMetadata, Format::View::kTable}) {
    for (const int pod_count : {0, 1, kPodsInSeveralChunks}) {
      SCOPED_TRACE(absl::StrCat("view ", static_cast<int>(view), ", ", pod_count, " pods"));
      const std::string compact = PodListText(pod_count, {Format::Syntax::kJson, view});
      const Json value = ParseJson(compact).value();
      EXPECT_EQ(compact, WriteJson(value) + "\n");
      EXPECT_EQ(PodListText(pod_count, {Format::Syntax::kPrettyJson, view}),
                WriteJson(value, {.indent = 2}) + "\n");
      const std::string yaml = PodListText(pod_count, {Format::Syntax::kYaml, view});
      EXPECT_EQ(WriteJson(ParseFirstYaml(yaml).value().value, kCanonicalJson),
                WriteJson(value, kCanonicalJson));
    }
  }
}

TEST(RenderingTest, ATableHasNumbersInItsIntegerColumns) {
  v1::Scale scale;
  scale.mutable_metadata()->set_name("12");
  scale.mutable_spec()->set_replicas(3);
  const Format format = {.view = Format::View::kTable,
                         .include_object = Format::IncludeObject::kNone};
  EXPECT_THAT(EncoderFor(format.syntax).Encode(RenderScale(scale, absl::Seconds(5), format)),
              testing::EndsWith(R"("rows":[{"cells":["12",3,0,"5s"],"object":null}]})"
                                "\n"));
}

TEST(RenderingTest, ALaterEventOfAWatchLeavesOutTheColumns) {
  const ObjectPtr pod = Object::From(test::MakePod("web"));
  const ReplyContent table =
      RenderObject(BuiltInCatalog().StorageVersionOf(kinds::kPod), *pod,
                   {.view = Format::View::kTable}, absl::UnixEpoch(), TableColumns::kOmit);
  std::string line;
  AppendWatchEvent("MODIFIED", table, line);
  EXPECT_THAT(line, testing::StartsWith(R"({"type":"MODIFIED","object":{"kind":"Table",)"));
  EXPECT_THAT(line, testing::HasSubstr(R"("columnDefinitions":null,"rows":[{"cells":["web",)"));
}

}  // namespace
}  // namespace pinnace::api_server::rest
