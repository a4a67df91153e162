#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/errors.hpp"

namespace polymath {

/// The ranks of a job, and the small messages by which they agree. Without a launcher there is one, and MPI
/// is never started. Every rank must make the same calls in the same order.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_first() const { return rank_ == 0; }
  /// Among the ranks of this host.
  int local_rank() const { return local_rank_; }
  /// Of each rank.
  const std::vector<std::string>& hosts() const { return hosts_; }
  /// This rank's cores, less those that other ranks on the host have an equal claim to.
  int64_t share_of_cores() const { return share_of_cores_; }

  void sum(std::span<double> values);
  /// Of a struct that holds nothing but doubles.
  template <class Record>
  Record sum_fields(const Record& own) {
    auto fields = std::bit_cast<std::array<double, sizeof(Record) / sizeof(double)>>(own);
    sum(fields);
    return std::bit_cast<Record>(fields);
  }
  /// Every rank's text, on every rank.
  std::vector<std::string> gather(const std::string& text);
  /// The first rank's text.
  std::string broadcast(const std::string& text) { return gather(is_first() ? text : "").front(); }

  /// Polls until `done`. When patience runs out it calls `give_up`, then the roll, and ends the job naming
  /// the absent.
  void await(const std::function<bool()>& done, const std::function<void()>& give_up = {});
  /// In seconds; zero is for ever.
  void set_patience(double seconds) { patience_ = seconds; }

  /// Ends the whole job with one message, however many ranks have met the error.
  [[noreturn]] void abort(const std::string& message, ExitStatus status) const;

 private:
  void find_neighbours();
  [[noreturn]] void call_the_roll() const;

  bool launched_ = false;
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  std::vector<std::string> hosts_;
  int64_t share_of_cores_ = 1;
  double patience_ = 0;
};

/// Runs a command's body on this rank. An error on any rank ends them all.
ExitStatus run_on_ranks(const std::function<ExitStatus(World&)>& body);

}  // namespace polymath
