#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "libs/spdy/kubernetes.h"
#include "services/kubelet-agent/runtimes/cri/streams/container_process.h"
#include "services/kubelet-agent/runtimes/cri/streams/runtime_streams.h"

namespace pinnace::kubelet_agent {
namespace {

class AttachedProcess final : public ContainerProcess {
 public:
  AttachedProcess(const CallContext& context, const Options& options, OnOpen on_open) {
    cri::AttachRequest request;
    request.set_container_id(options.container_id);
    request.set_tty(options.tty);
    request.set_open_stdin(options.with_input);
    request.set_open_stdout(true);
    request.set_open_stderr(!options.tty);
    question_ = context.cri.Call<cri::AttachResponse>(
        request, [this, &context, options, on_open = std::move(on_open)](
                     const absl::StatusOr<cri::AttachResponse>& response) mutable {
          if (!response.ok()) {
            on_open(response.status());
            return;
          }
          streams_.emplace(context.loop, StreamsAt(response->url(), options), std::move(on_open));
        });
  }

  void Read(Reply<v1::ExecResponse> on_read) override {
    streams_->Read(
        [this, on_read = std::move(on_read)](absl::StatusOr<RuntimeStreams::Piece> piece) mutable {
          OnPiece(std::move(piece), std::move(on_read));
        });
  }

  void Write(std::string input, Task then) override {
    streams_->Write(spdy::kStdinStream, std::move(input), std::move(then));
  }

  void Resize(uint16_t width, uint16_t height, Task then) override {
    streams_->Write(spdy::kResizeStream, spdy::WriteTerminalSize(width, height), std::move(then));
  }

  void EndInput() override { streams_->EndWriting(spdy::kStdinStream); }

 private:
  static RuntimeStreams::Options StreamsAt(const std::string& url, const Options& options) {
    RuntimeStreams::Options wanted{
        .url = url,
        .protocol = spdy::kExecProtocol,
        .streams = {spdy::kErrorStream, spdy::kStdoutStream,
                    options.tty ? spdy::kResizeStream : spdy::kStderrStream}};
    if (options.with_input) wanted.streams.emplace_back(spdy::kStdinStream);
    return wanted;
  }

  // Answers a Read(), or reads on if the piece has nothing to report. The runtime sends the exit
  // status on the error stream, after all output.
  void OnPiece(absl::StatusOr<RuntimeStreams::Piece> piece, Reply<v1::ExecResponse> on_read) {
    if (!piece.ok()) {
      if (exit_status_.empty()) {
        on_read(piece.status());
      } else {
        on_read(Exit());
      }
      return;
    }
    if (piece->stream == spdy::kErrorStream) {
      exit_status_ += piece->data;
      if (piece->last) {
        on_read(Exit());
      } else {
        Read(std::move(on_read));
      }
      return;
    }
    if (piece->data.empty()) {
      Read(std::move(on_read));
      return;
    }
    v1::ExecResponse reply;
    if (piece->stream == spdy::kStderrStream) {
      reply.set_error_output(std::move(piece->data));
    } else {
      reply.set_output(std::move(piece->data));
    }
    on_read(std::move(reply));
  }

  absl::StatusOr<v1::ExecResponse> Exit() const {
    const absl::StatusOr<int> code = spdy::ReadExitStatus(exit_status_);
    if (!code.ok()) return code.status();
    v1::ExecResponse reply;
    reply.set_exit_code(*code);
    return reply;
  }

  Handle question_;
  std::optional<RuntimeStreams> streams_;
  std::string exit_status_;  // What has come on the error stream.
};

}  // namespace

std::unique_ptr<ContainerProcess> AttachToContainer(const CallContext& context,
                                                    const ContainerProcess::Options& options,
                                                    ContainerProcess::OnOpen on_open) {
  return std::make_unique<AttachedProcess>(context, options, std::move(on_open));
}

}  // namespace pinnace::kubelet_agent
