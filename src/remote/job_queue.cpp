#include "remote/job_queue.hpp"

#include "remote/limits.hpp"

#include <muster/base/error.hpp>

#include <algorithm>

namespace muster::detail::web {
namespace {

constexpr std::chrono::microseconds shortest_turn{100};

Clock::duration scaled(Clock::duration time, double factor) {
  return std::chrono::duration_cast<Clock::duration>(time * factor);
}

Answer refusing(const Refusal& refusal) {
  return [reply = reply_to(refusal)] { return reply; };
}

/// Hooks and the functions of Saving<T> run in here, and may throw anything.
Answer take_turn(const Job& job, Clock::time_point deadline) {
  try {
    return job(deadline);
  } catch (const Refusal& refusal) {
    return refusing(refusal);
  } catch (const Error& error) {
    return refusing({error.code() == Errc::dead_entity ? 404 : 400, error.what()});
  } catch (const std::bad_alloc&) {
    return refusing({500, "memory ran out"});
  } catch (const std::exception& error) {
    return refusing({500, error.what()});
  } catch (...) {
    return refusing({500, "the program threw something that is no std::exception"});
  }
}

} // namespace

JobQueue::JobQueue(double budget, double share)
    : budget_(scaled(std::chrono::seconds(1), budget)), share_(share) {}

Reply JobQueue::submit(Job job, bool live) {
  Entry entry{std::move(job), live};
  std::unique_lock lock(mutex_);
  entries_.reserve(entries_.size() + 2); // The one that is running may come back.
  entries_.push_back(&entry);
  count_ = entries_.size();
  const auto is_over = [&] { return entry.answer || closed_; };
  if (!changed_.wait_for(lock, limits::time_to_start, is_over) && entry.started) {
    changed_.wait_for(lock, limits::time_to_finish, is_over);
  }
  changed_.wait(lock, [&] { return !entry.running; });
  std::erase(entries_, &entry);
  count_ = entries_.size();
  if (!entry.answer) {
    throw Refusal(
        503, closed_ ? "the server is closing"
             : entry.started
                 ? "the request took more than a minute; pause the program, or raise its budget"
                 : "the program is busy, or does not call poll()");
  }
  lock.unlock();
  return entry.answer();
}

void JobQueue::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

void JobQueue::give_turns(bool live, Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  for (std::size_t turns = entries_.size(); turns > 0; --turns) {
    const auto next = std::ranges::find(entries_, live, &Entry::live);
    if (next == entries_.end()) {
      return;
    }
    Entry& entry = **next;
    entries_.erase(next);
    entry.started = entry.running = true;
    lock.unlock();
    Answer answer;
    try {
      answer = take_turn(entry.job, deadline);
    } catch (const std::bad_alloc&) {
      answer = [] { return Reply{.status = 500}; };
    }
    lock.lock();
    entry.running = false;
    entry.answer = std::move(answer);
    entry.answer ? void() : entries_.push_back(&entry);
    count_ = entries_.size();
    changed_.notify_all();
    if (Clock::now() >= deadline) {
      return;
    }
  }
}

// A live turn is as long as the share of one frame, and is followed by as long a rest as makes up
// for it. So the cost is spread over the frames, and a step that overruns is paid for too.
void JobQueue::work(bool rationed) {
  const Clock::time_point start = Clock::now();
  const Clock::time_point deadline = start + budget_;
  give_turns(false, deadline);
  if (const Clock::time_point now = Clock::now(); now < deadline && !rationed) {
    give_turns(true, deadline);
  } else if (now < deadline && now >= live_from_) {
    const Clock::duration frame =
        worked_until_ != Clock::time_point() ? start - worked_until_ : Clock::duration();
    const Clock::duration turn = std::max<Clock::duration>(scaled(frame, share_), shortest_turn);
    give_turns(true, std::min(deadline, now + turn));
    live_from_ = now + scaled(Clock::now() - now, 1 / share_);
  }
  worked_until_ = has_jobs() ? Clock::now() : Clock::time_point();
}

} // namespace muster::detail::web
