#pragma once

#include <mutex>
#include <vector>

#include "libs/catalog/catalog.h"
#include "services/api-server/store/store.h"

namespace pinnace::api_server {

// Keeps the catalog in step with the established CustomResourceDefinitions. Like the store, it has
// one view for writers and one for readers. Each stays at its address.
class Catalogs {
 public:
  explicit Catalogs(const Catalog& built_in);

  // The kinds that writes see, which follow the pending changes too. So no object is created after
  // the deletion of its definition, even in the same commit.
  const Catalog& latest() const { return latest_; }
  // The kinds that reads see.
  const Catalog& durable() const { return durable_; }
  // Returns a copy of durable() that never changes. Any thread may call this.
  SharedCatalog Published() const;

  // The store's listener forwards these three, before it tells anyone who reads the catalogs.
  void OnLoaded(const Store& store);
  void OnLatestChange(const ObjectPtr& before, const ObjectPtr& after);
  void OnChanges(const std::vector<Change>& changes);

 private:
  void Publish();

  const Catalog built_in_;
  Catalog latest_;
  Catalog durable_;
  mutable std::mutex mutex_;
  SharedCatalog published_;  // Guarded by `mutex_`.
};

}  // namespace pinnace::api_server
