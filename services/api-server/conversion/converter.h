#pragma once

#include <memory>
#include <string>
#include <vector>

#include "libs/base/lifetime.h"
#include "libs/base/random.h"
#include "libs/catalog/custom_kind.h"
#include "libs/client/client.h"
#include "services/api-server/conversion/hooks.h"
#include "services/api-server/conversion/worker.h"

namespace pinnace::api_server {

// One custom object, and the version in which it is wanted.
struct Conversion {
  Conversion(const KindVersion& wanted_version, ObjectPtr stored, bool may_be_stale = false)
      : custom(wanted_version.custom->shared_from_this()),
        wanted(&wanted_version),
        object(std::move(stored)),
        needs_refresh(may_be_stale) {}

  bool NeedsWebhook() const;
  // Does all that needs no webhook, on the calling thread.
  void ConvertLocally();

  SharedCustomKind custom;  // Keeps `wanted` alive.
  const KindVersion* wanted;
  ObjectPtr object;
  // Whether to refresh the object whatever its revision says. The revision of a removed object is
  // that of its removal, and so says nothing of its content.
  bool needs_refresh;
};

// Prunes, defaults and converts custom objects, as libs/kinds/custom/conversion.h explains, without
// holding up the core: the JSON is handled on the worker, and each webhook is called once for all
// the objects that need it. Use a Converter only on the core.
class Converter {
 public:
  // `hooks` may be null, and then a conversion that needs a webhook fails.
  Converter(Worker& worker, Hooks* hooks, Random& random)
      : worker_(worker), hooks_(hooks), random_(random) {}

  // Replies with the objects in their wanted versions, in the same order, or with an error if a
  // webhook fails or new defaults make them huge. `reply` runs from inside this call if every
  // object is already as it is wanted.
  void Convert(std::vector<Conversion> conversions, Reply<std::vector<ObjectPtr>> reply);

 private:
  struct Job;

  // Asks the webhook of the first object that is not yet converted, or else replies.
  void AskNextWebhook(const std::shared_ptr<Job>& job);
  void PostReview(const std::shared_ptr<Job>& job, std::string body);
  void ReadReview(const std::shared_ptr<Job>& job, std::string body);

  Worker& worker_;
  Hooks* const hooks_;
  Random& random_;
  Lifetime lifetime_;
};

}  // namespace pinnace::api_server
