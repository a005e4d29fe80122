#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <boost/json.hpp>
#include <gtest/gtest.h>

#include "libs/base/random.h"
#include "libs/codec/patch/json_patch.h"
#include "libs/codec/patch/merge_patch.h"
#include "libs/codec/patch/strategic_patch.h"
#include "libs/object/errors.h"
#include "libs/schema/message_schema.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace {
namespace {

// Parses JSON that is written with single quotes for double ones.
Json Parsed(std::string text) {
  absl::c_replace(text, '\'', '"');
  return ParseJson(text).value();
}

// Returns the patched document, or the HTTP code of the refusal.
Json Outcome(const absl::StatusOr<Json>& result) {
  return result.ok() ? *result : Json(DetailsOf(result.status()).http_code);
}

struct Case {
  std::string name, document, patch, want;
};

TEST(JsonPatchTest, RunsEveryStepOrNone) {
  const Case cases[] = {
      {"add", "{'a':[1,3]}", "[{'op':'add','path':'/a/1','value':2}]", "{'a':[1,2,3]}"},
      {"append", "{'a':[1]}", "[{'op':'add','path':'/a/-','value':2}]", "{'a':[1,2]}"},
      {"remove from the end", "{'a':[1,2]}", "[{'op':'remove','path':'/a/-1'}]", "{'a':[1]}"},
      {"escapes", "{'a':1}", "[{'op':'move','from':'/a','path':'/~01~1'}]", "{'~1/':1}"},
      {"copy", "{'a':{}}", "[{'op':'copy','from':'/a','path':'/a/b'}]", "{'a':{'b':{}}}"},
      {"replace what is absent", "{}", "[{'op':'replace','path':'/a','value':1}]", "{'a':1}"},
      {"absent tests as null", "{}", "[{'op':'test','path':'/a','value':null}]", "{}"},
      {"failed test", "{'a':1}", "[{'op':'test','path':'/a','value':2}]", "422"},
      {"remove what is absent", "{}", "[{'op':'remove','path':'/a'}]", "422"},
      {"index past the end", "{'a':[]}", "[{'op':'add','path':'/a/1','value':1}]", "422"},
      {"move into itself", "{'a':{}}", "[{'op':'move','from':'/a','path':'/a/b'}]", "422"},
      {"unknown step", "{}", "[{'op':'append','path':'/a'}]", "422"},
      {"not a list", "{}", "{}", "400"},
  };
  for (const Case& c : cases) {
    EXPECT_EQ(Outcome(ApplyJsonPatch(Parsed(c.document), Parsed(c.patch))), Parsed(c.want))
        << c.name;
  }
}

TEST(JsonPatchTest, BoundsItsCost) {
  const Json test = Parsed("{'op':'test','path':'/a','value':null}");
  EXPECT_EQ(Outcome(ApplyJsonPatch(Parsed("{}"), boost::json::array(10'000, test))), Parsed("{}"));
  EXPECT_EQ(Outcome(ApplyJsonPatch(Parsed("{}"), boost::json::array(10'001, test))), 413);

  boost::json::array doubling;
  for (int i = 0; i < 40; ++i) {
    doubling.push_back(Parsed(absl::StrCat("{'op':'copy','from':'/a','path':'/a/", i, "'}")));
  }
  const Json text = Parsed(absl::StrCat("{'a':{'b':'", std::string(1000, 'x'), "'}}"));
  EXPECT_EQ(Outcome(ApplyJsonPatch(text, doubling)), 422);

  const boost::json::array shifting(10'000, Parsed("{'op':'add','path':'/0','value':0}"));
  EXPECT_EQ(Outcome(ApplyJsonPatch(boost::json::array(10'000, Json(0)), shifting)), 422);
}

Json RandomObject(Random& random, int depth) {
  boost::json::object object;
  for (const char* name : {"a", "b", "c"}) {
    // The member is absent (0), a number (1), a list (2) or, while depth remains, an object (3, 4).
    const auto choice = random.Below(depth > 0 ? 5 : 3);
    if (choice == 1) object[name] = static_cast<int>(random.Below(3));
    if (choice == 2) object[name] = boost::json::array(random.Below(3), Json("x"));
    if (choice > 2) object[name] = RandomObject(random, depth - 1);
  }
  return object;
}

Json Difference(const Json& from, const Json& to) {
  if (!from.is_object() || !to.is_object()) return to;
  boost::json::object patch;
  for (const auto& member : from.get_object()) patch[member.key()] = nullptr;
  for (const auto& member : to.get_object()) {
    const Json* old = from.get_object().if_contains(member.key());
    patch[member.key()] = old != nullptr ? Difference(*old, member.value()) : member.value();
    if (old != nullptr && *old == member.value()) patch.erase(member.key());
  }
  return patch;
}

TEST(MergePatchTest, TheDifferenceOfTwoObjectsTurnsOneIntoTheOther) {
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    const Json from = RandomObject(random, 3);
    const Json to = RandomObject(random, 3);
    EXPECT_EQ(Outcome(ApplyMergePatch(from, Difference(from, to))), to) << from;
    EXPECT_EQ(Outcome(ApplyStrategicPatch(SchemaOf(kinds::kPod), from, Difference(from, to))), to)
        << from;
  }
  EXPECT_EQ(Outcome(ApplyMergePatch(Parsed("{}"), Parsed("[]"))), 400);
}

TEST(StrategicPatchTest, MergesListsAndFollowsDirectives) {
  const std::string ab = "{'env':[{'name':'a'},{'name':'b','value':'1'}]}";
  const Case cases[] = {
      {"by key", ab, "{'env':[{'name':'b','value':null}]}", "{'env':[{'name':'a'},{'name':'b'}]}"},
      {"a new item comes first", "{'env':[{'name':'a'}]}", "{'env':[{'name':'x'}]}",
       "{'env':[{'name':'x'},{'name':'a'}]}"},
      {"delete an item", ab, "{'env':[{'name':'b','$patch':'delete'}]}", "{'env':[{'name':'a'}]}"},
      {"replace a list", ab, "{'env':[{'$patch':'replace'},{'name':'x'}]}",
       "{'env':[{'name':'x'}]}"},
      {"order alone", ab, "{'$setElementOrder/env':[{'name':'b'},{'name':'a'}]}",
       "{'env':[{'name':'b','value':'1'},{'name':'a'}]}"},
      {"an atomic list", "{'args':['a']}", "{'args':['b']}", "{'args':['b']}"},
      {"replace an object", ab, "{'$patch':'replace','name':'x'}", "{'name':'x'}"},
      {"retain keys", ab, "{'$retainKeys':['name'],'name':'x'}", "{'name':'x'}"},
      {"a key not retained", ab, "{'$retainKeys':[],'name':'x'}", "400"},
      {"orders that differ", ab, "{'$setElementOrder/env':[{'name':'a'}],'env':[{'name':'b'}]}",
       "500"},
      {"no merge key", ab, "{'env':[{'value':'1'}]}", "500"},
      {"unknown directive", ab, "{'$patch':'x'}", "500"},
      {"not an object", ab, "[]", "400"},
  };
  for (const Case& c : cases) {
    EXPECT_EQ(Outcome(ApplyStrategicPatch(SchemaOf(v1::Container()), Parsed(c.document),
                                          Parsed(c.patch))),
              Parsed(c.want))
        << c.name;
  }
}

TEST(StrategicPatchTest, MergesScalarsAsASet) {
  const Json patch = Parsed("{'finalizers':['b','c'],'$deleteFromPrimitiveList/finalizers':['x']}");
  EXPECT_EQ(Outcome(ApplyStrategicPatch(SchemaOf(v1::ObjectMeta()),
                                        Parsed("{'finalizers':['a','b','x']}"), patch)),
            Parsed("{'finalizers':['a','b','c']}"));
}

}  // namespace
}  // namespace pinnace
