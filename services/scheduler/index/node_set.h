#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/container/inlined_vector.h>

namespace pinnace::scheduler {

// A node's place in every flat array. The ids of removed nodes are used again, so they stay small.
using NodeId = uint32_t;

// A bitset that stores only the words in use: one for a host, all of them for a zone.
class SparseNodeSet {
 public:
  void Insert(NodeId node) {
    auto word = WordAt(node / 64);
    if (word == words_.end() || word->index != node / 64) {
      word = words_.insert(word, {node / 64, 0});
    }
    word->bits |= uint64_t{1} << (node % 64);
  }
  // `node` must be in the set.
  void Erase(NodeId node) {
    const auto word = WordAt(node / 64);
    word->bits &= ~(uint64_t{1} << (node % 64));
    if (word->bits == 0) words_.erase(word);
  }
  bool empty() const { return words_.empty(); }

  // Visits the nodes in increasing order of id.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const Word& word : words_) {
      for (uint64_t rest = word.bits; rest != 0; rest &= rest - 1) {
        visit(static_cast<NodeId>(word.index * 64 + std::countr_zero(rest)));
      }
    }
  }

 private:
  friend class NodeSet;
  struct Word {
    uint32_t index;
    uint64_t bits;
  };
  using Words = absl::InlinedVector<Word, 1>;

  // Returns the word with that index, or else the place where it belongs.
  Words::iterator WordAt(uint32_t index) {
    return std::partition_point(words_.begin(), words_.end(),
                                [&](const Word& word) { return word.index < index; });
  }

  Words words_;  // Sorted by index. No word is zero.
};

// A bitset of nodes, which grows as needed.
//
//   NodeSet schedulable = nodes.all() - nodes.cordoned();
class NodeSet {
 public:
  static NodeSet Of(NodeId node) {
    NodeSet set;
    set.Insert(node);
    return set;
  }

  void Set(NodeId node, bool member) {
    Grow(node / 64 + 1);
    uint64_t& word = words_[node / 64];
    word = (word & ~(uint64_t{1} << (node % 64))) | (static_cast<uint64_t>(member) << (node % 64));
  }
  void Insert(NodeId node) { Set(node, true); }
  void Erase(NodeId node) { Set(node, false); }

  bool Contains(NodeId node) const { return ((WordAt(node / 64) >> (node % 64)) & 1) != 0; }
  bool Intersects(const SparseNodeSet& other) const {
    return absl::c_any_of(other.words_,
                          [&](const auto& word) { return (WordAt(word.index) & word.bits) != 0; });
  }
  // Returns the nodes of `other` that are in this set too.
  SparseNodeSet Within(SparseNodeSet other) const {
    for (auto& word : other.words_) word.bits &= WordAt(word.index);
    other.words_.erase(std::remove_if(other.words_.begin(), other.words_.end(),
                                      [](const auto& word) { return word.bits == 0; }),
                       other.words_.end());
    return other;
  }
  bool empty() const {
    return absl::c_all_of(words_, [](uint64_t word) { return word == 0; });
  }
  size_t size() const {
    size_t count = 0;
    for (const uint64_t word : words_) count += std::popcount(word);
    return count;
  }

  // Visits the nodes in increasing order of id.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) {
        visit(static_cast<NodeId>(i * 64 + std::countr_zero(rest)));
      }
    }
  }
  std::vector<NodeId> ToList() const {
    std::vector<NodeId> list(size());
    NodeId* next = list.data();
    for (NodeId first = 0; const uint64_t word : words_) {
      if (word == ~uint64_t{0}) {
        // A full word is the usual case, and the compiler vectorises this loop.
        for (NodeId i = 0; i < 64; ++i) *next++ = first + i;
      } else {
        for (uint64_t rest = word; rest != 0; rest &= rest - 1) {
          *next++ = first + std::countr_zero(rest);
        }
      }
      first += 64;
    }
    return list;
  }

  NodeSet& operator|=(const SparseNodeSet& other) {
    if (!other.empty()) Grow(other.words_.back().index + 1);
    for (const auto& word : other.words_) words_[word.index] |= word.bits;
    return *this;
  }
  NodeSet& operator|=(const NodeSet& other) {
    Grow(other.words_.size());
    for (size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }
  NodeSet& operator&=(const NodeSet& other) {
    words_.resize(std::min(words_.size(), other.words_.size()));
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
    return *this;
  }
  NodeSet& operator-=(const NodeSet& other) {
    const size_t shared = std::min(words_.size(), other.words_.size());
    for (size_t i = 0; i < shared; ++i) words_[i] &= ~other.words_[i];
    return *this;
  }
  friend NodeSet operator&(NodeSet a, const NodeSet& b) {
    a &= b;
    return a;
  }
  friend NodeSet operator-(NodeSet a, const NodeSet& b) {
    a -= b;
    return a;
  }

 private:
  uint64_t WordAt(size_t index) const { return index < words_.size() ? words_[index] : 0; }
  void Grow(size_t words) {
    if (words_.size() < words) words_.resize(words);
  }

  std::vector<uint64_t> words_;
};

}  // namespace pinnace::scheduler
