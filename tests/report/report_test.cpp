#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/hash.hpp"
#include "common/text.hpp"
#include "report/axis.hpp"
#include "report/html.hpp"
#include "report/run_record.hpp"

namespace polymath::report {
namespace {

TEST(Html, EscapesTextButNotMarkup) {
  const Html name("<b>{}</b>", "<i>\"A\" & 'B' {} 北京");
  EXPECT_EQ(Html("<p>{} {:.1f}</p>", name, 0.25F + 1.0F / 16).markup(),
            "<p><b>&#60;i&#62;&#34;A&#34; &#38; &#39;B&#39; {} 北京</b> 0.3</p>");
}

TEST(Html, AnyBytesBecomeUtf8WithNoMarkupOrControlCharacter) {
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::string bytes(random.below(40), ' ');
    for (char& byte : bytes) byte = static_cast<char>(random.below(256));
    const std::string markup = Html("{}", bytes).markup();
    EXPECT_EQ(find_invalid_utf8(markup), std::string::npos);
    EXPECT_EQ(markup.find_first_of(std::string_view("<>\"'\x1b\r\0", 7)), std::string::npos) << markup;
  }
}

TEST(Curve, ThinningKeepsTheOrderTheMeanAndTheExtremes) {
  Random random(1);
  for (const int64_t size : {1, 20, 21, 41, 1000, 1'000'000}) {
    Curve curve(20);
    std::vector<double> values;
    for (int64_t step = 0; step < size; ++step) {
      curve.add(step, values.emplace_back(random.normal()));
      curve.add(step, INFINITY);
    }
    const auto& points = curve.points();
    EXPECT_THAT(std::ssize(points),
                testing::AllOf(testing::Ge(std::min<int64_t>(size, 11)), testing::Le(20)));
    auto first = values.begin();
    for (const Curve::Point& point : points) {
      const std::span own(first, point.count);
      const auto count = static_cast<double>(point.count);
      EXPECT_NEAR(point.step, static_cast<double>(first - values.begin()) + (count - 1) / 2, 1e-3);
      EXPECT_NEAR(point.mean, std::reduce(own.begin(), own.end()) / count, 1e-9);
      EXPECT_EQ(point.low, std::ranges::min(own));
      EXPECT_EQ(point.high, std::ranges::max(own));
      first += point.count;
    }
    EXPECT_EQ(first, values.end());
  }
}

TEST(Axis, HoldsAnyRangeAndLabelsItBriefly) {
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const double reach = trial % 2 == 0 ? 4 : 100;
    const double low = trial % 7 == 0 ? 0 : std::pow(10, reach * (2 * random.uniform() - 1));
    const double high = trial % 5 == 0 ? low : low + std::pow(10, reach * (2 * random.uniform() - 1));
    SCOPED_TRACE(fmt::format("{} to {}", low, high));
    const Axis axis = Axis::of_values(low, high, static_cast<Scale>(trial % 3), 0, 100);
    std::vector<double> values = axis.ticks();
    ASSERT_THAT(values.size(), testing::AllOf(testing::Ge(2U), testing::Le(10U)));
    for (size_t tick = 0; tick < values.size(); ++tick) {
      EXPECT_LE(label_of(values[tick]).size(), 9U);
      EXPECT_NE(label_of(values[tick]), label_of(values[(tick + 1) % values.size()]));
    }
    values.insert(values.end(), {low, high});
    for (const double value : values) EXPECT_NEAR(axis.place(value), 50, 50.001);
  }
}

}  // namespace
}  // namespace polymath::report
