// The expected values of the tables were recorded from Kubernetes 1.34.3.
#include "libs/structural/formats.h"

#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace pinnace {
namespace {

TEST(FormatsTest, KnowsEachFormat) {
  const struct {
    std::string format;
    std::vector<std::string> good;
    std::vector<std::string> bad;
  } cases[] = {
      {"bsonobjectid", {"507f1f77bcf86cd799439011"}, {"507f"}},
      {"uri",
       {"http://a/b?c", "/a", "mailto:a@b", "http://[::1]:80/", "*"},
       {"a/b", "http://a b/", "http://a:x/", "/%zz", ""}},
      {"email", {"a@b", "Al <a@b.c>", "\"a b\"@c", "a@b (c)"}, {"a", "a@", "a b@c", "a..b@c"}},
      {"hostname",
       {"a", "a-b", "a.bc", "é.fr"},
       {"ab-c", "a.b", "-a.bc", "a_b.cd", "1.2.3.4", "a.bc."}},
      {"ipv4", {"1.2.3.4", "01.2.3.4", "::ffff:1.2.3.4"}, {"1.2.3", "::1"}},
      {"ipv6", {"::1"}, {"1.2.3.4", "fe80::1%a"}},
      {"cidr", {"10.0.0.1/8", "010.0.0.0/08", "::/128"}, {"10.0.0.0/33", "10.0.0.0"}},
      {"mac",
       {"00:00:5e:00:53:01", "00-00-5e-00-53-01", "0000.5e00.5301"},
       {"00:00:5e:00:53", "00005e005301"}},
      {"uuid",
       {"A987FBC9-4BED-3078-CF07-9141BA07C9F3", "a987fbc94bed3078cf079141ba07c9f3"},
       {"a987"}},
      {"uuid4", {"57b73598-8764-4ad0-a76a-679bb6640eb1"}, {"57b73598-8764-4ad0-c76a-679bb6640eb1"}},
      {"isbn", {"0-321-75104-3", "978-0321751041"}, {"0321751044"}},
      {"creditcard", {"4111 1111 1111 1111"}, {"4111111111111112"}},
      {"ssn", {"111-22-3333"}, {"111223333"}},
      {"hexcolor", {"#fff", "ffffff"}, {"#ffff"}},
      {"rgbcolor", {"rgb(0, 10,255)"}, {"rgb(256,0,0)"}},
      {"byte", {"YQ=="}, {"YQ", "", "YQ==\n", "a-_b"}},
      {"password", {""}, {}},
      {"date", {"2024-02-29"}, {"2023-02-29", "2024-2-9"}},
      {"duration", {"1h30m", "-1.5s", "0", "2d", "3 weeks", "P1D"}, {"1", "", "1y"}},
      {"date-time",
       {"2024-01-01T00:00:00Z", "2024-01-01t00:00:00.5+01:00"},
       {"2024-01-01T00:00:00", "2024-01-01T24:00:00Z", "2024-01-01"}},
      {"datetime", {}, {"a"}},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.format);
    const FormatCheck check = FindFormatCheck(c.format);
    ASSERT_NE(check, nullptr);
    EXPECT_THAT(c.good, ::testing::Each(::testing::ResultOf(check, true)));
    EXPECT_THAT(c.bad, ::testing::Each(::testing::ResultOf(check, false)));
  }
}

TEST(FormatsTest, IgnoresWhatKubernetesDoes) {
  for (const char* format : {"", "int32", "float", "k8s-short-name", "k8s-long-name", "zip"}) {
    EXPECT_EQ(FindFormatCheck(format), nullptr) << format;
  }
}

}  // namespace
}  // namespace pinnace
