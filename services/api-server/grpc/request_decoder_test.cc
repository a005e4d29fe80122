#include "services/api-server/grpc/request_decoder.h"

#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/kinds/built_in.h"
#include "libs/object/encode.h"
#include "libs/rpc/write_wire.h"
#include "services/api-server/grpc/batch_decoder.h"
#include "services/api-server/grpc/decoded_write.h"
#include "tests/support/builders.h"
#include "tests/support/status_matchers.h"

namespace pinnace::api_server {
namespace {

const Identity kUser = {.role = Identity::Role::kAdmin};

TEST(RequestDecoderTest, AcceptsEverySpellingOfAKind) {
  const RequestDecoder decoder(BuiltInCatalog());
  for (const KindVersion& served : BuiltInCatalog().built_in_versions()) {
    const Kind& kind = served.kind;
    std::vector<std::string> spellings = served.short_names;
    spellings.insert(spellings.end(),
                     {kind.QualifiedPlural(), std::string(kind.name), std::string(kind.plural),
                      kind.Singular(), absl::AsciiStrToUpper(kind.name),
                      absl::StrCat(kind.plural, ".", served.version, ".", kind.group)});
    for (const std::string& spelling : spellings) {
      SCOPED_TRACE(spelling);
      twin::ListRequest request;
      request.set_kind(spelling);
      EXPECT_EQ(decoder.Decode(request).value().selection.kind, &kind);
    }
  }
}

TEST(RequestDecoderTest, EveryActionSurvivesTheTrip) {
  const std::string pod = Encode(test::MakePod("web"));
  const struct {
    Write::Action action;
    std::string want;
  } cases[] = {
      {Write::Create{pod}, "create {"},
      {Write::Update{pod, Subresource::kFinalize}, "SUBRESOURCE_FINALIZE"},
      {Write::Update{"body", Subresource::kScale}, "scale: \"body\""},
      {Write::Patch{Write::Patch::Type::kJson, "[]", Subresource::kStatus}, "STATUS"},
      {Write::Patch{Write::Patch::Type::kMerge, "{}"}, "TYPE_MERGE"},
      {Write::Apply{"{}", true}, "TYPE_APPLY force: true"},
      {Write::Delete{0, Propagation::kOrphan}, "grace_seconds: 0 propagation: PROPAGATION_ORPHAN"},
      {Write::Scale{0}, "replicas: 0"},
      {Write::Bind{"node-1"}, "node: \"node-1\""},
      {Write::Evict{{5, Propagation::kOrphan}}, "propagation: PROPAGATION_ORPHAN"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.want);
    const Write sent = {.kind = &kinds::kPod,
                        .key = {"ns", "web"},
                        .action = c.action,
                        .if_uid = "uid",
                        .if_revision = 7,
                        .dry_run = true,
                        .field_validation = FieldValidation::kStrict};
    twin::BatchRequest request;
    ToTwin(sent, *request.add_writes());
    EXPECT_THAT(request.ShortDebugString(), testing::HasSubstr(c.want));

    const Write received = DecodeWrite(request.writes(0), BuiltInCatalog(), kUser).value().write;
    EXPECT_EQ(received.action.index(), c.action.index());
    twin::Write sent_again;
    ToTwin(received, sent_again);
    EXPECT_EQ(sent_again.DebugString(), request.writes(0).DebugString());
  }
}

TEST(RequestDecoderTest, FillsInWhatPeopleLeaveOut) {
  const auto request = test::FromText<twin::DeleteRequest>("kind: 'rs' name: 'a'");
  const Write write = RequestDecoder(BuiltInCatalog(), "me").Decode(request).value();
  EXPECT_EQ(write.kind, &kinds::kReplicaSet);
  EXPECT_EQ(write.key.ToString(), "default/a");
  EXPECT_EQ(write.field_manager, "me");
}

TEST(RequestDecoderTest, AWatchMayAskForAllOtherKinds) {
  const RequestDecoder decoder(BuiltInCatalog());
  const auto decode = [&](absl::string_view text) {
    return decoder.Decode(test::FromText<twin::WatchRequest>(text));
  };
  const Selection alone = decode("kind: '*' namespace: 'shop'").value().selections.at(0);
  EXPECT_EQ(alone.kind, nullptr);
  EXPECT_EQ(alone.ns, "shop");
  const WatchRequest several =
      decode("selections { kind: 'pod' } selections { kind: '*' }").value();
  EXPECT_EQ(several.selections.at(0).kind, &kinds::kPod);
  EXPECT_EQ(several.selections.at(1).kind, nullptr);
  EXPECT_THAT(decode("kind: '*' field_selector: 'metadata.name=a'"),
              test::FailsWith(absl::StatusCode::kInvalidArgument, "only a namespace"));
}

TEST(RequestDecoderTest, RefusalsNameTheField) {
  const struct {
    std::string write;
    std::string want;
  } cases[] = {
      {"", "writes[0]: action"},
      {"create {}", "object: set exactly one"},
      {"create { object: '\\x0a\\x05' }", "object: set exactly one"},
      {"delete { kind: 'pdo' name: 'a' }", "no \"pdo\"; use one of Pod, Node"},
      {"delete { kind: 'pod' }", "name: required"},
      {"delete { kind: 'pod' name: 'a' propagation: 9 }", "propagation: not one"},
      {"scale { kind: 'rs' name: 'a' }", "replicas: required"},
      {"patch { kind: 'rs' name: 'a' force: true }", "force: only"},
  };
  for (const auto& c : cases) {
    const auto request = test::FromText<twin::BatchRequest>("writes {" + c.write + "}");
    EXPECT_THAT(BatchDecoder(request, kUser).NextPart(BuiltInCatalog()),
                test::FailsWith(absl::StatusCode::kInvalidArgument, c.want));
  }
}

}  // namespace
}  // namespace pinnace::api_server
