#include "services/api-server/grpc/batch_decoder.h"

#include <string>
#include <variant>
#include <vector>

#include <absl/strings/str_join.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/object/errors.h"
#include "services/api-server/grpc/widget_catalog_fixture.h"
#include "tests/support/builders.h"

namespace pinnace::api_server {
namespace {

// Decodes a batch that deletes an object of each of `kinds`. Returns the kind of each write, or the
// reason for its refusal, with a bar between parts.
std::string PartsOfDeletions(const std::vector<std::string>& kinds) {
  twin::BatchRequest request;
  for (const std::string& kind : kinds) {
    twin::DeleteRequest& deletion = *request.add_writes()->mutable_delete_();
    deletion.set_kind(kind);
    deletion.set_name("a");
  }
  const Identity user = {.role = Identity::Role::kAdmin};
  const Catalog catalog = CatalogWithWidgets();
  BatchDecoder decoder(request, user);
  std::vector<std::string> parts;
  while (!decoder.done()) {
    const absl::StatusOr<BatchDecoder::Part> part = decoder.NextPart(catalog);
    if (!part.ok()) return "the whole batch fails";
    std::vector<std::string> writes;
    auto write = part->batch.writes.begin();
    for (const ResultExtras& extras : part->extras) {
      const bool is_sent = extras.refusal.ok();
      writes.push_back(is_sent ? (write++)->kind->Singular() : DetailsOf(extras.refusal).reason);
    }
    parts.push_back(absl::StrJoin(writes, " "));
  }
  return absl::StrJoin(parts, " | ");
}

TEST(BatchDecoderTest, EndsAPartOnlyWhereAWriteMayNeedADefinition) {
  const struct {
    std::string name;
    std::vector<std::string> kinds;
    std::string want;
  } cases[] = {
      {"no definition", {"pod", "widget", "pod"}, "pod widget pod"},
      {"built-in kinds need none", {"widget", "crd", "pod"}, "widget customresourcedefinition pod"},
      {"a known kind may change",
       {"crd", "widget", "pod"},
       "customresourcedefinition | widget pod"},
      {"an unknown kind may appear", {"crd", "gadget"}, "customresourcedefinition | BadRequest"},
      {"a kind that has gone is refused alone",
       {"pod", "gadgets.example.com", "pod"},
       "pod NotFound pod"},
      {"a mistake before any definition", {"pdo", "crd"}, "the whole batch fails"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(PartsOfDeletions(c.kinds), c.want);
  }
}

TEST(BatchDecoderTest, APatchOfACustomObjectGetsItsTypeAndVersion) {
  const struct {
    std::string patch;
    std::string want_version;
    std::vector<std::string> want_warnings;
  } cases[] = {
      {R"(kind: "widget" patch: "{}")", "", {}},
      {R"(kind: "widget" type: TYPE_APPLY patch: '{"apiVersion": "example.com/v1beta1"}')",
       "v1beta1",
       {"use v1"}},
      {R"(kind: "widget" type: TYPE_APPLY patch: '{"apiVersion": "autoscaling/v1"}')", "", {}},
      {R"(kind: "widget.v1.example.com" type: TYPE_APPLY
          patch: '{"apiVersion": "example.com/v1beta1"}')",
       "v1",
       {}},
  };
  const Catalog catalog = CatalogWithWidgets();
  for (const auto& c : cases) {
    SCOPED_TRACE(c.patch);
    const auto request = test::FromText<twin::Write>("patch { name: 'a' " + c.patch + " }");
    const DecodedWrite decoded =
        DecodeWrite(request, catalog, {.role = Identity::Role::kAdmin}).value();
    EXPECT_EQ(decoded.write.version, c.want_version);
    EXPECT_EQ(decoded.extras.warnings, c.want_warnings);
    if (const auto* patch = std::get_if<Write::Patch>(&decoded.write.action)) {
      EXPECT_EQ(patch->type, Write::Patch::Type::kMerge);
    }
  }
}

}  // namespace
}  // namespace pinnace::api_server
