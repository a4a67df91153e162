#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace polymath {

/// Makes items `first` to `end` - 1 on a thread of its own, a few ahead of the one who takes them.
template <class Item>
class Prefetcher {
 public:
  Prefetcher(int64_t first, int64_t end, std::function<Item(int64_t)> make)
      : make_(std::move(make)),
        thread_([this, first, end](const std::stop_token& stop) { work(stop, first, end); }) {}

  /// Throws what making the item threw.
  Item next() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !queue_.empty(); });
    std::future<Item> item = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    changed_.notify_all();
    return item.get();
  }

 private:
  static constexpr size_t kAhead = 3;

  void work(const std::stop_token& stop, int64_t first, int64_t end) {
    for (int64_t index = first; index < end; ++index) {
      std::packaged_task<Item(int64_t)> task(make_);
      {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, stop, [&] { return queue_.size() < kAhead; });
        if (stop.stop_requested()) return;
        queue_.push_back(task.get_future());
      }
      changed_.notify_all();
      task(index);
    }
  }

  std::function<Item(int64_t)> make_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::future<Item>> queue_;
  std::jthread thread_;  // last, so that it is joined before the rest goes
};

}  // namespace polymath
