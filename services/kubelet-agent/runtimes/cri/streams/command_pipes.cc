#include "services/kubelet-agent/runtimes/cri/streams/command_pipes.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <deque>
#include <utility>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/write.hpp>

namespace pinnace::kubelet_agent {
namespace {

constexpr size_t kPipeBytes = 64 << 10;
constexpr absl::Duration kInputRetryPause = absl::Milliseconds(5);
constexpr int kInputAttempts = 2000;

}  // namespace

// The state is shared with pending operations, which may outlive the CommandPipes.
struct CommandPipes::State : std::enable_shared_from_this<State> {
  struct Pipe {
    explicit Pipe(EventLoop& loop) : end(loop.io()) {}

    boost::asio::posix::stream_descriptor end;
    std::string path;   // Empty if the command has no such stream.
    std::string bytes;  // The bytes being written, or those last read.
  };

  explicit State(EventLoop& its_loop) : loop(its_loop), pipes{Pipe(loop), Pipe(loop), Pipe(loop)} {}

  Pipe& pipe(Stream stream) { return pipes[static_cast<size_t>(stream)]; }

  // Opens the agent's end of a pipe. Returns 0, or an errno.
  static int Open(Pipe& pipe, int access) {
    const int descriptor = open(pipe.path.c_str(), access | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return errno;
    pipe.end.assign(descriptor);
    return 0;
  }

  absl::Status Add(Stream stream, const char* name) {
    Pipe& added = pipe(stream);
    added.path = folder / name;
    int error = mkfifo(added.path.c_str(), S_IRUSR | S_IWUSR) == 0 ? 0 : errno;
    // The runtime does not start the command until its outputs have a reader.
    if (error == 0 && stream != Stream::kInput) error = Open(added, O_RDONLY);
    return error == 0 ? absl::OkStatus() : absl::ErrnoToStatus(error, "cannot make " + added.path);
  }

  // The runtime opens its end of the input in the background. Until then, ours cannot be opened.
  void Connect(int attempts_left, OnConnect then) {
    Pipe& input = pipe(Stream::kInput);
    const int error = input.path.empty() ? 0 : Open(input, O_WRONLY);
    if (error == ENXIO && attempts_left > 0) {
      timer = loop.RunAfter(kInputRetryPause, [=, this, then = std::move(then)]() mutable {
        Connect(attempts_left - 1, std::move(then));
      });
      return;
    }
    if (error != 0) {
      then(absl::ErrnoToStatus(error, "cannot open " + input.path));
      return;
    }
    RemoveFolder();
    for (const Stream output : {Stream::kOutput, Stream::kError}) {
      if (pipe(output).path.empty()) continue;
      ++open_outputs;
      Fill(output);
    }
    then(absl::OkStatus());
  }

  void RemoveFolder() {
    std::error_code ignored;
    if (has_folder) std::filesystem::remove_all(folder, ignored);
    has_folder = false;
  }

  // Begins to read an output. A read of no bytes is the output's end.
  void Fill(Stream output) {
    Pipe& from = pipe(output);
    from.bytes.resize(kPipeBytes);
    from.end.async_read_some(boost::asio::buffer(from.bytes),
                             [self = shared_from_this(), output](auto, size_t size) {
                               self->pipe(output).bytes.resize(size);
                               if (size == 0) {
                                 --self->open_outputs;
                               } else {
                                 self->filled.push_back(output);
                               }
                               self->Deliver();
                             });
  }

  // Answers the pending Read(), if there is output for it or all outputs have ended.
  void Deliver() {
    if (!on_read || (filled.empty() && open_outputs > 0)) return;
    std::optional<v1::ExecResponse> next;
    if (!filled.empty()) {
      const Stream output = filled.front();
      filled.pop_front();
      next.emplace();
      if (output == Stream::kError) {
        next->set_error_output(pipe(output).bytes);
      } else {
        next->set_output(pipe(output).bytes);
      }
      Fill(output);
    }
    OnRead reply = std::exchange(on_read, nullptr);
    reply(std::move(next));
  }

  EventLoop& loop;
  std::filesystem::path folder;
  bool has_folder = false;
  std::array<Pipe, 3> pipes;  // By Stream.
  Timer timer;
  int open_outputs = 0;
  std::deque<Stream> filled;  // The outputs whose bytes wait for a Read().
  OnRead on_read;
  Task on_written;
};

CommandPipes::CommandPipes(EventLoop& loop) : state_(std::make_shared<State>(loop)) {}

CommandPipes::~CommandPipes() {
  state_->on_read = nullptr;
  state_->on_written = nullptr;
  state_->timer.Cancel();
  state_->RemoveFolder();
  boost::system::error_code ignored;
  for (State::Pipe& pipe : state_->pipes) pipe.end.close(ignored);
}

absl::Status CommandPipes::Make(const std::filesystem::path& parent, bool with_input, bool tty) {
  std::string folder = parent / "pinnace-exec-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return absl::ErrnoToStatus(errno, "cannot make a folder in " + parent.string());
  }
  state_->folder = folder;
  state_->has_folder = true;
  absl::Status status = state_->Add(Stream::kOutput, "stdout");
  if (!tty) status.Update(state_->Add(Stream::kError, "stderr"));
  if (with_input) status.Update(state_->Add(Stream::kInput, "stdin"));
  return status;
}

std::string CommandPipes::name() const { return state_->folder.filename(); }

std::string CommandPipes::path(Stream stream) const { return state_->pipe(stream).path; }

void CommandPipes::Connect(OnConnect then) { state_->Connect(kInputAttempts, std::move(then)); }

void CommandPipes::Read(OnRead on_read) {
  state_->on_read = std::move(on_read);
  state_->loop.Post([state = state_] { state->Deliver(); });
}

void CommandPipes::Write(std::string input, Task then) {
  State::Pipe& pipe = state_->pipe(Stream::kInput);
  pipe.bytes = std::move(input);
  state_->on_written = std::move(then);
  boost::asio::async_write(pipe.end, boost::asio::buffer(pipe.bytes),
                           [state = state_](const boost::system::error_code& error, size_t) {
                             if (error || !state->on_written) return;
                             Task on_written = std::exchange(state->on_written, nullptr);
                             on_written();
                           });
}

void CommandPipes::EndInput() {
  boost::system::error_code ignored;
  state_->pipe(Stream::kInput).end.close(ignored);
}

}  // namespace pinnace::kubelet_agent
