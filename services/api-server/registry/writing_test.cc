// Creating, updating, patching, scaling and binding.

#include "libs/kinds/built_in.h"
#include "libs/kinds/scale_of.h"
#include "libs/object/conditions.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/claim.pb.h"
#include "pinnace/v1/config.pb.h"
#include "pinnace/v1/deployment.pb.h"
#include "pinnace/v1/disruption_budget.pb.h"
#include "pinnace/v1/event.pb.h"
#include "pinnace/v1/job.pb.h"
#include "pinnace/v1/lease.pb.h"
#include "pinnace/v1/namespace.pb.h"
#include "services/api-server/registry/registry_fixture.h"
#include "services/api-server/strategies/strategy.h"

namespace pinnace::api_server {
namespace {

using absl::StatusCode;
using test::FailsWith;
using test::FromText;
using test::IsOk;
using test::MakeNode;
using test::MakePod;
using test::MakeReplicaSet;
using test::MakeReplicationController;
using test::MergeText;
using testing::ElementsAre;
using Effect = WriteResult::Effect;
using WritingTest = RegistryFixture;

std::vector<std::string> Managers(const ObjectPtr& object) {
  const auto metadata = Object::Parsed<v1::ObjectMeta>(object->metadata_bytes());
  std::vector<std::string> managers;
  for (const auto& entry : metadata.managed_fields()) {
    managers.push_back(absl::StrCat(entry.manager(), " ", entry.operation()));
  }
  return managers;
}

TEST_F(WritingTest, CreationFillsInWhatTheServerOwns) {
  const ObjectPtr pod = Create(MakePod("web", {}, R"(
      metadata { uid: "mine" deletion_timestamp { seconds: 5 } } status { phase: "Running" })"));
  EXPECT_EQ(pod->uid().size(), 36);
  EXPECT_EQ(pod->created(), VirtualTime::kStart);
  EXPECT_EQ(pod->generation(), 1);
  EXPECT_EQ(pod->revision(), registry_->revision());
  EXPECT_FALSE(pod->terminating());
  EXPECT_EQ(PhaseOf(*pod), "Pending");
  const v1::PodSpec spec = pod->As<v1::Pod>().spec();
  EXPECT_EQ(spec.restart_policy(), "Always");
  EXPECT_TRUE(spec.has_priority());
  ASSERT_EQ(spec.tolerations_size(), 2);
  EXPECT_EQ(spec.tolerations(0).toleration_seconds(), 2);
}

TEST_F(WritingTest, GeneratesANameThatFitsAndIsFree) {
  v1::Pod pod = MakePod("");
  pod.mutable_metadata()->set_generate_name(std::string(70, 'a'));
  const Random before = time_.environment().random;
  const std::string first = Commit(Write::ToCreate(pod)).name;
  EXPECT_THAT(first, testing::MatchesRegex("a{58}[bcdfghjklmnpqrstvwxz2456789]{5}"));

  time_.environment().random = before;  // The first attempt then collides.
  const WriteResult second = Commit(Write::ToCreate(pod));
  EXPECT_THAT(second.status, IsOk());
  EXPECT_NE(second.name, first);
}

TEST_F(WritingTest, RefusesBadWrites) {
  const ObjectPtr pod = Create(MakePod("web"));
  const ObjectPtr node = Create(MakeNode("n"));
  const auto create = [](absl::string_view more) {
    return Write::ToCreate(MakePod("a", {}, more));
  };
  const auto update = [](absl::string_view more) {
    return Write::ToUpdate(MakePod("web", {}, more));
  };
  v1::Pod huge = MakePod("huge");
  huge.mutable_spec()->mutable_containers(0)->add_args(std::string(kMaxObjectBytes, 'x'));
  const struct {
    std::string name;
    Write write;
    std::string want;
  } cases[] = {
      {"no kind", {}, "BadRequest"},
      {"no name", Write::ToCreate(MakePod("")), "Invalid"},
      {"not protobuf", To(pod, Write::Update{"\xff"}), "BadRequest"},
      {"status not protobuf", To(pod, Write::Update{"\xff", Subresource::kStatus}), "BadRequest"},
      {"another name", To(pod, Write::Update{Encode(MakePod("db"))}), "BadRequest"},
      {"taken", Write::ToCreate(MakePod("web")), "AlreadyExists"},
      {"missing", Write::ToUpdate(MakePod("db")), "NotFound"},
      {"no namespace", create(R"(metadata { namespace: "none" })"), "NotFound"},
      {"new with a version", create(R"(metadata { resource_version: "3" })"), "BadRequest"},
      {"invalid with a version", create(R"(metadata { name: "A_" resource_version: "3" })"),
       "Invalid"},
      {"unknown priority", create(R"(spec { priority_class_name: "x" })"), "Forbidden"},
      {"too large", Write::ToCreate(huge), "RequestEntityTooLarge"},
      {"stale", update(R"(metadata { resource_version: "1" })"), "Conflict"},
      {"other uid", update(R"(metadata { uid: "x" })"), "Conflict"},
      {"immutable", update(R"(spec { restart_policy: "Never" })"), "Invalid"},
      {"patched uid", ToPatch(pod, R"({"metadata": {"uid": "x"}})"), "Invalid"},
      {"stale patch", ToPatch(pod, R"({"metadata": {"resourceVersion": "1"}})"), "Conflict"},
      {"patched kind", ToPatch(pod, R"({"kind": "Node"})"), "BadRequest"},
      {"not JSON", ToPatch(pod, "{"), "BadRequest"},
      {"wrong type", ToPatch(pod, R"({"spec": 1})"), "Invalid"},
      {"bad label with status",
       ToPatch(pod, R"({"metadata": {"labels": {"a b": "c"}}})", Subresource::kStatus), "Invalid"},
      {"deletion with status",
       ToPatch(node, R"({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}})",
               Subresource::kStatus),
       "Invalid"},
      {"apply by nobody", To(pod, Write::Apply{"{}"}), "Invalid"},
      {"scale a pod", To(pod, Write::Scale{2}), "BadRequest"},
      {"bind a node", To(node, Write::Bind{"n"}), "BadRequest"},
      {"bind to nothing", To(pod, Write::Bind{}), "Invalid"},
      {"if_uid",
       {.kind = &kinds::kPod, .key = pod->key(), .action = Write::Delete{}, .if_uid = "x"},
       "Conflict"},
      {"if_revision",
       {.kind = &kinds::kPod, .key = pod->key(), .action = Write::Delete{}, .if_revision = 1},
       "Conflict"},
  };
  for (const auto& c : cases) EXPECT_EQ(ReasonOf(Commit(c.write)), c.want) << c.name;
  EXPECT_EQ(registry_->revision(), node->revision());
}

TEST_F(WritingTest, AKeyIsCompletedFromTheBodyAndThenByDefault) {
  const struct {
    ObjectKey key;
    std::string body;
    std::string want;
  } cases[] = {
      {{}, "metadata { name: 'a' }", "default/a"},
      {{}, "metadata { name: 'b' namespace: 'kube-system' }", "kube-system/b"},
      {{"kube-public", "c"}, "", "kube-public/c"},
  };
  for (const auto& c : cases) {
    const Write::Create create{Encode(FromText<v1::Lease>(c.body))};
    EXPECT_EQ(Must({&kinds::kLease, c.key, create})->key().ToString(), c.want);
  }
}

TEST_F(WritingTest, OfTwoErrorsTheEarlierStepsIsReported) {
  const ObjectPtr pod = Create(MakePod("web"));
  const auto create = [](const std::string& name, absl::string_view more) {
    return Write::ToCreate(MakePod(name, {}, more));
  };
  Write stale_and_malformed = ToPatch(pod, "{");
  stale_and_malformed.if_revision = 1;
  const struct {
    std::string name;
    Write write;
    std::string want;
  } cases[] = {
      {"a precondition before the body", stale_and_malformed, "Conflict"},
      {"the namespace before the priority",
       create("a", "metadata { namespace: 'none' } spec { priority_class_name: 'x' }"), "NotFound"},
      {"the priority before validation", create("A_", "spec { priority_class_name: 'x' }"),
       "Forbidden"},
      {"validation before the name", create("web", "spec { restart_policy: 'x' }"), "Invalid"},
      {"the version before the name", create("web", "metadata { resource_version: '3' }"),
       "BadRequest"},
  };
  for (const auto& c : cases) EXPECT_EQ(ReasonOf(Commit(c.write)), c.want) << c.name;
  // Authorisation comes before the check that the kind has the subresource.
  EXPECT_EQ(ReasonOf(Commit(To(pod, Write::Scale{2}), {Identity::Role::kScheduler})), "Forbidden");
}

TEST_F(WritingTest, ADryRunOfACreateMayStateAVersion) {
  Write write = Write::ToCreate(MakePod("web", {}, R"(metadata { resource_version: "5" })"));
  write.dry_run = true;
  EXPECT_EQ(Must(write)->revision(), 5);
}

TEST_F(WritingTest, ARepeatedOwnerIsKeptOnce) {
  const auto owned_by = [](const std::string& uid) {
    return "metadata { owner_references { api_version: 'v1' kind: 'Node' name: 'n' uid: '" + uid +
           "' } }";
  };
  const v1::Pod pod = MakePod("web", {}, owned_by("a") + owned_by("a") + owned_by("b"));
  for (const Write& write : {Write::ToCreate(pod), Write::ToUpdate(pod)}) {
    const WriteResult result = Commit(write);
    ASSERT_THAT(result.status, IsOk());
    ASSERT_EQ(result.object->owners().size(), 2);
    EXPECT_EQ(result.object->owners()[1].uid, "b");
    EXPECT_EQ(result.warnings.size(), 1);
  }
}

TEST_F(WritingTest, AWriteToADeploymentsStatusKeepsItsLabels) {
  const v1::ReplicaSet set = MakeReplicaSet("web", 1);
  auto deployment =
      FromText<v1::Deployment>(R"(metadata { name: "web" labels { key: "team" value: "a" } })");
  *deployment.mutable_spec()->mutable_selector() = set.spec().selector();
  *deployment.mutable_spec()->mutable_template_() = set.spec().template_();
  const ObjectPtr patched =
      Must(ToPatch(Create(deployment),
                   R"({"metadata": {"labels": {"team": "b"}, "annotations": {"note": "c"}}})",
                   Subresource::kStatus));
  EXPECT_EQ(patched->labels().Find("team"), "a");
  EXPECT_EQ(patched->Annotation("note"), "c");
}

TEST_F(WritingTest, TheLabelsThatAJobTakesFromItsTemplateAreItsCreators) {
  auto job = FromText<v1::Job>(R"(metadata { name: "work" })");
  *job.mutable_spec()->mutable_template_() = MakeReplicaSet("work", 1).spec().template_();
  job.mutable_spec()->mutable_template_()->mutable_spec()->set_restart_policy("Never");
  Write create = Write::ToCreate(job);
  create.field_manager = "creator";
  const ObjectPtr stored = Must(create);
  EXPECT_EQ(stored->labels().Find("job-name"), "work");

  Write apply = To(stored, Write::Apply{R"({"apiVersion": "batch/v1", "kind": "Job",
      "metadata": {"name": "work", "labels": {"app": "other"}}})"});
  apply.field_manager = "rival";
  EXPECT_EQ(ReasonOf(Commit(apply)), "Conflict");
}

TEST_F(WritingTest, AWorkloadIsWarnedOfAgainOnlyWhenItsSpecChanges) {
  const ObjectPtr set = Create(MakeReplicaSet("web", 1, R"(spec { template { spec {
      node_selector { key: "beta.kubernetes.io/os" value: "linux" } } } })"));
  EXPECT_EQ(Commit(ToPatch(set, R"({"metadata": {"labels": {"a": "b"}}})")).warnings.size(), 0);
  EXPECT_EQ(Commit(ToPatch(set, R"({"spec": {"replicas": 2}})")).warnings.size(), 1);
}

TEST_F(WritingTest, AReplicationControllerIsWarnedOfTheTemplateThatAnUpdateReplaces) {
  auto controller = FromText<v1::ReplicationController>(R"(metadata { name: "web" })");
  *controller.mutable_spec()->mutable_template_() = MakeReplicaSet("web", 1).spec().template_();
  const ObjectPtr stored = Create(controller);
  const Write deprecated = ToPatch(
      stored,
      R"({"spec": {"template": {"spec": {"nodeSelector": {"beta.kubernetes.io/os": "linux"}}}}})");
  EXPECT_EQ(Commit(deprecated).warnings.size(), 0);
  EXPECT_EQ(Commit(ToPatch(stored, R"({"spec": {"replicas": 2}})")).warnings.size(), 1);
}

TEST_F(WritingTest, AnObjectStoredBeforeARuleCanBeUpdatedButNotMadeWorse) {
  // Puts the object on the disk with `more`, which no write could give it.
  const auto store_with = [this](auto message, absl::string_view more) {
    auto stored = Create(message)->template As<decltype(message)>();
    MergeText(more, stored);
    const ObjectPtr object = Object::From(stored);
    disk_.Write({.cluster_id = disk_.Read().cluster_id,
                 .revision = disk_.revision(),
                 .changes = {{.object = object, .replaces = object->revision()}}});
    Restart();
    return object;
  };
  const ObjectPtr claim =
      store_with(FromText<v1::PersistentVolumeClaim>(R"(metadata { name: "data" } spec {
          access_modes: "ReadWriteOnce"
          resources { requests { key: "storage" value { value: "1Gi" } } } })"),
                 R"(spec { data_source { kind: "PersistentVolumeClaim" name: "a" }
                data_source_ref { kind: "PersistentVolumeClaim" name: "b" } })");
  const ObjectPtr budget =
      store_with(FromText<v1::PodDisruptionBudget>(R"(metadata { name: "web" })"),
                 R"(status { conditions { type: "Noted" status: "True" } })");
  const struct {
    std::string name;
    Write write;
    std::string want;
  } cases[] = {
      {"a finalizer goes", ToPatch(claim, R"({"metadata": {"finalizers": null}})"), "ok"},
      {"a bad label", ToPatch(claim, R"({"metadata": {"labels": {"a": "-"}}})"), "Invalid"},
      {"a count", ToPatch(budget, R"({"status": {"expectedPods": 1}})", Subresource::kStatus),
       "ok"},
      {"a bad count", ToPatch(budget, R"({"status": {"expectedPods": -1}})", Subresource::kStatus),
       "Invalid"},
  };
  for (const auto& c : cases) EXPECT_EQ(ReasonOf(Commit(c.write)), c.want) << c.name;
}

TEST_F(WritingTest, AWriteThatChangesNothingKeepsTheRevision) {
  const ObjectPtr bound = Must(To(Create(MakePod("bound")), Write::Bind{"n"}));
  for (const ObjectPtr& object :
       {bound, Create(MakePod("a", {{"x", "1"}, {"y", "2"}})), Create(MakeNode("a")),
        Create(MakeReplicaSet("a", 1)), Create(MakeReplicationController("b", 0)),
        Create(FromText<v1::Namespace>(R"(metadata { name: "a" })")),
        Create(FromText<v1::Lease>(R"(metadata { name: "a" })")),
        Create(FromText<v1::Event>(
            R"(metadata { name: "a" } involved_object { namespace: "default" })"))}) {
    SCOPED_TRACE(object->kind().name);
    std::vector<Write> writes = {To(object, Write::Update{object->bytes()}), ToPatch(object, "{}")};
    if (BuiltInCatalog().StorageVersionOf(object->kind()).HasStatusSubresource()) {
      writes.push_back(To(object, Write::Update{object->bytes(), Subresource::kStatus}));
    }
    for (const Write& write : writes) {
      const WriteResult result = Commit(write);
      EXPECT_THAT(result.status, IsOk());
      EXPECT_EQ(result.effect, Effect::kNone);
      EXPECT_EQ(result.revision, registry_->revision());
    }
    EXPECT_EQ(Stored(object)->revision(), object->revision());
  }
}

TEST_F(WritingTest, ADryRunAnswersInFullAndStoresNothing) {
  const ObjectPtr pod = Create(MakePod("a"));
  for (Write write :
       {Write::ToCreate(MakePod("b")), Write::ToBind(*pod, "n"), Write::ToDelete(*pod)}) {
    write.dry_run = true;
    EXPECT_EQ(PhaseOf(*Must(write)), "Pending");
  }
  EXPECT_EQ(registry_->revision(), pod->revision());
}

TEST_F(WritingTest, StatusAndSpecAreWrittenApartAndOnlyTheSpecRaisesTheGeneration) {
  auto set = Create(MakeReplicaSet("web", 1))->As<v1::ReplicaSet>();
  set.mutable_spec()->set_replicas(2);
  set.mutable_status()->set_replicas(5);
  (*set.mutable_metadata()->mutable_labels())["a"] = "b";
  set.mutable_metadata()->set_generation(9);
  set = Must(Write::ToUpdate(set, Subresource::kStatus))->As<v1::ReplicaSet>();
  EXPECT_EQ(set.spec().replicas(), 1);
  EXPECT_EQ(set.status().replicas(), 5);
  EXPECT_EQ(set.metadata().labels().count("a"), 1);
  EXPECT_EQ(set.metadata().generation(), 1);

  set.mutable_spec()->set_replicas(3);
  set.mutable_status()->set_replicas(7);
  set = Must(Write::ToUpdate(set))->As<v1::ReplicaSet>();
  EXPECT_EQ(set.spec().replicas(), 3);
  EXPECT_EQ(set.status().replicas(), 5);
  EXPECT_EQ(set.metadata().generation(), 2);
}

TEST_F(WritingTest, AnUpdateCreatesALeaseAndThenMustNameItsVersion) {
  const Write write = Write::ToUpdate(FromText<v1::Lease>(R"(metadata { name: "a" })"));
  EXPECT_EQ(Commit(write).effect, Effect::kCreated);
  EXPECT_THAT(Commit(write).status, FailsWith(StatusCode::kInvalidArgument, "resourceVersion"));
}

TEST_F(WritingTest, ScaleIsOneShapeForEveryKind) {
  for (const ObjectPtr& set :
       {Create(MakeReplicaSet("web", 1)), Create(MakeReplicationController("web", 1))}) {
    const KindVersion& served = BuiltInCatalog().StorageVersionOf(set->kind());
    v1::Scale scale = ScaleToPatch(served, *Must(To(set, Write::Scale{0})));
    EXPECT_EQ(scale.spec().replicas(), 0);
    EXPECT_EQ(scale.status().selector(), "app=web");

    scale.mutable_spec()->set_replicas(4);
    const Write update = To(set, Write::Update{Encode(scale), Subresource::kScale});
    EXPECT_EQ(Must(update)->generation(), 3);
    EXPECT_EQ(ReasonOf(Commit(update)), "Conflict");
    EXPECT_EQ(ReasonOf(Commit(To(set, Write::Scale{-1}))), "Invalid");
    Must(ToPatch(set, R"({"spec": {"replicas": 6}})", Subresource::kScale));
    EXPECT_EQ(ScaleToPatch(served, *Stored(set)).spec().replicas(), 6);
  }
}

TEST_F(WritingTest, BindsAPodOnceAndOnlyIfItIsFree) {
  const ObjectPtr pod = Must(Write::ToBind(*Create(MakePod("a")), "n1"));
  EXPECT_EQ(pod->node_name(), "n1");
  EXPECT_TRUE(IsConditionTrue(pod->As<v1::Pod>().status().conditions(), "PodScheduled"));

  const ObjectPtr gated = Create(MakePod("b", {}, R"(spec { scheduling_gates { name: "g" } })"));
  const ObjectPtr going = Create(MakePod("c", {}, R"(metadata { finalizers: "a.io/b" })"));
  Must(Write::ToDelete(*going));
  for (const auto& [unfit, why] :
       {std::pair(pod, "already assigned to node \"n1\""), std::pair(gated, "schedulingGates"),
        std::pair(going, "is being deleted")}) {
    EXPECT_THAT(Commit(Write::ToBind(*unfit, "n2")).status, FailsWith(StatusCode::kAborted, why));
  }
}

TEST_F(WritingTest, ABindingReplacesTheSchedulersRefusal) {
  const auto refusal = FromText<v1::PodStatus>(R"(conditions {
      type: "PodScheduled" status: "False" reason: "Unschedulable" observed_generation: 1 })");
  const ObjectPtr refused = Must(Write::ToSetStatus(*Create(MakePod("a")), refusal));
  const auto bound = Must(Write::ToBind(*refused, "n1"))->As<v1::Pod>();
  ASSERT_EQ(bound.status().conditions_size(), 1);
  EXPECT_EQ(bound.status().conditions(0).reason(), "");
  EXPECT_EQ(bound.status().conditions(0).observed_generation(), 0);
}

TEST_F(WritingTest, TakesEachTypeOfPatch) {
  using Type = Write::Patch::Type;
  const ObjectPtr set = Create(MakeReplicaSet("web", 1));
  const auto containers_after = [&](Type type, const std::string& json) {
    return Must(To(set, Write::Patch{type, json}))
        ->As<v1::ReplicaSet>()
        .spec()
        .template_()
        .spec()
        .containers_size();
  };
  const std::string side =
      R"({"spec": {"template": {"spec": {"containers": [{"name": "side", "image": "s"}]}}}})";
  EXPECT_EQ(containers_after(Type::kStrategicMerge, side), 2);
  EXPECT_EQ(containers_after(Type::kMerge, side), 1);
  EXPECT_EQ(containers_after(Type::kJson, R"([{"op": "add", "value": {"name": "b", "image": "b"},
                                               "path": "/spec/template/spec/containers/-"}])"),
            2);
}

TEST_F(WritingTest, UnknownFieldsAreWarnedOfRefusedOrIgnored) {
  Write write = ToPatch(Create(MakeNode("a")), R"({"spec": {"colour": 1}})");
  EXPECT_THAT(Commit(write).warnings, ElementsAre(R"(unknown field "spec.colour")"));
  write.field_validation = FieldValidation::kIgnore;
  EXPECT_THAT(Commit(write).warnings, ElementsAre());
  write.field_validation = FieldValidation::kStrict;
  EXPECT_THAT(Commit(write).status, FailsWith(StatusCode::kInvalidArgument, "spec.colour"));
}

TEST_F(WritingTest, ApplyCreatesAndTracksWhoOwnsWhat) {
  Write apply{.kind = &kinds::kNode,
              .key = {"", "a"},
              .action = Write::Apply{R"({"apiVersion": "v1", "kind": "Node",
                  "metadata": {"name": "a", "labels": {"x": "1", "y": "1"}}})"},
              .field_manager = "first"};
  const ObjectPtr node = Must(apply);
  EXPECT_THAT(Managers(node), ElementsAre("first Apply"));
  time_.RunFor(absl::Seconds(5));
  EXPECT_EQ(Commit(apply).effect, Effect::kNone);

  Write patch = ToPatch(node, R"({"metadata": {"labels": {"x": "2"}}})");
  patch.field_manager = "second";
  Must(patch);
  // A write that names no manager leaves the record alone.
  EXPECT_THAT(Managers(Must(Write::ToUpdate(MakeNode("a", {{"x", "2"}, {"y", "1"}})))),
              ElementsAre("first Apply", "second Update"));

  EXPECT_EQ(ReasonOf(Commit(apply)), "Conflict");
  std::get<Write::Apply>(apply.action).force = true;
  EXPECT_EQ(Must(apply)->labels().Find("x"), "1");
}

TEST_F(WritingTest, TheShortCutForHeartbeatsStoresWhatAnUpdateWould) {
  auto lease = FromText<v1::Lease>(R"(metadata { name: "a" namespace: "kube-node-lease" }
                                      spec { holder_identity: "a" renew_time { seconds: 1 } })");
  const ObjectPtr stored = Create(lease);
  lease.mutable_metadata()->set_resource_version(absl::StrCat(stored->revision()));
  MergeText("spec { renew_time { seconds: 1800000000 nanos: 5000 } }", lease);
  auto whole = stored->As<v1::Lease>();
  *whole.mutable_spec() = lease.spec();
  Write slow = Write::ToUpdate(whole);
  slow.dry_run = true;
  EXPECT_EQ(LeaseStrategy().UpdateWithoutDecoding(*stored, Encode(lease)), Must(slow)->bytes());

  for (const char* other :
       {R"(spec { holder_identity: "b" })", "spec { renew_time { nanos: 1 } }",
        "spec { renew_time { seconds: -1 } }", R"(metadata { resource_version: "1" })"}) {
    v1::Lease changed = lease;
    MergeText(other, changed);
    EXPECT_EQ(LeaseStrategy().UpdateWithoutDecoding(*stored, Encode(changed)), std::nullopt)
        << other;
  }
}

TEST_F(WritingTest, AnImmutableSecretsDataStaysButMetadataMayChange) {
  const ObjectPtr secret = Create(FromText<v1::Secret>(
      "metadata { name: 's' } immutable: true data { key: 'word' value: 'sesame' }"));
  for (const char* patch :
       {R"({"stringData": {"word": "x"}})", R"({"immutable": false})", R"({"type": "other"})"}) {
    EXPECT_EQ(ReasonOf(Commit(ToPatch(secret, patch))), "Invalid") << patch;
  }
  Must(
      ToPatch(secret, R"({"metadata": {"labels": {"a": "b"}}, "stringData": {"word": "sesame"}})"));
}

TEST_F(WritingTest, AnApplyThatAdmissionUndoesChangesNothing) {
  const Write apply{
      .kind = &kinds::kPod,
      .key = {"default", "web"},
      .action = Write::Apply{R"({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"},
                        "spec": {"tolerations": [{"key": "gpu", "operator": "Exists"}],
                                 "containers": [{"name": "app", "image": "app:1"}]}})",
                             /*force=*/true},
      .field_manager = "user"};
  Must(apply);
  time_.RunFor(absl::Seconds(5));

  EXPECT_EQ(Commit(apply).effect, WriteResult::Effect::kNone);
}

TEST_F(WritingTest, ApplyingTheSameManifestAgainChangesNothing) {
  const Write apply{.kind = &kinds::kPod,
                    .key = {"default", "a"},
                    .action = Write::Apply{R"({"apiVersion": "v1", "kind": "Pod",
                        "metadata": {"name": "a"}, "spec": {"containers": [{"name": "a",
                        "image": "a", "resources": {"limits": {"cpu": "500m"}}}]}})"},
                    .field_manager = "user"};
  EXPECT_EQ(Commit(apply).effect, Effect::kCreated);
  time_.RunFor(absl::Seconds(5));
  const WriteResult again = Commit(apply);
  EXPECT_THAT(again.status, IsOk());
  EXPECT_EQ(again.effect, Effect::kNone);
}

}  // namespace
}  // namespace pinnace::api_server
