#include "shard/team.hpp"

namespace muster::detail {

namespace {

constexpr std::array collective_names{"Domain",   "exchange",  "rebalance", "reduce",
                                      "checksum", "save_file", "load_file", "~Domain"};

/// The least of these numbers says who has failed, and which calls were made by whom.
struct Ballot {
  Ballot(std::size_t rank, Collective call, bool has_failed) noexcept {
    const auto own = static_cast<std::int64_t>(rank);
    const std::int64_t code = static_cast<std::int64_t>(call);
    const std::int64_t last = static_cast<std::int64_t>(Collective::end);
    numbers = {has_failed ? own : INT64_MAX, (code << 32) + own, ((last - code) << 32) + own};
  }
  [[nodiscard]] std::size_t lowest_call() const noexcept {
    return static_cast<std::size_t>(numbers[1] >> 32);
  }
  [[nodiscard]] std::size_t highest_call() const noexcept {
    return collective_names.size() - 1 - static_cast<std::size_t>(numbers[2] >> 32);
  }
  [[nodiscard]] std::string caller(std::size_t at) const {
    return "rank " + std::to_string(numbers[at] & UINT32_MAX);
  }

  std::array<std::int64_t, 3> numbers;
};

} // namespace

Team::~Team() {
  if (Ballot ballot(rank, Collective::end, false); abandoned_.empty()) {
    // This rank may be throwing or returning an error, while the others wait for it in a call of
    // the program's own. If they are only slow, its vote still counts when they come.
    FirstError().attempt([&] { ranks_->take_least(ballot.numbers, patience_after_failure); });
  }
}

const char* Team::call_name() const noexcept {
  return collective_names[static_cast<std::size_t>(call_)];
}

void Team::together(Collective call, const std::function<void()>& work) {
  if (!abandoned_.empty()) {
    throw Abandoned(Errc::disposed, abandoned_);
  }
  call_ = call;
  busy += call != Collective::start ? ranks_->now() - left_at_ : std::chrono::nanoseconds();
  const OnExit restart_clock([&] { left_at_ = ranks_->now(); });
  if (count == 1) {
    work();
    return;
  }
  std::optional<Error> failure;
  try {
    work();
  } catch (const SharedError&) {
    throw;
  } catch (const Error& error) {
    failure.emplace(error);
  } catch (const std::bad_alloc&) {
    failure.emplace(Errc::limit, std::string(call_name()) + "(): there is not enough memory");
  } catch (const std::exception& error) {
    failure.emplace(Errc::bad_argument, std::string(call_name()) + "(): " + error.what());
  } catch (...) {
    failure.emplace(Errc::bad_argument,
                    std::string(call_name()) +
                        "(): an exception that is no std::exception was thrown");
  }
  vote(failure ? &*failure : nullptr);
}

void Team::agree() { count > 1 ? vote(nullptr) : void(); }

void Team::vote(const Error* failure) {
  Ballot ballot(rank, call_, failure != nullptr);
  bytes_sent += sizeof(ballot);
  if (!ranks_->take_least(ballot.numbers, {})) {
    abandoned_ = "muster: MPI has ended before the Domain";
    throw SharedError(Errc::disposed, abandoned_);
  }
  // A vote that passes takes no memory, as the other ranks would not hear of a failure now.
  const auto first = [&] {
    return ballot.caller(1) + " called " + collective_names[ballot.lowest_call()];
  };
  if (ballot.highest_call() == static_cast<std::size_t>(Collective::end)) {
    abandoned_ = "muster: " + first() + ", but " + ballot.caller(2) + " has ended its Domain";
    throw Abandoned(Errc::disposed, abandoned_);
  }
  if (ballot.numbers[0] != INT64_MAX) {
    share_error(static_cast<std::size_t>(ballot.numbers[0]), failure);
  }
  if (ballot.lowest_call() != ballot.highest_call()) {
    throw SharedError(Errc::bad_argument, "muster: " + first() + " while " + ballot.caller(2) +
                                              " called " + collective_names[ballot.highest_call()] +
                                              "; all ranks must make the same calls");
  }
}

// The other ranks add zeros.
void Team::share_error(std::size_t failed, const Error* failure) {
  std::array<std::uint64_t, 256> words{};
  char* const text = reinterpret_cast<char*>(&words[1]);
  if (failure != nullptr && rank == failed) {
    std::string_view message = failure->what();
    message.remove_prefix(message.starts_with("muster: ") ? 8 : 0);
    words[0] = static_cast<std::uint64_t>(failure->code());
    std::ranges::copy(message.substr(0, (words.size() - 2) * sizeof(words[0])), text);
  }
  ranks_->add_up(words);
  throw SharedError(static_cast<Errc>(words[0]),
                    "muster: rank " + std::to_string(failed) + ": " + text);
}

void Team::add_up(std::span<std::uint64_t> numbers) {
  agree();
  bytes_sent += count > 1 ? numbers.size_bytes() : 0;
  ranks_->add_up(numbers);
}

void Team::take_least(std::span<std::int64_t> numbers) {
  agree();
  bytes_sent += count > 1 ? numbers.size_bytes() : 0;
  ranks_->take_least(numbers, {});
}

bool Team::any(bool own) {
  std::uint64_t all = own ? 1 : 0;
  add_up({&all, 1});
  return all != 0;
}

std::vector<Bytes> Team::swap(std::vector<Bytes> out) {
  std::vector<std::uint64_t> sizes_out(count);
  std::vector<std::uint64_t> sizes_in(count);
  std::vector<Bytes> in(count);
  in[rank] = std::exchange(out[rank], {});
  std::ranges::transform(out, sizes_out.begin(), [](const Bytes& one) { return one.size(); });
  agree();
  ranks_->swap_numbers(sizes_out, sizes_in);
  for (std::size_t other = 0; other < count; ++other) {
    if (other != rank) {
      in[other].resize(static_cast<std::size_t>(sizes_in[other]));
      bytes_sent += sizeof(std::uint64_t) + sizes_out[other];
    }
  }
  agree();
  ranks_->swap_messages(out, in);
  return in;
}

void Team::require_alike(std::vector<Fingerprint> own, Errc code, std::string_view advice) {
  std::ranges::sort(own);
  Bytes list;
  for (const auto& [subject, hash] : own) {
    append_bytes(list, hash);
    append_bytes(list, std::uint64_t{subject.size()});
    std::ranges::copy(std::as_bytes(std::span(subject)), std::back_inserter(list));
  }
  const auto whole = static_cast<std::int64_t>(hash_bytes(list));
  std::array ends{whole, ~whole};
  take_least(ends);
  if (ends[0] == ~ends[1]) {
    return;
  }
  list = swap(std::vector<Bytes>(count, rank == 0 ? list : Bytes()))[0];
  std::vector<Fingerprint> first;
  for (std::span<const std::byte> rest = list; !rest.empty();) {
    const auto [hash, length] = read_bytes<std::array<std::uint64_t, 2>>(rest.data());
    rest = rest.subspan(2 * sizeof(std::uint64_t));
    first.push_back({std::string(as_text(rest.first(static_cast<std::size_t>(length)))), hash});
    rest = rest.subspan(first.back().subject.size());
  }
  std::vector<Fingerprint> differing;
  std::ranges::set_symmetric_difference(own, first, std::back_inserter(differing));
  if (!differing.empty()) {
    fail(code, {call_name()},
         differing.front().subject + " is not the same as on rank 0; " + std::string(advice));
  }
  agree();
}

} // namespace muster::detail
