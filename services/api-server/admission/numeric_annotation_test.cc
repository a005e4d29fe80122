#include <string>

#include <absl/strings/str_cat.h>

#include "libs/views/daemon_sets.h"
#include "libs/views/deployments.h"
#include "pinnace/v1/daemon_set.pb.h"
#include "pinnace/v1/deployment.pb.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

using test::FromText;
using test::MakeReplicaSet;

class NumericAnnotationTest : public RegistryFixture {
 protected:
  template <typename M>
  static M Workload(const char* annotation = nullptr, const std::string& value = {}) {
    const v1::ReplicaSet set = MakeReplicaSet("web", 1);
    auto workload = FromText<M>("metadata { namespace: 'default' name: 'web' }");
    *workload.mutable_spec()->mutable_selector() = set.spec().selector();
    *workload.mutable_spec()->mutable_template_() = set.spec().template_();
    if (annotation != nullptr) {
      (*workload.mutable_metadata()->mutable_annotations())[annotation] = value;
    }
    return workload;
  }

  static std::string Annotating(const char* key, const std::string& value) {
    return absl::StrCat(R"({"metadata": {"annotations": {")", key, R"(": ")", value, R"("}}})");
  }
};

TEST_F(NumericAnnotationTest, AnAnnotationThatStandsForAFieldMustBeANumber) {
  const auto rolling_back = [](const std::string& to) {
    return Write::ToCreate(Workload<v1::Deployment>(kRollbackToAnnotation, to));
  };
  const auto of_generation = [](const std::string& generation) {
    return Write::ToCreate(Workload<v1::DaemonSet>(kTemplateGenerationAnnotation, generation));
  };
  const struct {
    Write write;
    std::string want;
  } cases[] = {
      {rolling_back("2"), "ok"},          {rolling_back(""), "ok"},
      {rolling_back("-1"), "Invalid"},    {rolling_back("x"), "BadRequest"},
      {of_generation("-3"), "ok"},        {of_generation(""), "BadRequest"},
      {of_generation("x"), "BadRequest"},
  };
  for (auto [write, want] : cases) {
    write.dry_run = true;
    EXPECT_EQ(ReasonOf(Commit(write)), want) << write.kind->name;
  }
  const ObjectPtr deployment = Create(Workload<v1::Deployment>());
  EXPECT_EQ(ReasonOf(Commit(ToPatch(deployment, Annotating(kRollbackToAnnotation, "x")))),
            "Invalid");
}

TEST_F(NumericAnnotationTest, ADaemonSetsTemplateGenerationIsItsCreatorsButOnlyTheServerSetsIt) {
  Write create = Write::ToCreate(Workload<v1::DaemonSet>());
  create.field_manager = "creator";
  const ObjectPtr set = Must(create);
  EXPECT_EQ(set->Annotation(kTemplateGenerationAnnotation), "1");
  EXPECT_THAT(std::string(set->metadata_bytes()),
              testing::HasSubstr(absl::StrCat("f:", kTemplateGenerationAnnotation)));
  for (const Subresource subresource : {Subresource::kNone, Subresource::kStatus}) {
    const ObjectPtr patched =
        Must(ToPatch(set, Annotating(kTemplateGenerationAnnotation, "7"), subresource));
    EXPECT_EQ(patched->Annotation(kTemplateGenerationAnnotation), "1");
  }
}

}  // namespace
}  // namespace pinnace::api_server
