#pragma once

#include <boost/core/noncopyable.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/errors.hpp"
#include "distributed/device_settings.hpp"

namespace polymath {

/// The ranks of a job, and the small messages by which they agree. Without a launcher there is one, and MPI
/// is never started. Every rank must make the same calls in the same order.
class World : boost::noncopyable {
 public:
  World();
  ~World();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_first() const { return rank_ == 0; }
  /// Among the ranks of this host.
  int local_rank() const { return local_rank_; }
  /// Of each rank.
  const std::vector<std::string>& hosts() const { return hosts_; }
  /// This rank's cores, divided by the number of ranks that may run on them.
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

  /// Polls until `done`. On a timeout it calls `give_up`, pings the other ranks, and ends the job naming
  /// those that do not answer.
  void await(const std::function<bool()>& done, const std::function<void()>& give_up = {});
  /// The timeout of `await`; zero is none.
  void set_timeout(double seconds) { timeout_ = seconds; }

  /// Ends the whole job with one message, however many ranks have met the error.
  [[noreturn]] void abort(const std::string& message, ExitStatus status) const;

 private:
  void find_neighbours();
  [[noreturn]] void abort_on_timeout() const;

  bool launched_ = false;
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  std::vector<std::string> hosts_;
  int64_t share_of_cores_ = 1;
  double timeout_ = 0;
};

/// Runs a command's body on this rank. An error on any rank ends them all.
ExitStatus run_on_ranks(const std::function<ExitStatus(World&)>& body);

/// Gives this rank its device, threads and kernels. Call it before building a model. Returns "cpu" or "cuda".
std::string claim_device(World& world, const DeviceSettings& settings);

}  // namespace polymath
