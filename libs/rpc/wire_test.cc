#include <gmock/gmock.h>
#include <google/protobuf/descriptor.h>

#include "libs/object/kind_set.h"
#include "libs/rpc/cluster_wire.h"
#include "libs/rpc/reflection.h"
#include "libs/rpc/write_wire.h"

namespace pinnace {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

void ExpectSameOnTheWire(const Descriptor& published, const Descriptor& twin);

void ExpectSameField(const FieldDescriptor& published, const FieldDescriptor& twin) {
  SCOPED_TRACE(published.full_name());
  // BatchResponse.results also stands for the single `result` of the other write responses.
  if (twin.name() != "results") {
    EXPECT_EQ(published.name(), twin.name());
    EXPECT_EQ(published.is_repeated(), twin.is_repeated());
  }
  if (twin.type() == FieldDescriptor::TYPE_BYTES) {
    EXPECT_TRUE(published.message_type() != nullptr ||
                published.type() == FieldDescriptor::TYPE_STRING);
    return;
  }
  ASSERT_EQ(published.type(), twin.type());
  if (published.message_type()) {
    ExpectSameOnTheWire(*published.message_type(), *twin.message_type());
    return;
  }
  EXPECT_EQ(published.has_presence(), twin.has_presence());
  if (published.enum_type()) {
    EXPECT_EQ(published.enum_type()->DebugString(), twin.enum_type()->DebugString());
  }
}

void ExpectSameOnTheWire(const Descriptor& published, const Descriptor& twin) {
  ASSERT_EQ(published.field_count(), twin.field_count()) << published.full_name();
  for (int i = 0; i < published.field_count(); ++i) {
    const FieldDescriptor* other = twin.FindFieldByNumber(published.field(i)->number());
    ASSERT_NE(other, nullptr) << published.field(i)->full_name();
    ExpectSameField(*published.field(i), *other);
  }
}

TEST(TwinsTest, AgreeWithThePublicMessages) {
  const auto* service = PublicDescriptors().FindServiceByName(kClusterService);
  ASSERT_NE(service, nullptr);
  const Descriptor* write_response = twin::BatchResponse::descriptor();
  for (int i = 0; i < service->method_count(); ++i) {
    for (const auto* published :
         {service->method(i)->input_type(), service->method(i)->output_type()}) {
      const Descriptor* twin = write_response->file()->FindMessageTypeByName(published->name());
      ExpectSameOnTheWire(*published, twin ? *twin : *write_response);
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

TEST(ClusterWireTest, RequestsNameAKindByItsQualifiedPlural) {
  const Kind& kind = kinds::kReplicaSet;
  EXPECT_EQ(ToTwin(kind, {"ns", "web"}).kind(), "replicasets.apps");
  EXPECT_EQ(ToTwin(kinds::kPod, {"ns", "web"}).kind(), "pods");
  EXPECT_EQ(ToTwin(ListRequest{.selection = {&kind}}).kind(), "replicasets.apps");
  EXPECT_EQ(ToTwin(WatchRequest{.selections = {{&kind}}}).selections(0).kind(), "replicasets.apps");

  for (const Write::Action& action :
       {Write::Action(Write::Patch{}), Write::Action(Write::Apply{}),
        Write::Action(Write::Delete{}), Write::Action(Write::Scale{})}) {
    twin::Write request;
    ToTwin(Write{.kind = &kind, .key = {"ns", "web"}, .action = action}, request);
    EXPECT_THAT(request.ShortDebugString(), testing::HasSubstr("kind: \"replicasets.apps\""));
  }
}

}  // namespace
}  // namespace pinnace
