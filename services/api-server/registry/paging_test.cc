#include <string>

#include "pinnace/v1/config.pb.h"
#include "services/api-server/registry/registry_fixture.h"
#include "services/api-server/store/pager.h"

namespace pinnace::api_server {
namespace {

using test::IsOk;

class PagingTest : public RegistryFixture {
 protected:
  static constexpr size_t kMapBytes = 1'000'000;
  // One version of all the maps is more than the pager may keep.
  static constexpr size_t kMaps = Pager::kMaxStaleBytes / kMapBytes + 2;

  PagingTest() {
    for (size_t i = 0; i < kMaps; ++i) Create(Map(i));
  }

  v1::ConfigMap Map(size_t number) const {
    v1::ConfigMap map;
    map.mutable_metadata()->set_name(absl::StrCat("map-", number));
    (*map.mutable_data())["k"] = std::string(kMapBytes, version_);
    return map;
  }

  // Replaces the first `count` maps by new versions.
  void Rewrite(size_t count) {
    ++version_;
    for (size_t i = 0; i < count; ++i) Must(Write::ToUpdate(Map(i)));
  }

  absl::StatusOr<CountedPage> Page(const std::string& token = "") {
    return registry_->List(kAdmin, {{.kind = &kinds::kConfigMap, .ns = "default"}, 1, token});
  }
  // Begins a list, and returns its continue token.
  std::string Begin() { return Page()->continue_token; }
  std::string OutcomeOf(const std::string& token) { return ReasonOf(Page(token).status()); }

  char version_ = 'a';  // The letter that fills the maps' latest version.
};

TEST_F(PagingTest, ListsOfObjectsThatDoNotChangeCostNothing) {
  const std::string first = Begin();
  for (int i = 0; i < 10; ++i) Begin();
  time_.RunFor(2 * Pager::kAbandonAfter);
  EXPECT_EQ(OutcomeOf(first), "ok");
}

TEST_F(PagingTest, AnOldVersionThatManyListsShareCountsOnce) {
  const std::string first = Begin();
  for (int i = 0; i < 10; ++i) Begin();
  Rewrite(kMaps / 2);
  EXPECT_EQ(OutcomeOf(first), "ok");
}

// Each rewrite makes two fifths of the maps stale. The pager has room for two such rewrites, but
// not for three.
TEST_F(PagingTest, OnlyAsManyListsGoAsMust) {
  const std::string older = Begin();
  Rewrite(kMaps * 2 / 5);
  const std::string newer = Begin();
  Rewrite(kMaps * 2 / 5);
  const std::string newest = Begin();
  Rewrite(kMaps * 2 / 5);
  EXPECT_EQ(OutcomeOf(older), "Expired");
  EXPECT_EQ(OutcomeOf(newer), "ok");
  EXPECT_EQ(OutcomeOf(newest), "ok");
}

TEST_F(PagingTest, AListThatIsBeingReadFinishesWhateverElseHappens) {
  std::string token = Page(Begin())->continue_token;
  for (size_t i = 0; i < Pager::kMaxSnapshots; ++i) Begin();
  Rewrite(kMaps);
  while (!token.empty()) {
    time_.RunFor(Pager::kAbandonAfter / 2);
    const absl::StatusOr<CountedPage> page = Page(token);
    ASSERT_THAT(page.status(), IsOk());
    EXPECT_EQ(page->objects.at(0)->As<v1::ConfigMap>().data().at("k").front(), 'a');
    token = page->continue_token;
  }
}

TEST_F(PagingTest, AListCanBeginAmongAnyNumberThatAreBeingRead) {
  for (size_t i = 0; i < Pager::kMaxSnapshots; ++i) ASSERT_EQ(OutcomeOf(Begin()), "ok");
  EXPECT_EQ(OutcomeOf(Begin()), "ok");
}

TEST_F(PagingTest, TheOnlyListLosesItsOldVersionsOnceItIsAbandoned) {
  const absl::StatusOr<CountedPage> first = Page();
  const std::weak_ptr<const Object> old_version = Page(first->continue_token)->objects.at(0);
  Rewrite(kMaps);
  Rewrite(kMaps);  // This takes the first versions out of the watches' history too.
  EXPECT_FALSE(old_version.expired());
  time_.RunFor(Pager::kAbandonAfter);
  EXPECT_TRUE(old_version.expired());
  EXPECT_EQ(OutcomeOf(first->continue_token), "Expired");
}

TEST_F(PagingTest, AWatchThatStallsInItsFirstStateIsEnded) {
  const auto watch = std::make_unique<RecordedWatch>();
  watch->stream =
      registry_->Watch(kAdmin, {{{&kinds::kConfigMap}}},
                       {.on_batch = [](const WatchBatch&) {},
                        .on_end = [&watch](const absl::Status& why) { watch->end = why; }});
  Rewrite(kMaps);
  Rewrite(1);
  EXPECT_EQ(ReasonOf(watch->end), "Expired");
}

}  // namespace
}  // namespace pinnace::api_server
