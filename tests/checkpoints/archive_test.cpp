#include <algorithm>
#include <numeric>
#include <thread>

#include "checkpoints/store.hpp"
#include "tests/support.hpp"

namespace polymath {
namespace {

TEST(CheckpointStore, WhatIsChangedAfterLettingGoIsNotWritten) {
  const Scratch scratch;
  CheckpointStore store(scratch.path(), 2);
  std::vector<float> expected(1'500'000);
  std::iota(expected.begin(), expected.end(), 0.0F);
  const auto arrays_of = [](std::span<float> values) {
    return std::vector<NamedArray>{{"small", 1, values.first(100'000)},
                                   {"group/large", 700, values.subspan(100'000)}};
  };
  // From before the write has begun until after its end.
  for (int64_t step = 0; step < 12; ++step) {
    std::vector<float> live = expected;
    store.save(step, {.arrays = arrays_of(live)}, std::nullopt);
    std::this_thread::sleep_for(std::chrono::microseconds(step * step * 100));
    store.release_buffers();
    std::ranges::fill(live, -1.0F);
    store.wait();
    ASSERT_TRUE(store.load_newest([&](const ArchiveReader& archive) {
      for (const NamedArray& array : arrays_of(live)) archive.fill(array);
    }));
    ASSERT_TRUE(live == expected) << step;
  }
  EXPECT_EQ(CheckpointStore::list(scratch.path()).size(), 2U);
}

TEST(ArchiveReader, RefusesAnArrayOfAnotherShape) {
  const Scratch scratch;
  std::vector<float> values(6);
  ArchiveWriter(scratch.path() / "a.h5", {.arrays = {{"w", 3, values}}}).write();
  EXPECT_THAT(refusal_of([&] { ArchiveReader(scratch.path() / "a.h5").fill({"w", 2, values}); }),
              testing::HasSubstr("w is 2 by 3, and the model's is 3 by 2"));
}

}  // namespace
}  // namespace polymath
