#include "sweep/sweep_file.hpp"

#include "common/configuration.hpp"
#include "common/errors.hpp"
#include "common/hash.hpp"
#include "common/text.hpp"
#include "common/toml.hpp"

namespace polymath::sweep {
namespace {

/// Slurm's default limit on the size of an array.
constexpr int64_t kMostTrials = 1000;

template <class T>
const auto& expect(const toml::node& node, std::string_view key, std::string_view kind) {
  const auto* typed = node.as<T>();
  if (typed == nullptr) refuse("{}: {} must be {}", place_of(node), key, kind);
  return *typed;
}

std::string text_of(const toml::node& node, std::string_view key) {
  const std::string& text = expect<std::string>(node, key, "a string").get();
  if (text.empty() || std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; }))
    refuse("{}: {} must be one line of text", place_of(node), key);
  return text;
}

int64_t number_of(const toml::node& node, std::string_view key, int64_t least, int64_t most) {
  const int64_t number = expect<int64_t>(node, key, "a whole number").get();
  if (number < least || number > most)
    refuse("{}: {} must be from {} to {}, not {}", place_of(node), key, least, most, number);
  return number;
}

const toml::array& list_of(const toml::node& node, std::string_view key) {
  const toml::array& list = expect<toml::array>(node, key, "a list");
  if (list.empty()) refuse("{}: {} is an empty list", place_of(node), key);
  return list;
}

Change change_of(const std::string& key, const std::string& value, const toml::node& node) {
  if (key == "train.seed") refuse("{}: a sweep takes its seeds from `seeds`, not train.seed", place_of(node));
  return {key + "=" + value, place_of(node)};
}

Change change_of(const std::string& key, const toml::node& node) {
  if (const auto* text = node.as_string()) return change_of(key, to_json(text->get()), node);
  if (const auto* flag = node.as_boolean()) return change_of(key, flag->get() ? "true" : "false", node);
  if (const auto* whole = node.as_integer()) return change_of(key, to_json(whole->get()), node);
  return change_of(key, to_json(expect<double>(node, key, "one value; lists belong under [grid]").get()),
                   node);
}

std::vector<Variant> listed_variants(const toml::node& node) {
  std::vector<Variant> variants;
  for (const toml::node& item : list_of(node, "variant, written [[variant]],")) {
    Variant& variant = variants.emplace_back();
    for (const auto& [key, value] : leaves_of(expect<toml::table>(item, "a variant", "a table"))) {
      if (key == "name") {
        variant.name = text_of(*value, key);
      } else {
        variant.changes.push_back(change_of(key, *value));
      }
    }
    if (variant.name.empty()) refuse("{}: the variant has no name", place_of(item));
    if (std::ranges::count(variants, variant.name, &Variant::name) > 1)
      refuse("{}: two variants are named {}", place_of(item), quote(variant.name));
  }
  return variants;
}

std::vector<Variant> grid_axis(const TomlLeaf& leaf) {
  std::vector<Variant> axis;
  for (const toml::node& value : list_of(*leaf.value, leaf.key)) {
    const Change change = change_of(leaf.key, value);
    if (std::ranges::count(axis, change.assignment, &Variant::name) > 0)
      refuse("{}: {} stands twice", change.place, change.assignment);
    axis.push_back({change.assignment, {change}});
  }
  return axis;
}

/// A key's draw depends on no other key, so more keys or draws leave the earlier ones as they were.
Change draw_value(const TomlLeaf& leaf, uint64_t draw) {
  const toml::array& list = list_of(*leaf.value, leaf.key);
  Random random(mix(draw, leaf.key));
  const size_t dot = leaf.key.rfind('.');
  if (dot == leaf.key.find('.')) return change_of(leaf.key, list[random.below(std::ssize(list))]);

  const std::string key = leaf.key.substr(0, dot);
  const std::string method = leaf.key.substr(dot + 1);
  const std::string place = place_of(list);
  if (method != "uniform" && method != "log_uniform" && method != "integer")
    refuse("{}: {} is drawn from a list, or by uniform, log_uniform or integer, not {}", place, key,
           quote(method));
  const double low = list.front().value_or(std::nan(""));
  const double high = list.back().value_or(std::nan(""));
  constexpr double kLargest = 1e15;
  const bool in_order = -kLargest <= low && low <= high && high <= kLargest;
  if (list.size() != 2 || !in_order) refuse("{}: {} takes two numbers, the lower first", place, method);
  if (method == "integer") {
    if (!list.is_homogeneous<int64_t>()) refuse("{}: integer takes whole numbers", place);
    return change_of(key, to_json(std::llround(low) + random.below(std::llround(high - low) + 1)), list);
  }
  if (method == "log_uniform" && low <= 0) refuse("{}: log_uniform takes numbers above zero", place);
  const double share = random.uniform();
  const double value = method == "uniform" ? std::lerp(low, high, share) : low * std::pow(high / low, share);
  // Rounded, so that a table shows the exact value that was used.
  return change_of(key, to_json(std::clamp(std::stod(fmt::format("{:.3g}", value)), low, high)), list);
}

std::vector<Variant> random_draws(const toml::table& table) {
  if (!table.contains("draws")) refuse("{}: [random] needs draws, the number of them", place_of(table));
  const int64_t draws = number_of(*table.get("draws"), "draws", 1, kMostTrials);
  const int64_t seed = table.contains("seed") ? number_of(*table.get("seed"), "seed", 0, INT32_MAX) : 1;
  std::vector<Variant> variants;
  for (int64_t draw = 1; draw <= draws; ++draw) {
    Variant& variant = variants.emplace_back(Variant{fmt::format("draw {}", draw)});
    for (const TomlLeaf& leaf : leaves_of(table)) {
      if (leaf.key == "draws" || leaf.key == "seed") continue;
      variant.changes.push_back(draw_value(leaf, mix(seed, draw)));
      variant.name += ", " + variant.changes.back().assignment;
    }
  }
  return variants;
}

/// Each variant so far with each of `axis`.
void multiply(SweepFile& sweep, const std::vector<Variant>& axis, const toml::node& node) {
  if (sweep.variants.size() * axis.size() * sweep.seeds.size() > kMostTrials)
    refuse("{}: the sweep has more than {} trials", place_of(node), kMostTrials);
  std::vector<Variant> product;
  for (const Variant& left : sweep.variants) {
    for (const Variant& right : axis) {
      Variant& both = product.emplace_back(left);
      both.name += (both.name.empty() ? "" : ", ") + right.name;
      for (const Change& change : right.changes) {
        // The later value would win, though the variant's name shows both.
        const std::string prefix = change.assignment.substr(0, change.assignment.find('=') + 1);
        for (const Change& other : both.changes) {
          if (other.assignment.starts_with(prefix))
            refuse("{}: this key is varied at {} too", change.place, other.place);
        }
        both.changes.push_back(change);
      }
    }
  }
  sweep.variants = std::move(product);
}

void read_key(SweepFile& sweep, const Path& folder, std::string_view key, const toml::node& value) {
  if (key == "config") {
    const Path name = text_of(value, key);
    sweep.config = find_configuration(name, folder).value_or(folder / name);
  } else if (key == "data" || key == "vectors") {
    (key == "data" ? sweep.data : sweep.vectors) = folder / text_of(value, key);
  } else if (key == "split") {
    sweep.split = text_of(value, key);
    if (sweep.split != "valid" && sweep.split != "test")
      refuse("{}: split must be valid or test, not {}", place_of(value), quote(sweep.split));
  } else if (key == "seeds") {
    sweep.seeds.clear();
    for (const toml::node& item : list_of(value, key)) {
      sweep.seeds.push_back(number_of(item, "a seed", 0, INT32_MAX));
      if (std::ranges::count(sweep.seeds, sweep.seeds.back()) > 1)
        refuse("{}: seed {} stands twice", place_of(item), sweep.seeds.back());
    }
  } else if (key == "baseline") {
    sweep.baseline = text_of(value, key);
    sweep.baseline_place = place_of(value);
  } else if (key == "at_once") {
    sweep.resources.at_once = number_of(value, key, 1, kMostTrials);
  } else if (key == "ranks") {
    sweep.resources.ranks = number_of(value, key, 1, 4096);
  } else if (key == "sbatch") {
    for (const toml::node& item : expect<toml::array>(value, key, "a list")) {
      const std::string& option =
          sweep.resources.sbatch_options.emplace_back(text_of(item, "an sbatch option"));
      if (!option.starts_with("--") || option == "--")
        refuse("{}: an sbatch option is written --name=value, not {}", place_of(item), quote(option));
    }
  } else if (key == "set") {
    for (const auto& leaf : leaves_of(expect<toml::table>(value, key, "a table")))
      sweep.common.push_back(change_of(leaf.key, *leaf.value));
  } else if (key != "variant" && key != "grid" && key != "random") {
    constexpr auto kKnown =
        std::to_array<std::string_view>({"config", "data", "vectors", "split", "seeds", "baseline", "at_once",
                                         "ranks", "sbatch", "set", "variant", "grid", "random"});
    refuse("{}: unknown key {}; the nearest known one is '{}'", place_of(value), quote(key),
           nearest(key, kKnown));
  }
}

}  // namespace

SweepFile read_sweep_file(const Path& file) {
  const toml::table table = parse_toml(read_toml_text(file), file.string());
  SweepFile sweep{.variants = {Variant{}}};
  for (const auto& [key, value] : table) read_key(sweep, file.parent_path(), key.str(), value);

  if (const toml::node* listed = table.get("variant")) multiply(sweep, listed_variants(*listed), *listed);
  if (const toml::node* grid = table.get("grid")) {
    for (const TomlLeaf& leaf : leaves_of(expect<toml::table>(*grid, "grid", "a table")))
      multiply(sweep, grid_axis(leaf), *leaf.value);
  }
  if (const toml::node* random = table.get("random"))
    multiply(sweep, random_draws(expect<toml::table>(*random, "random", "a table")), *random);
  if (sweep.variants.front().name.empty()) multiply(sweep, {{"base"}}, table);
  if (sweep.baseline.empty()) sweep.baseline = sweep.variants.front().name;
  return sweep;
}

}  // namespace polymath::sweep
