#include <string>
#include <utility>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "services/kubelet-agent/runtimes/cri/images/image_reference.h"
#include "services/kubelet-agent/runtimes/cri/images/keyring.h"

namespace pinnace::kubelet_agent {
namespace {

v1::Secret PullSecret(const std::string& json) {
  v1::Secret secret;
  secret.set_type("kubernetes.io/dockerconfigjson");
  (*secret.mutable_data())[".dockerconfigjson"] = json;
  return secret;
}

TEST(ImageReferenceTest, FillsInWhatIsLeftOut) {
  const std::string digest = "@sha256:" + std::string(64, 'a');
  const std::pair<std::string, std::string> cases[] = {
      {"nginx", "docker.io/library/nginx:latest"},
      {"team/app:1.2", "docker.io/team/app:1.2"},
      {"index.docker.io/nginx", "docker.io/library/nginx:latest"},
      {"localhost:5000", "docker.io/library/localhost:5000"},
      {"localhost:5000/a__b--c", "localhost:5000/a__b--c:latest"},
      {"[::1]:5000/app" + digest, "[::1]:5000/app" + digest},
  };
  for (const auto& [text, want] : cases) {
    EXPECT_EQ(ParseImageReference(text).value_or(ImageReference()).ToString(), want);
  }
}

TEST(ImageReferenceTest, SaysWhichPartIsWrong) {
  const std::pair<std::string, std::string> cases[] = {
      {"Nginx", "lower case"},         {"", "a repository"},
      {"a..b", "a repository"},        {"app:", "a tag"},
      {"app@sha256:abc", "a digest"},  {"https://example.com/app", "no scheme"},
      {std::string(64, 'a'), "'s id"}, {std::string(256, 'z'), "at most 255"},
  };
  for (const auto& [text, want] : cases) {
    EXPECT_THAT(ParseImageReference(text).status().ToString(), testing::HasSubstr(want)) << text;
  }
}

TEST(KeyringTest, OffersALoginOnlyToItsOwnRegistry) {
  Keyring keyring;
  ASSERT_EQ(keyring.Add(PullSecret(R"({"auths": {
      "https://index.docker.io/v1/": {"auth": "aHViOnA6dw=="},
      "r.example": {"username": "whole"},
      "r.example/team": {"username": "team"},
      "*.r.example:5000": {"username": "wild"}}})")),
            absl::OkStatus());
  const std::pair<std::string, std::string> cases[] = {
      {"nginx", "hub:p:w "},
      {"r.example/app", "whole: "},
      {"r.example/team/app", "team: whole: "},
      {"a.r.example:5000/app", "wild: "},
      {"a.r.example/app", ""},
      {"a.b.r.example:5000/app", ""},
      {"r.example.other/app", ""},
  };
  for (const auto& [image, want] : cases) {
    std::string logins;
    for (const RegistryLogin& login : keyring.LoginsFor(*ParseImageReference(image))) {
      logins += login.username + ":" + login.password + " ";
    }
    EXPECT_EQ(logins, want) << image;
  }
}

TEST(KeyringTest, RefusesABadSecretWithoutQuotingIt) {
  for (const char* json :
       {"hunter2", R"({"auths": "hunter2"})", R"({"auths": {"r": {"auth": "hunter2"}}})"}) {
    const absl::Status status = Keyring().Add(PullSecret(json));
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << json;
    EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("hunter2")));
  }
}

}  // namespace
}  // namespace pinnace::kubelet_agent
