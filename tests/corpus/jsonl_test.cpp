#include "corpus/jsonl.hpp"

#include <gtest/gtest.h>

namespace polymath {
namespace {

TEST(Jsonl, NumbersKeepTheirSpelling) {
  const JsonDocument json(R"({"a": 4.50, "b": -0, "c": [1e3, null, true], "d": null})", "row");
  const std::vector<Attribute> expected = {{"a", {"4.50"}}, {"b", {"-0"}}, {"c", {"1e3", "true"}}, {"d", {}}};
  EXPECT_EQ(parse_attributes(json.root()), expected);
}

}  // namespace
}  // namespace polymath
