#pragma once

#include <boost/describe.hpp>
#include <boost/mp11/algorithm.hpp>

#include <string>
#include <string_view>

#include "common/json.hpp"

// JSON for the members that BOOST_DESCRIBE_STRUCT lists, under their names. An empty optional is left out, an
// empty string is null, and a missing key leaves the member's default.

namespace polymath {

/// Calls `visit(name, field)`. The fields of a described member count as the record's own.
template <class Record>
void for_each_field(Record& record, const auto& visit) {
  namespace describe = boost::describe;
  boost::mp11::mp_for_each<describe::describe_members<Record, describe::mod_public>>([&](auto member) {
    auto& field = record.*member.pointer;
    if constexpr (describe::has_describe_members<std::remove_reference_t<decltype(field)>>()) {
      for_each_field(field, visit);
    } else {
      visit(member.name, field);
    }
  });
}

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
    for_each_field(record, [&](std::string_view key, auto& field) {
      if (key == member.key()) read_field(member, field);
    });
  }
  return record;
}

JsonObject json_of(auto record, JsonObject json = {}) {
  for_each_field(record, [&]<class T>(std::string_view key, const T& field) {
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
