#include <memory>

#include <absl/time/clock.h>
#include <gmock/gmock.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "libs/base/files.h"
#include "libs/pki/credentials.h"
#include "tests/support/status_matchers.h"

namespace pinnace {
namespace {

using Role = Identity::Role;
using test::FailsWith;
using test::IsOk;

std::shared_ptr<X509> Parse(const std::string& pem) {
  const std::shared_ptr<BIO> bio(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                 BIO_free);
  return {PEM_read_bio_X509(bio.get(), nullptr, nullptr, nullptr), X509_free};
}

// Verifies `leaf` as strictly as Python's default context does, and returns OpenSSL's verdict.
std::string VerifyAsServer(const KeyPair& authority, const KeyPair& leaf) {
  const std::shared_ptr<X509_STORE> store(X509_STORE_new(), X509_STORE_free);
  X509_STORE_add_cert(store.get(), Parse(authority.certificate).get());
  X509_STORE_set_flags(store.get(), X509_V_FLAG_X509_STRICT);
  X509_STORE_set_purpose(store.get(), X509_PURPOSE_SSL_SERVER);
  const std::shared_ptr<X509> certificate = Parse(leaf.certificate);
  const std::shared_ptr<X509_STORE_CTX> context(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  X509_STORE_CTX_init(context.get(), store.get(), certificate.get(), nullptr);
  X509_verify_cert(context.get());
  return X509_verify_cert_error_string(X509_STORE_CTX_get_error(context.get()));
}

TEST(CertificatesTest, ARenewalKeepsTheKeyTheNamesAndTheLifetime) {
  const KeyPair authority = *MakeAuthority();
  const KeyPair old =
      *IssueCertificate(authority, {Role::kAgent, "a", {"n"}}, {"localhost"}, absl::Hours(30));
  const KeyPair renewed{*RenewCertificate(authority, old.certificate), old.key};
  EXPECT_TRUE(KeyMatchesCertificate(renewed));
  EXPECT_EQ(VerifyAsServer(authority, renewed), "ok");
  EXPECT_EQ(IdentityOf(renewed.certificate)->nodes, std::vector<std::string>{"n"});
  EXPECT_NEAR(absl::ToDoubleHours(RenewalTime(renewed.certificate) - absl::Now()), 20, 0.1);

  EXPECT_FALSE(RenewCertificate(*MakeAuthority(), old.certificate).ok());
  const KeyPair expired = *IssueCertificate(authority, {Role::kAgent, "a"}, {}, -absl::Minutes(1));
  EXPECT_FALSE(RenewCertificate(authority, expired.certificate).ok());
}

TEST(CertificatesTest, ServesOnlyWithHostsAndUnderItsOwnAuthority) {
  const KeyPair authority = *MakeAuthority();
  const Identity identity{Role::kApiServer, "api-server"};
  const KeyPair server = *IssueCertificate(authority, identity, {"localhost", "127.0.0.1", "::1"});
  EXPECT_EQ(VerifyAsServer(authority, server), "ok");
  EXPECT_NE(VerifyAsServer(*MakeAuthority(), server), "ok");
  EXPECT_NE(VerifyAsServer(authority, *IssueCertificate(authority, identity)), "ok");

  const std::shared_ptr<X509> parsed = Parse(server.certificate);
  EXPECT_EQ(X509_check_host(parsed.get(), "localhost", 0, 0, nullptr), 1);
  EXPECT_EQ(X509_check_ip_asc(parsed.get(), "::1", 0), 1);
  EXPECT_EQ(X509_check_ip_asc(parsed.get(), "127.0.0.2", 0), 0);
}

TEST(CertificatesTest, CarriesAnIdentity) {
  const std::string long_name(200, 'n');
  const KeyPair agent = *IssueCertificate(*MakeAuthority(), {Role::kAgent, long_name, {"b", "a"}});
  const Identity identity = *IdentityOf(agent.certificate);
  EXPECT_EQ(identity.role, Role::kAgent);
  EXPECT_EQ(identity.name, long_name);
  EXPECT_THAT(identity.nodes, testing::ElementsAre("a", "b"));
  EXPECT_THAT(IdentityOf(MakeAuthority()->certificate),
              FailsWith(absl::StatusCode::kInvalidArgument, "no role"));
}

TEST(CertificatesTest, RefusesWhatItCannotHold) {
  const KeyPair authority = *MakeAuthority();
  const struct {
    Identity identity;
    std::string want;
  } cases[] = {
      {{Role::kAnonymous, "a"}, "needs a role"},
      {{Role::kAgent, ""}, "not empty"},
      {{Role::kAgent, "a", {"two words"}}, "no spaces"},
      {{Role::kAgent, "a", std::vector<std::string>(501, "n")}, "at most 500"},
      {{Role::kAgent, "a", std::vector<std::string>(500, std::string(253, 'n'))}, "too long"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(IssueCertificate(authority, c.identity),
                FailsWith(absl::StatusCode::kInvalidArgument, c.want));
  }
  EXPECT_THAT(IssueCertificate({authority.certificate, MakeAuthority()->key}, {Role::kAdmin, "a"}),
              FailsWith(absl::StatusCode::kInvalidArgument, "do not match"));
}

TEST(CertificatesTest, TokensDifferAndAnEmptyOneMatchesNothing) {
  const std::string token = MakeToken();
  EXPECT_TRUE(TokenMatches(token, token));
  EXPECT_FALSE(TokenMatches(MakeToken(), token));
  EXPECT_FALSE(TokenMatches(token.substr(0, 10), token));
  EXPECT_FALSE(TokenMatches("", ""));
}

TEST(CertificatesTest, FolderKeepsSecretsPrivateAndNamesADamagedFile) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(testing::TempDir()) / ("credentials-" + MakeToken());
  const KeyPair authority = *MakeAuthority();
  const KeyPair own = *IssueCertificate(authority, {Role::kAdmin, "admin"});
  ASSERT_THAT(WriteCredentials(folder, {authority.certificate, own, "secret"}), IsOk());
  for (const char* file : {"tls.key", "admin.token"}) {
    EXPECT_EQ(fs::status(folder / file).permissions(), fs::perms(0600)) << file;
  }
  ASSERT_THAT(WriteFile(folder / "admin.token", "edited\n"), IsOk());
  EXPECT_EQ(ReadCredentials(folder)->token, "edited");

  ASSERT_THAT(WriteFile(folder / "tls.key", authority.key), IsOk());
  EXPECT_THAT(ReadCredentials(folder), FailsWith(absl::StatusCode::kInvalidArgument, "tls.key"));
  fs::remove_all(folder);
}

}  // namespace
}  // namespace pinnace
