#pragma once

#include <string>
#include <string_view>

namespace polymath {

/// Respells a list or dictionary that Python printed as JSON. What is malformed stays so, for the parser.
std::string python_to_json(std::string_view literal);

}  // namespace polymath
