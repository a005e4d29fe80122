#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "services/api-server/journal/snapshot.h"
#include "services/api-server/registry/custom_fixture.h"

namespace pinnace::api_server {
namespace {

using testing::ElementsAre;

constexpr char kHoldPatch[] = R"({"metadata": {"finalizers": ["example.com/hold"]}})";
constexpr char kReleasePatch[] = R"({"metadata": {"finalizers": null}})";

class DefinitionsTest : public CustomFixture {
 protected:
  bool Serves(absl::string_view plural) {
    return registry_->catalog()->Find("example.com/v1", plural) != nullptr;
  }
};

TEST_F(DefinitionsTest, ADefinitionIsServedWhenItsWriteIsAnswered) {
  bool was_served = false;
  registry_->Commit(kAdmin, {.writes = {ToDefine(kSizedVersion)}},
                    [&](const Results&) { was_served = Serves("widgets"); });
  time_.RunUntilIdle();
  EXPECT_FALSE(Serves("widgets"));  // It is not durable yet.
  Settle();
  EXPECT_TRUE(was_served);
}

TEST_F(DefinitionsTest, ADefinitionWhoseCommitFailsIsNeverServed) {
  const ObjectPtr first = Define();
  Must(To(first, Write::Delete{}));
  Settle();
  journal_->SetFault(MemoryJournal::Fault::kFull);
  EXPECT_EQ(ReasonOf(Commit(ToDefine(kSizedVersion))), "InsufficientStorage");
  journal_->SetFault(MemoryJournal::Fault::kNone);
  EXPECT_FALSE(Serves("widgets"));
  EXPECT_EQ(ReasonOf(Commit(ToCreateWidget("a", "{}"))), "NotFound");
}

TEST_F(DefinitionsTest, ADefinitionWaitsForANameThatAnotherHolds) {
  const ObjectPtr holder = Define();
  Must(ToDefine(kSizedVersion, "", "toys"));
  EXPECT_FALSE(Serves("toys"));
  Must(To(holder, Write::Delete{}));
  Settle();
  EXPECT_TRUE(Serves("toys"));
}

TEST_F(DefinitionsTest, DeletionRemovesTheObjectsFirstEvenAcrossARestart) {
  const ObjectPtr definition = Define();
  WriteBatch many;
  for (int i = 0; i < 1200; ++i) many.writes.push_back(ToCreateWidget(absl::StrCat("w", i), "{}"));
  ASSERT_THAT(CommitBatch(std::move(many)).status(), test::IsOk());
  const ObjectPtr held = Must(ToPatch(Must(ToCreateWidget("held", "{}")), kHoldPatch));

  Must(To(definition, Write::Delete{}));
  RestartWithHooks();
  Settle();
  EXPECT_EQ(ReadList({})->objects.size(), 1);
  EXPECT_EQ(ReasonOf(Commit(ToCreateWidget("late", "{}"))), "Forbidden");
  Must(ToPatch(definition, R"({"spec": {"names": {"shortNames": ["wg"]}}})"));

  const auto watch = Watch({.selections = {{.kind = widgets_}}});
  Must(ToPatch(held, kReleasePatch));
  Settle();
  EXPECT_EQ(Stored(definition), nullptr);
  EXPECT_FALSE(Serves("widgets"));
  EXPECT_THAT(watch->Events(), ElementsAre("+held", "-held"));
  EXPECT_EQ(ReasonOf(watch->end), "NotFound");
}

TEST_F(DefinitionsTest, ObjectsThatOutliveTheirDefinitionReturnOnlyAsTheSameKind) {
  const auto force_removal = [&](const ObjectPtr& definition) {
    Must(To(definition, Write::Delete{}));
    Must(ToPatch(definition, kReleasePatch));
    EXPECT_FALSE(Serves("widgets"));
  };
  const ObjectPtr definition = Define();
  Must(ToPatch(Must(ToCreateWidget("a", R"({"size":1})")), kHoldPatch));
  force_removal(definition);
  EXPECT_EQ(SpecOf(Read("a")), "NotFound");

  Define();
  EXPECT_EQ(SpecOf(Read("a")), R"({"size":1})");
  force_removal(definition);

  const ObjectPtr other = Must(ToDefine(kSizedVersion, "", "widgets", "Gadget"));
  widgets_ = KindEstablishedBy(ParseWithoutSchemas(other->bytes()));
  Must(ToCreateWidget("a", R"({"size":2})"));
  RestartWithHooks();
  EXPECT_EQ(SpecOf(Read("a")), R"({"size":2})");
}

TEST_F(DefinitionsTest, ReadsFollowTheSchemaOfTheDay) {
  Define();
  const ObjectPtr made = Must(ToCreateWidget("a", R"({"colour":"red","size":1})"));
  const auto watch = Watch({.selections = {{.kind = widgets_}}, .after = made->revision()});
  Define(absl::StrReplaceAll(
      kSizedVersion, {{"colour: {type: string}", "shape: {type: string, default: round}"}}));
  const std::string refreshed = R"({"shape":"round","size":1})";
  EXPECT_EQ(SpecOf(Read("a")), refreshed);
  EXPECT_EQ(SpecOf(Stored(made)), R"({"colour":"red","size":1})");

  // A removal has a revision that is newer than the definition, and content that is older.
  EXPECT_EQ(SpecOf(Must(To(made, Write::Delete{}))), refreshed);
  Settle();
  EXPECT_EQ(SpecOf(watch->batches.back().events.at(0).object), refreshed);
}

TEST_F(DefinitionsTest, AnUnchangedValueThatBreaksANewRuleGetsAWarning) {
  Define();
  const ObjectPtr made = Must(ToCreateWidget("a", R"({"size":5})"));
  Define(absl::StrReplaceAll(kSizedVersion, {{"<= 9", "<= 3"}}));
  const WriteResult result = Commit(ToPatch(made, R"({"spec": {"colour": "red"}})"));
  EXPECT_EQ(ReasonOf(result), "ok");
  EXPECT_THAT(result.warnings, ElementsAre(testing::MatchesRegex("spec.size: .*too big")));
}

TEST_F(DefinitionsTest, AWholeDoubleIsJudgedAsADoubleAndStoredAsAnInteger) {
  Define();
  EXPECT_EQ(ReasonOf(Commit(ToCreateWidget("a", R"({"size":2.0})"))), "Invalid");
  const ObjectPtr made = Must(ToCreateWidget("a", "{}"));
  Must(ToPatch(made, R"({"status": {"ratio": 2.0}})", Subresource::kStatus));
  EXPECT_EQ(Stored(made)->status_bytes(), R"({"ratio":2})");
}

TEST_F(DefinitionsTest, MalformedContentIsRefused) {
  Define();
  const struct {
    std::string content;
    std::string complaint;
  } cases[] = {
      {"{", "content is not JSON"},
      {"[]", "content must be a JSON object"},
      {R"({"metadata":{}})", "has a field of its own"},
      {absl::StrCat(R"({"a":)", std::string(1000, '['), std::string(1000, ']'), "}"),
       "nested more than 1000 levels"},
  };
  for (const auto& c : cases) {
    v1::CustomObject widget;
    widget.mutable_metadata()->set_name("a");
    widget.set_content(c.content);
    const WriteResult result = Commit({.kind = widgets_, .action = Write::Create{Encode(widget)}});
    EXPECT_EQ(ReasonOf(result), "BadRequest");
    EXPECT_THAT(std::string(result.status.message()), testing::HasSubstr(c.complaint));
  }
}

TEST_F(DefinitionsTest, AWatchOfAllKindsTakesInThoseThatAreDefinedLater) {
  const auto watch = Watch({.selections = {{.kind = &kinds::kPod, .label_selector = "none"}, {}},
                            .after = registry_->revision()});
  const ObjectPtr definition = Define();
  Create(test::MakePod("named-by-another-selection"));
  Must(ToCreateWidget("a", "{}"));
  Must(To(definition, Write::Delete{}));
  Settle();
  EXPECT_THAT(watch->Events(), ElementsAre("+widgets.example.com", "+a", "~widgets.example.com",
                                           "~widgets.example.com", "-a", "-widgets.example.com"));
  EXPECT_EQ(ReasonOf(watch->end), "ok");

  const Identity scheduler = {.role = Identity::Role::kScheduler};
  EXPECT_EQ(ReasonOf(Watch({.selections = {{}}}, scheduler)->end), "Forbidden");
}

TEST_F(DefinitionsTest, AWatchOfAllKindsGetsAQuickRunOfCustomWritesInFewBatches) {
  Define();
  const auto watch = Watch({.selections = {{}}, .after = registry_->revision()});
  for (int i = 0; i < 20; ++i) Must(ToCreateWidget(absl::StrCat("w", i), "{}"));
  Settle();
  EXPECT_EQ(watch->Events().size(), 20);
  EXPECT_LT(watch->batches.size(), 10);
}

TEST_F(DefinitionsTest, TheControllerManagerChangesOnlyOwnersAndFinalizers) {
  const Identity controller_manager = {.role = Identity::Role::kControllerManager};
  const ObjectPtr definition = Define();
  const ObjectPtr shown =
      registry_->Get(controller_manager, definition->kind(), definition->key()).value();
  EXPECT_THAT(SchemaBytesOf(*shown, "v1"), testing::IsEmpty());

  auto widget = Must(ToCreateWidget("a", R"({"size":1})"))->As<v1::CustomObject>();
  widget.set_content(R"({"spec":{"size":99}})");
  widget.mutable_metadata()->add_finalizers("orphan");
  holding_worker_ = true;
  const WriteResult result = Commit(Write::ToUpdate(widget), controller_manager);
  ASSERT_THAT(result.status, test::IsOk());
  EXPECT_EQ(SpecOf(result.object), R"({"size":1})");
  EXPECT_TRUE(result.object->HasFinalizer("orphan"));
}

TEST_F(DefinitionsTest, AFinalizerCanGoFromAnObjectWhoseVersionHasBeenDropped) {
  const ObjectPtr definition = Define();
  const ObjectPtr held = Must(ToPatch(Must(ToCreateWidget("a", R"({"size":1})")), kHoldPatch));
  const std::string v2 = absl::StrReplaceAll(kSizedVersion, {{"v1", "v2"}});
  Define(absl::StrCat(absl::StrReplaceAll(kSizedVersion, {{"storage: true", "storage: false"}}),
                      ",", v2));
  Must(ToPatch(definition, R"({"status": {"storedVersions": ["v2"]}})", Subresource::kStatus));
  Define(v2);

  auto widget = Stored(held)->As<v1::CustomObject>();
  widget.mutable_metadata()->clear_finalizers();
  Write write = Write::ToUpdate(widget);
  write.version = "v1";
  EXPECT_EQ(ReasonOf(Commit(write)), "NotFound");
  EXPECT_EQ(ReasonOf(Commit(write, {.role = Identity::Role::kControllerManager})), "ok");
  EXPECT_THAT(Stored(held)->Finalizers(), testing::IsEmpty());
  EXPECT_EQ(Stored(held)->ApiVersion(), "example.com/v1");
}

TEST_F(DefinitionsTest, AScaleCannotNestAnObjectTooDeeply) {
  std::string path = ".spec";
  for (int i = 0; i < 1000; ++i) path += ".a";
  Define(absl::StrCat(
      "{name: v1, served: true, storage: true, subresources: {scale: {",
      "statusReplicasPath: .status.n, specReplicasPath: ", path, "}}, schema: {",
      "openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}"));
  EXPECT_EQ(ReasonOf(Commit(To(Must(ToCreateWidget("a", "{}")), Write::Scale{1}))), "Invalid");
}

TEST_F(DefinitionsTest, ASnapshotHoldsCustomObjects) {
  const ObjectPtr definition = Define();
  Must(ToCreateWidget("a", R"({"size":1})"));
  const Registry::Contents saved = registry_->Export(kAdmin).value();
  const std::string file = EncodeSnapshot(saved.revision, saved.objects).value();
  Must(To(definition, Write::Delete{}));
  Settle();

  registry_->Restore(kAdmin, DecodeSnapshot(file).value(), [](const absl::Status&) {});
  AwaitReady();
  EXPECT_EQ(SpecOf(Read("a")), R"({"size":1})");
  EXPECT_EQ(ReasonOf(Commit(ToCreateWidget("b", R"({"size":10})"))), "Invalid");
}

}  // namespace
}  // namespace pinnace::api_server
