#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lookup/desk.hpp"

namespace polymath::drills {

/// What a model reads, and the lookup that it should then write.
struct Lesson {
  std::string prompt;
  std::string lookup;
};

/// A synthetic dialogue. Each prompt begins as the one before does.
using Drill = std::vector<Lesson>;

/// With so many questions in all. They depend only on the knowledge, the language and the key.
std::vector<Drill> make_drills(const lookup::Desk& desk, int64_t questions, uint64_t key);

}  // namespace polymath::drills
