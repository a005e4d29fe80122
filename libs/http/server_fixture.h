#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>
#include <gtest/gtest.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "libs/pki/certificates.h"

namespace pinnace::http {

// An HTTPS server on 127.0.0.1 for tests, with a thread for each connection.
//
//   TestServer server(authority, {"localhost"}, TestServer::Echo);
class TestServer {
 public:
  struct Received {
    std::string head;
    std::string body;
    std::string server_name;  // From the TLS handshake.
    int connection = 0;       // How many connections came before the request's.
    int earlier = 0;          // How many requests came before it on that connection.
  };
  struct Answer {
    std::string bytes;   // If there are none, the request is left unanswered.
    bool close = false;  // Whether to close the connection afterwards.
  };
  using Handler = std::function<Answer(const Received&)>;

  static Answer Respond(int status, absl::string_view body) {
    return {
        absl::StrCat("HTTP/1.1 ", status, " X\r\nContent-Length: ", body.size(), "\r\n\r\n", body)};
  }
  static Answer Echo(const Received& request) { return Respond(200, request.body); }

  TestServer(const KeyPair& authority, const std::vector<std::string>& hosts, Handler handler)
      : handler_(std::move(handler)) {
    std::signal(SIGPIPE, SIG_IGN);
    UseCertificate(IssueCertificate(authority, {Identity::Role::kAdmin, "test"}, hosts).value());
    sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(bind(listener_, reinterpret_cast<sockaddr*>(&address), size), 0);
    EXPECT_EQ(listen(listener_, SOMAXCONN), 0);
    getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size);
    port_ = ntohs(address.sin_port);
    acceptor_ = std::thread([this] { AcceptAll(); });
  }

  ~TestServer() {
    shutdown(listener_, SHUT_RDWR);
    acceptor_.join();
    for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);
    threads_.clear();
    for (const int socket : sockets_) close(socket);
    close(listener_);
  }

  int port() const { return port_; }

  std::vector<Received> received() const {
    const std::lock_guard lock(mutex_);
    return received_;
  }

 private:
  void UseCertificate(const KeyPair& own) {
    const std::string pem = own.certificate + own.key;
    BIO* input = BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()));
    X509* certificate = PEM_read_bio_X509(input, nullptr, nullptr, nullptr);
    EVP_PKEY* key = PEM_read_bio_PrivateKey(input, nullptr, nullptr, nullptr);
    EXPECT_EQ(SSL_CTX_use_cert_and_key(context_.get(), certificate, key, nullptr, 1), 1);
    EVP_PKEY_free(key);
    X509_free(certificate);
    BIO_free(input);
  }

  void AcceptAll() {
    for (int number = 0;; ++number) {
      const int socket = accept(listener_, nullptr, nullptr);
      if (socket < 0) return;
      sockets_.push_back(socket);
      threads_.emplace_back([this, socket, number] {
        Serve(socket, number);
        shutdown(socket, SHUT_RDWR);
      });
    }
  }

  void Serve(int socket, int number) {
    const std::unique_ptr<SSL, decltype(&SSL_free)> ssl(SSL_new(context_.get()), SSL_free);
    SSL_set_fd(ssl.get(), socket);
    if (SSL_accept(ssl.get()) != 1) return;
    for (int earlier = 0;; ++earlier) {
      std::optional<Received> request = ReadRequest(ssl.get());
      if (!request) return;
      const char* server_name = SSL_get_servername(ssl.get(), TLSEXT_NAMETYPE_host_name);
      request->server_name = server_name == nullptr ? "" : server_name;
      request->connection = number;
      request->earlier = earlier;
      {
        const std::lock_guard lock(mutex_);
        received_.push_back(*request);
      }
      const Answer answer = handler_(*request);
      SSL_write(ssl.get(), answer.bytes.data(), static_cast<int>(answer.bytes.size()));
      if (answer.close) return;
    }
  }

  // The client puts Content-Length last among the headers.
  static std::optional<Received> ReadRequest(SSL* ssl) {
    Received request;
    while (!request.head.ends_with("\r\n\r\n")) {
      char next = 0;
      if (SSL_read(ssl, &next, 1) != 1) return std::nullopt;
      request.head += next;
    }
    const size_t length = std::stoul(request.head.substr(request.head.rfind(' ')));
    std::array<char, 4096> piece;
    while (request.body.size() < length) {
      size_t size = 0;
      if (SSL_read_ex(ssl, piece.data(), piece.size(), &size) != 1) return std::nullopt;
      request.body.append(piece.data(), size);
    }
    return request;
  }

  const Handler handler_;
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context_{SSL_CTX_new(TLS_server_method()),
                                                                   SSL_CTX_free};
  const int listener_ = socket(AF_INET, SOCK_STREAM, 0);
  int port_ = 0;
  std::thread acceptor_;
  // Until the acceptor has ended, only it touches the sockets and their threads.
  std::vector<int> sockets_;
  std::vector<std::jthread> threads_;
  mutable std::mutex mutex_;  // Guards `received_`.
  std::vector<Received> received_;
};

}  // namespace pinnace::http
