#include "libs/kinds/apiextensions/conditions.h"

#include <string>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "libs/base/text.h"
#include "libs/object/encode.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using apiextensions::v1::CustomResourceDefinition;
using apiextensions::v1::CustomResourceDefinitionNames;

constexpr absl::Time kSettledAt = absl::FromUnixSeconds(100);

class NamesOfBirds final : public TakenNames {
  bool HasResourceName(absl::string_view name) const override {
    return IsOneOf(name, {"birds", "bird", "b"});
  }
  bool HasKindName(absl::string_view name) const override {
    return IsOneOf(name, {"Bird", "BirdList"});
  }
};

// Returns the names of kites, with those in `changes` in their place.
CustomResourceDefinitionNames KiteNames(const std::string& changes) {
  auto names = test::FromText<CustomResourceDefinitionNames>(
      "plural: 'kites' singular: 'kite' kind: 'Kite' list_kind: 'KiteList'");
  names.MergeFrom(test::FromText<CustomResourceDefinitionNames>(changes));
  return names;
}

void AskFor(const std::string& changes, CustomResourceDefinition& definition) {
  *definition.mutable_spec()->mutable_names() = KiteNames(changes);
  SettleStatus(NamesOfBirds(), kSettledAt, definition);
}

std::string AcceptedNamesOf(const CustomResourceDefinition& definition) {
  const CustomResourceDefinitionNames& names = definition.status().accepted_names();
  return absl::StrJoin({names.plural(), names.singular(), absl::StrJoin(names.short_names(), ","),
                        names.kind(), names.list_kind()},
                       "/");
}

std::string ReasonsOf(const CustomResourceDefinition& definition) {
  return absl::StrJoin(definition.status().conditions(), " ",
                       [](std::string* out, const auto& each) {
                         absl::StrAppend(out, each.status(), ":", each.reason());
                       });
}

TEST(SettleStatusTest, AcceptsTheNamesThatAreFree) {
  const struct {
    std::string first, then, accepted, reasons;
  } cases[] = {
      {"", "", "kites/kite//Kite/KiteList", "True:NoConflicts True:InitialNamesAccepted"},
      {"plural: 'b'", "plural: 'b'", "/kite//Kite/KiteList",
       "False:PluralConflict False:NotAccepted"},
      {"singular: 'birds'", "singular: 'birds'", "kites///Kite/KiteList",
       "False:SingularConflict False:NotAccepted"},
      {"short_names: ['k', 'b']", "short_names: ['k', 'b']", "kites/kite//Kite/KiteList",
       "False:ShortNamesConflict False:NotAccepted"},
      {"kind: 'BirdList'", "kind: 'BirdList'", "kites/kite///KiteList",
       "False:KindConflict False:NotAccepted"},
      // The last conflict is the one reported.
      {"kind: 'Bird' list_kind: 'BirdList'", "kind: 'Bird' list_kind: 'BirdList'", "kites/kite///",
       "False:ListKindConflict False:NotAccepted"},
      // A conflict that is resolved establishes the definition, and a later one does not undo that.
      {"kind: 'Bird'", "", "kites/kite//Kite/KiteList",
       "True:NoConflicts True:InitialNamesAccepted"},
      {"short_names: 'k'", "short_names: 'b'", "kites/kite/k/Kite/KiteList",
       "False:ShortNamesConflict True:InitialNamesAccepted"},
      // A definition's own name can have a second role only from the start, or once it is given up.
      {"singular: 'kites'", "singular: 'kites'", "kites/kites//Kite/KiteList",
       "True:NoConflicts True:InitialNamesAccepted"},
      {"", "singular: 'kites'", "kites/kite//Kite/KiteList",
       "False:SingularConflict True:InitialNamesAccepted"},
      {"", "singular: 'k' short_names: 'kite'", "kites/k/kite/Kite/KiteList",
       "True:NoConflicts True:InitialNamesAccepted"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.first + " then " + c.then);
    CustomResourceDefinition definition;
    AskFor(c.first, definition);
    AskFor(c.then, definition);
    EXPECT_EQ(AcceptedNamesOf(definition), c.accepted);
    EXPECT_EQ(ReasonsOf(definition), c.reasons);

    const std::string settled = Encode(definition);
    SettleStatus(NamesOfBirds(), kSettledAt + absl::Hours(1), definition);
    EXPECT_EQ(Encode(definition), settled);
  }
}

TEST(SettleStatusTest, NamesEachShortNameThatIsTaken) {
  CustomResourceDefinition definition;
  AskFor("short_names: ['b', 'k', 'bird', 'b']", definition);
  EXPECT_EQ(definition.status().conditions(0).message(),
            R"(["b" is already in use, "bird" is already in use])");
}

TEST(SettleStatusTest, WaitsForACaBundleThatCanBeRead) {
  const auto pem = [](const std::string& der) {
    return absl::StrCat("-----BEGIN CERTIFICATE-----\n", absl::Base64Escape(der),
                        "\n-----END CERTIFICATE-----\n");
  };
  const std::string sequence = "\x30\x81\x80" + std::string(128, 'a');
  const struct {
    std::string bundle;
    bool established;
  } cases[] = {
      {"\n", false},
      {pem("placeholder"), false},
      {pem(sequence + "a"), false},
      {pem(sequence), true},
      {"# Two\n" + pem("placeholder") + pem(sequence), true},
  };
  for (const auto& c : cases) {
    CustomResourceDefinition definition;
    auto& webhook = *definition.mutable_spec()->mutable_conversion()->mutable_webhook();
    webhook.mutable_client_config()->set_ca_bundle(c.bundle);
    AskFor("", definition);
    EXPECT_EQ(IsEstablished(definition), c.established) << c.bundle;
  }
}

TEST(SettleStatusTest, ReportsTheApprovalOfAProtectedGroup) {
  const struct {
    std::string group, annotation, want;
  } cases[] = {
      {"example.com", "https://a/1", ""},
      {"k8s.io", "https://a/1", " True:ApprovedAnnotation"},
      {"a.kubernetes.io", "unapproved, a test", " False:UnapprovedAnnotation"},
      {"a.k8s.io", "", " False:MissingAnnotation"},
      {"a.k8s.io", "yes", " False:InvalidAnnotation"},
  };
  for (const auto& c : cases) {
    CustomResourceDefinition definition;
    definition.mutable_spec()->set_group(c.group);
    (*definition.mutable_metadata()->mutable_annotations())["api-approved.kubernetes.io"] =
        c.annotation;
    AskFor("", definition);
    EXPECT_EQ(ReasonsOf(definition), "True:NoConflicts True:InitialNamesAccepted" + c.want);
  }
}

TEST(SetTerminatingTest, IsTrueUntilTheObjectsAreGone) {
  CustomResourceDefinition definition;
  SetTerminating(InstanceDeletion::kPending, kSettledAt, definition);
  EXPECT_EQ(ReasonsOf(definition), "True:InstanceDeletionPending");
  SetTerminating(InstanceDeletion::kInProgress, kSettledAt, definition);
  EXPECT_EQ(ReasonsOf(definition), "True:InstanceDeletionInProgress");
  SetTerminating(InstanceDeletion::kCompleted, kSettledAt, definition);
  EXPECT_EQ(ReasonsOf(definition), "False:InstanceDeletionCompleted");
}

}  // namespace
}  // namespace pinnace
