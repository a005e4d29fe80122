#pragma once

#include <memory>
#include <string>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

namespace pinnace::scheduler {

// Interns values by key: callers that ask for the same key share one value, which is destroyed when
// its last user releases it. The pool must outlive the values.
//
//   std::shared_ptr<Topology> zones = pool.Get(kZoneLabel, [](auto) { return Topology(); });
template <typename T>
class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  // Returns null if nobody holds a value with that key.
  std::shared_ptr<T> Find(absl::string_view key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? nullptr : found->second.lock();
  }

  // Returns the value with that key, and calls `make` if there is none. `make` gets a copy of the
  // key that lasts as long as the value. The value is never moved.
  template <typename Make>
  std::shared_ptr<T> Get(absl::string_view key, Make make) {
    if (std::shared_ptr<T> known = Find(key)) return known;
    const auto entry = std::make_shared<Entry>(*this, key, make);
    std::shared_ptr<T> value(entry, &entry->value);
    values_.emplace(entry->key, value);
    return value;
  }

  size_t size() const { return values_.size(); }

 private:
  struct Entry {
    template <typename Make>
    Entry(Pool& pool, absl::string_view text, Make& make)
        : pool(pool), key(text), value(make(absl::string_view(key))) {}
    ~Entry() { pool.values_.erase(key); }

    Pool& pool;
    const std::string key;
    T value;
  };

  absl::flat_hash_map<absl::string_view, std::weak_ptr<T>> values_;
};

}  // namespace pinnace::scheduler
