#include <gmock/gmock.h>
#include <google/protobuf/descriptor.h>

#include "libs/object/errors.h"
#include "libs/object/kind_set.h"
#include "libs/rpc/cluster_wire.h"
#include "libs/rpc/reflection.h"
#include "libs/rpc/write_wire.h"
#include "tests/support/builders.h"
#include "tests/support/status_matchers.h"

namespace pinnace {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

void ExpectSameOnTheWire(const Descriptor& shown, const Descriptor& twin);

void ExpectSameField(const FieldDescriptor& shown, const FieldDescriptor& twin) {
  SCOPED_TRACE(shown.full_name());
  if (twin.name() != "results") {
    EXPECT_EQ(shown.name(), twin.name());
    EXPECT_EQ(shown.is_repeated(), twin.is_repeated());
  }
  if (twin.type() == FieldDescriptor::TYPE_BYTES) {
    EXPECT_TRUE(shown.message_type() != nullptr || shown.type() == FieldDescriptor::TYPE_STRING);
    return;
  }
  ASSERT_EQ(shown.type(), twin.type());
  if (shown.message_type()) return ExpectSameOnTheWire(*shown.message_type(), *twin.message_type());
  EXPECT_EQ(shown.has_presence(), twin.has_presence());
  if (shown.enum_type()) {
    EXPECT_EQ(shown.enum_type()->DebugString(), twin.enum_type()->DebugString());
  }
}

void ExpectSameOnTheWire(const Descriptor& shown, const Descriptor& twin) {
  ASSERT_EQ(shown.field_count(), twin.field_count()) << shown.full_name();
  for (int i = 0; i < shown.field_count(); ++i) {
    const FieldDescriptor* other = twin.FindFieldByNumber(shown.field(i)->number());
    ASSERT_NE(other, nullptr) << shown.field(i)->full_name();
    ExpectSameField(*shown.field(i), *other);
  }
}

TEST(TwinsTest, AgreeWithThePublicMessages) {
  const auto* service = PublicDescriptors().FindServiceByName(kClusterService);
  ASSERT_NE(service, nullptr);
  const Descriptor* write_response = twin::BatchResponse::descriptor();
  for (int i = 0; i < service->method_count(); ++i) {
    for (const auto* shown :
         {service->method(i)->input_type(), service->method(i)->output_type()}) {
      const Descriptor* twin = write_response->file()->FindMessageTypeByName(shown->name());
      ExpectSameOnTheWire(*shown, twin ? *twin : *write_response);
    }
  }
  ExpectSameOnTheWire(*PublicDescriptors().FindMessageTypeByName("google.rpc.BadRequest"),
                      *twin::BadRequest::descriptor());
}

TEST(TwinsTest, ObjectHasEachKindUnderItsNumber) {
  const Descriptor* object = PublicDescriptors().FindMessageTypeByName("pinnace.v1.Object");
  for (const Kind* kind : BuiltInKinds()) {
    const FieldDescriptor* field = object->FindFieldByNumber(kind->number);
    ASSERT_NE(field, nullptr) << kind->name;
    EXPECT_EQ(field->message_type()->name(), kind->name);
  }
}

TEST(WriteWireTest, EveryActionSurvivesTheTrip) {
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
    twin::BatchRequest request;
    ToTwin({&kinds::kPod, {"ns", "web"}, c.action, "uid", 7, true, "", FieldValidation::kStrict},
           *request.add_writes());
    EXPECT_THAT(request.ShortDebugString(), testing::HasSubstr(c.want));

    const Write back = FromTwin(request, "unused")->writes.at(0);
    EXPECT_EQ(back.action.index(), c.action.index());
    twin::Write again;
    ToTwin(back, again);
    EXPECT_EQ(again.DebugString(), request.writes(0).DebugString());
  }
}

TEST(WriteWireTest, FillsInWhatPeopleLeaveOut) {
  const Write write = *FromTwin(test::FromText<twin::DeleteRequest>("kind: 'rs' name: 'a'"), "me");
  EXPECT_EQ(write.kind, &kinds::kReplicaSet);
  EXPECT_EQ(write.key.ToString(), "default/a");
  EXPECT_EQ(write.field_manager, "me");
}

TEST(WriteWireTest, RefusalsNameTheField) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "writes[0]: action"},
      {"create {}", "object: set exactly one"},
      {"create { object: '\\x0a\\x05' }", "object: set exactly one"},
      {"delete { kind: 'pdo' name: 'a' }", "no \"pdo\"; use one of Pod, Node"},
      {"delete { kind: 'pod' }", "name: required"},
      {"delete { kind: 'pod' name: 'a' propagation: 9 }", "propagation: not one"},
      {"scale { kind: 'rs' name: 'a' }", "replicas: required"},
      {"patch { kind: 'rs' name: 'a' force: true }", "force: only"},
  };
  for (const auto& [write, want] : cases) {
    EXPECT_THAT(FromTwin(test::FromText<twin::BatchRequest>("writes {" + write + "}"), ""),
                test::FailsWith(absl::StatusCode::kInvalidArgument, want));
  }
}

}  // namespace
}  // namespace pinnace
