#pragma once

#include <string>
#include <vector>

#include "report/chart.hpp"
#include "report/findings.hpp"

// The parts that the page of a run and that of a sweep share.
namespace polymath::report {

struct Section {
  std::string_view id;
  std::string_view heading;
  Html body;
};

/// Names and values, for under the page's title.
using Facts = std::vector<std::pair<std::string_view, std::string>>;

/// The whole document. An empty section is left out.
std::string page(std::string_view kind, const Path& folder, const Facts& facts,
                 const std::vector<Section>& sections);

Html note(std::string_view text);
/// Empty unless `oracle`.
Html oracle_mark(bool oracle);

Html curves_of(const std::vector<Line>& lines, bool oracle);
Html answers_of(const Findings& findings);
Html heat_maps_of(const Findings& findings);

Html with_line_breaks(std::string_view text);
/// The same, with an ellipsis for what is past the limit.
Html excerpt(std::string_view text, size_t most_characters);

/// A sample's name and the turns before it.
Html history_of(const Context& context);
Html gold_of(const Response& response);

}  // namespace polymath::report
