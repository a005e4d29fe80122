#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "libs/client/client.h"
#include "services/api-server/conversion/converter.h"
#include "services/api-server/registry/write_pipeline.h"

namespace pinnace::api_server {

// Takes the writes of each batch through the pipeline, in order, and answers once they are durable.
//
// A batch whose writes need not wait runs in one task, and shares one commit. When a write must
// wait, the rest of its batch waits behind it, and other batches go ahead. Such a batch may span
// several commits, and its fence and the store are checked again each time it goes on. So once it
// has waited, it never fails as a whole: an error is the result of each write that it affects.
class BatchRunner {
 public:
  using Results = std::vector<WriteResult>;

  // The most that the waiting batches may hold together. Past it, a write that would wait gets 429.
  static constexpr size_t kMaxWaitingBytes = size_t{256} << 20;
  // A write that has been starting again for this long gets 504.
  static constexpr absl::Duration kWriteTimeout = absl::Seconds(60);

  // The references must outlive the runner.
  BatchRunner(Clock& clock, Store& store, WritePipeline& pipeline, Worker& worker,
              Converter& converter)
      : clock_(clock), store_(store), pipeline_(pipeline), worker_(worker), converter_(converter) {}

  // `reply` runs once, never from inside this call. The store must be loaded.
  void Commit(const Identity& caller, WriteBatch batch, Reply<Results> reply);

 private:
  struct Run;
  struct WaitingRun;

  absl::Status CheckMayWrite(const WriteBatch& batch) const;
  // Advances the writes of `run` until all are over, and then returns true, or until one waits.
  bool AdvanceWrites(const Identity& caller, Run& run);
  // Has the results that this task has added changed to an error if their commit fails.
  void GuardNewResults(const std::shared_ptr<WaitingRun>& waiting);
  void Wait(const std::shared_ptr<WaitingRun>& waiting);
  void GoOn(const std::shared_ptr<WaitingRun>& waiting);
  // Gives `error` to the waiting write and to those after it, and answers.
  void Abandon(const std::shared_ptr<WaitingRun>& waiting, const absl::Status& error);
  void Answer(const std::shared_ptr<WaitingRun>& waiting);

  Clock& clock_;
  Store& store_;
  WritePipeline& pipeline_;
  Worker& worker_;
  Converter& converter_;
  size_t waiting_bytes_ = 0;
};

}  // namespace pinnace::api_server
