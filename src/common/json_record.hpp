#pragma once

#include <string>
#include <string_view>

#include "common/json.hpp"

// JSON for a struct whose `fields(visit)` calls `visit(key, field)` on each member. An empty optional is left
// out, an empty string is null, and a missing key leaves the member's default.

namespace polymath {

template <class T>
void read_field(const Json& json, T& field) {
  if constexpr (std::is_same_v<T, bool>) {
    field = json.boolean();
  } else if constexpr (std::is_integral_v<T>) {
    field = json.integer();
  } else if constexpr (std::is_floating_point_v<T>) {
    field = json.real();
  } else if constexpr (std::is_same_v<T, std::string>) {
    field = json.is(JsonKind::kNull) ? "" : json.string();
  } else if constexpr (requires { field.has_value(); }) {
    read_field(json, field.emplace());
  } else {
    for (const Json& item : json.items()) read_field(item, field.emplace_back());
  }
}

template <class Record>
Record record_from(const Json& json) {
  Record record;
  for (const Json& member : json.members()) {
    record.fields([&](std::string_view key, auto& field) {
      if (key == member.key()) read_field(member, field);
    });
  }
  return record;
}

JsonObject json_of(auto record, JsonObject json = {}) {
  record.fields([&]<class T>(std::string_view key, const T& field) {
    if constexpr (requires { field.has_value(); }) {
      if (field) json.add(key, *field);
    } else if constexpr (std::is_same_v<T, std::string>) {
      json.add_json(key, field.empty() ? "null" : to_json(field));
    } else {
      json.add(key, field);
    }
  });
  return json;
}

}  // namespace polymath
