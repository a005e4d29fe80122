#include <functional>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "pinnace/v1/lease.pb.h"
#include "pinnace/v1/namespace.pb.h"
#include "services/api-server/registry/custom_fixture.h"

namespace pinnace::api_server {
namespace {

using testing::ElementsAre;

class WaitingTest : public CustomFixture {
 protected:
  // Sends `batch`, runs `meanwhile` while it waits for its rules, and returns its results' reasons.
  std::vector<std::string> Interrupt(WriteBatch batch, const std::function<void()>& meanwhile) {
    holding_worker_ = true;
    const auto answer = Send(std::move(batch));
    Settle();
    EXPECT_FALSE(answer->has_value());
    holding_worker_ = false;
    meanwhile();
    ReleaseWorker();
    std::vector<std::string> reasons;
    for (const WriteResult& result : answer->value().value()) reasons.push_back(ReasonOf(result));
    return reasons;
  }

  std::string Interrupt(Write write, const std::function<void()>& meanwhile) {
    return Interrupt(WriteBatch{.writes = {std::move(write)}}, meanwhile).at(0);
  }
};

TEST_F(WaitingTest, OtherBatchesGoAheadAndItsOwnStaysInOrder) {
  Define();
  WriteBatch batch = {.writes = {Write::ToCreate(test::MakePod("before")),
                                 ToCreateWidget("a", "{}"),
                                 Write::ToCreate(test::MakePod("after"))}};
  const auto watch = Watch({.selections = {{}}, .after = registry_->revision()});
  const auto reasons = Interrupt(std::move(batch), [&] {
    Create(test::MakePod("other"));
    Must(ToCreateWidget("b", "{}"));
  });
  EXPECT_THAT(reasons, ElementsAre("ok", "ok", "ok"));
  EXPECT_THAT(watch->Events(), ElementsAre("+before", "+other", "+b", "+a", "+after"));
}

TEST_F(WaitingTest, ANameThatIsTakenMeanwhileIsRefused) {
  Define();
  EXPECT_EQ(Interrupt(ToCreateWidget("a", "{}"), [&] { Must(ToCreateWidget("a", "{}")); }),
            "AlreadyExists");
}

TEST_F(WaitingTest, APatchIsMadeAgainOnTheNewerObjectAndAnUpdateConflicts) {
  Define();
  const ObjectPtr made = Must(ToCreateWidget("a", "{}"));
  const auto paint = [&] { Must(ToPatch(made, R"({"spec": {"colour": "red"}})")); };
  EXPECT_EQ(Interrupt(ToPatch(made, R"({"spec": {"size": 1}})"), paint), "ok");
  EXPECT_EQ(SpecOf(Read("a")), R"({"colour":"red","size":1})");

  const auto grow = [&] { Must(ToPatch(made, R"({"spec": {"size": 2}})")); };
  EXPECT_EQ(Interrupt(To(made, Write::Update{Stored(made)->bytes()}), grow), "Conflict");
  EXPECT_EQ(Interrupt(ToPatch(made, "{}"), [&] { Must(To(made, Write::Delete{})); }), "NotFound");
}

TEST_F(WaitingTest, AChangedDefinitionJudgesTheWriteAgain) {
  const ObjectPtr definition = Define();
  const auto tighten = [&] { Define(absl::StrReplaceAll(kSizedVersion, {{"<= 9", "<= 3"}})); };
  EXPECT_EQ(Interrupt(ToCreateWidget("a", R"({"size":5})"), tighten), "Invalid");
  EXPECT_EQ(Interrupt(ToCreateWidget("a", R"({"size":5})"), [&] { Define(); }), "ok");
  const auto undefine = [&] {
    Must(To(definition, Write::Delete{}));
    Settle();
  };
  EXPECT_EQ(Interrupt(ToCreateWidget("b", "{}"), undefine), "NotFound");
}

TEST_F(WaitingTest, ANamespaceThatIsDeletedMeanwhileTakesNoObject) {
  Define();
  const ObjectPtr ns = Create(test::FromText<v1::Namespace>(R"(metadata { name: "doomed" })"));
  Write write = ToCreateWidget("a", "{}");
  write.key.ns = "doomed";
  EXPECT_EQ(Interrupt(std::move(write), [&] { Must(To(ns, Write::Delete{})); }), "Forbidden");
}

TEST_F(WaitingTest, AFenceIsCheckedAgain) {
  Define();
  const ObjectPtr lease = Create(test::FromText<v1::Lease>(
      R"(metadata { namespace: "kube-system" name: "operator" } spec { lease_transitions: 1 })"));
  WriteBatch batch = {.writes = {Write::ToCreate(test::MakePod("p")), ToCreateWidget("a", "{}")},
                      .fence = Fence{"operator", 1}};
  const auto depose = [&] { Must(ToPatch(lease, R"({"spec": {"leaseTransitions": 2}})")); };
  EXPECT_THAT(Interrupt(std::move(batch), depose), ElementsAre("ok", "Fenced"));
}

TEST_F(WaitingTest, EachWriteLearnsTheFateOfItsOwnCommit) {
  Define();
  const auto batch_for = [&](const std::string& name) {
    return WriteBatch{.writes = {Write::ToCreate(test::MakePod(name)), ToCreateWidget(name, "{}")}};
  };
  const auto fill = [&] { journal_->SetFault(MemoryJournal::Fault::kFull); };
  const auto free = [&] { journal_->SetFault(MemoryJournal::Fault::kNone); };
  EXPECT_THAT(Interrupt(batch_for("a"), fill), ElementsAre("ok", "InsufficientStorage"));
  EXPECT_THAT(Interrupt(batch_for("b"), free), ElementsAre("InsufficientStorage", "ok"));
}

TEST_F(WaitingTest, TooManyWaitingWritesAreToldToComeBack) {
  Define();
  holding_worker_ = true;
  const std::string large = absl::StrCat(R"({"colour":")", std::string(1 << 20, 'x'), R"("})");
  const WriteBatch batch = {.writes = std::vector<Write>(100, ToCreateWidget("a", large))};
  const auto first = Send(batch);
  const auto second = Send(batch);
  EXPECT_EQ(ReasonOf(CommitBatch(batch)->back()), "TooManyRequests");
  EXPECT_FALSE(first->has_value() || second->has_value());
}

class WebhookTest : public CustomFixture {
 protected:
  WebhookTest() { Define(kMetricVersions, kWebhookConversion); }
};

TEST_F(WebhookTest, WritesAndReadsAreConverted) {
  const ObjectPtr made = Must(ToCreateWidget("a", R"({"cm":200})", "v2"));
  EXPECT_EQ(SpecOf(made), R"({"cm":200})");
  EXPECT_EQ(SpecOf(Stored(made)), R"({"m":2})");
  EXPECT_EQ(SpecOf(Must(ToPatch(made, R"({"spec": {"cm": 300}})"))), R"({"cm":300})");

  webhook_.calls = 0;
  EXPECT_EQ(SpecOf(Read("a", "v1")), R"({"m":3})");
  Must(ToCreateWidget("b", R"({"m":1})", "v1"));
  EXPECT_EQ(webhook_.calls, 0);
  EXPECT_EQ(SpecOf(ReadList({})->objects.at(1)), R"({"cm":100})");
  EXPECT_EQ(webhook_.calls, 1);
}

TEST_F(WebhookTest, AFailureAffectsOnlyWhatNeedsTheWebhook) {
  const ObjectPtr made = Must(ToCreateWidget("a", R"({"m":1})", "v1"));
  webhook_.failure = absl::UnavailableError("connection refused");
  EXPECT_EQ(SpecOf(Read("a", "v2")), "InternalError");
  EXPECT_EQ(ReasonOf(Commit(To(made, Write::Delete{}))), "InternalError");
  EXPECT_EQ(SpecOf(Read("a", "v1")), R"({"m":1})");
  EXPECT_EQ(ReasonOf(Commit(ToCreateWidget("b", R"({"cm":100})", "v2"))), "InternalError");
  EXPECT_EQ(SpecOf(Read("b", "v1")), "NotFound");
  const auto watch = Watch({.selections = {{.kind = widgets_, .version = "v2"}}});
  EXPECT_EQ(ReasonOf(watch->end), "InternalError");
}

TEST_F(WebhookTest, FieldsAreSelectedInTheVersionThatIsAskedFor) {
  const Selection selection = {.kind = widgets_, .field_selector = "spec.cm=100"};
  const auto watch = Watch({.selections = {selection}});
  const ObjectPtr a = Must(ToCreateWidget("a", R"({"m":2})", "v1"));
  Must(ToCreateWidget("b", R"({"m":1})", "v1"));
  Must(ToCreateWidget("c", R"({"m":2})", "v1"));
  Must(ToCreateWidget("d", R"({"m":1})", "v1"));
  Must(ToCreateWidget("e", R"({"m":1})", "v1"));

  const CountedPage page = ReadList({.selection = selection, .limit = 2}).value();
  ASSERT_EQ(page.objects.size(), 2);
  EXPECT_EQ(page.objects.back()->name(), "d");
  EXPECT_EQ(
      ReadList({.selection = selection, .continue_token = page.continue_token})->objects.size(), 1);

  Must(ToPatch(a, R"({"spec": {"cm": 100}})"));
  Must(ToPatch(a, R"({"metadata": {"labels": {"a": "b"}}})"));
  Must(ToPatch(a, R"({"spec": {"cm": 300}})"));
  Must(To(a, Write::Delete{}));
  Settle();
  EXPECT_THAT(watch->Events(), ElementsAre("+b", "+d", "+e", "+a", "~a", "-a"));
}

TEST_F(WebhookTest, AWatchThatIsCancelledDuringAConversionHearsNoMore) {
  const auto watch = Watch({.selections = {{.kind = widgets_}}});
  webhook_.holding = true;
  Must(ToCreateWidget("a", R"({"m":1})", "v1"));
  Settle();
  ASSERT_EQ(webhook_.held.size(), 1);
  watch->stream.reset();
  webhook_.held.front()();
  Settle();
  EXPECT_THAT(watch->Events(), testing::IsEmpty());
}

}  // namespace
}  // namespace pinnace::api_server
