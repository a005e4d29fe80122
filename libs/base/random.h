#pragma once

#include <cstdint>
#include <random>
#include <string>

namespace pinnace {

// A source of random numbers: one seed gives the same draws on every machine. Do not use it for
// secrets.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // Returns a generator that the operating system has seeded, for real processes.
  static Random Unpredictable();

  uint64_t Next() { return engine_(); }
  uint64_t Below(uint64_t bound) { return Next() % bound; }  // In [0, bound); bound > 0.
  double Fraction();                                         // In [0, 1).
  std::string Uuid();                                        // Version 4, in lower case.

 private:
  std::mt19937_64 engine_;
};

}  // namespace pinnace
