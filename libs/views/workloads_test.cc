#include "libs/views/workloads.h"

#include <string>

#include <absl/time/time.h>
#include <gtest/gtest.h>

#include "libs/object/encode.h"
#include "libs/object/kind_set.h"
#include "pinnace/v1/objects.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using test::FromText;
using test::ObjectFromText;

TEST(WorkloadViewTest, ReadsTheSelectorAndTemplateOfEachWorkload) {
  const std::string template_text = "metadata { name: 't' } spec { hostname: 'h' }";
  const auto pod_template = FromText<v1::PodTemplateSpec>(template_text);
  int workloads = 0;
  for (const Kind* kind : BuiltInKinds()) {
    if (!IsWorkload(*kind)) continue;
    SCOPED_TRACE(kind->QualifiedPlural());
    ++workloads;
    const std::string selector = kind == &kinds::kReplicationController
                                     ? "selector { key: 'app' value: 'web' }"
                                     : "selector { match_labels { key: 'app' value: 'web' } }";
    const ObjectPtr workload =
        ObjectFromText(*kind, "spec {" + selector + " template {" + template_text + "} }");
    EXPECT_EQ(SelectorOf(*workload).ToString(), "app=web");
    EXPECT_EQ(TemplateOf(*workload), Encode(pod_template));
    EXPECT_EQ(WithoutTemplate(*workload),
              ObjectFromText(*kind, "spec {" + selector + "}")->bytes());
  }
  // Deployment, ReplicaSet, ReplicationController, StatefulSet, DaemonSet and Job.
  EXPECT_EQ(workloads, 6);

  const std::string bytes = Encode(pod_template);
  EXPECT_EQ(MetadataInTemplate(bytes).name(), "t");
  EXPECT_EQ(PodSpecInTemplate(bytes), Encode(pod_template.spec()));
  EXPECT_EQ(PodFromTemplate(FromText<v1::ObjectMeta>("name: 'web'"), bytes),
            Encode(FromText<v1::Pod>("metadata { name: 'web' } spec { hostname: 'h' }")));
}

TEST(WorkloadViewTest, ReadsTheFieldsOfParticularKinds) {
  for (const Kind* kind : {&kinds::kReplicaSet, &kinds::kReplicationController}) {
    EXPECT_EQ(MinReadyTimeOf(*ObjectFromText(*kind, "spec { min_ready_seconds: 5 }")),
              absl::Seconds(5));
  }
  const ObjectPtr set = ObjectFromText(kinds::kDaemonSet, "status { desired_number_scheduled: 4 }");
  EXPECT_EQ(DesiredNumberScheduledOf(*set), 4);
  EXPECT_EQ(ManagedByOf(*ObjectFromText(kinds::kJob, "spec { managed_by: 'a/b' }")), "a/b");
  const auto revision = FromText<v1::ControllerRevision>("revision: 7 data { raw: '{}' }");
  EXPECT_EQ(RevisionNumberOf(*Object::From(revision)), 7);
  EXPECT_EQ(RevisionDataOf(*Object::From(revision)), Encode(revision.data()));
}

}  // namespace
}  // namespace pinnace
