// Ranks on MPI. The sections that the comments name are those of MPI 3.1.

#include "shard/ranks.hpp"

#include <thread>

namespace muster::detail {

namespace {

class OnlyRank final : public Ranks {
public:
  OnlyRank() noexcept : Ranks(0, 1) {}
  void add_up(std::span<std::uint64_t> /*numbers*/) override {}
  bool take_least(std::span<std::int64_t> /*numbers*/, Patience /*patience*/) override {
    return true;
  }
  void swap_numbers(std::span<const std::uint64_t> out, std::span<std::uint64_t> in) override {
    in[0] = out[0];
  }
  void swap_messages(std::span<const Bytes> /*out*/, std::span<Bytes> /*in*/) override {}
};

bool is_mpi_running() noexcept {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

std::size_t ask_number(int (*question)(MPI_Comm, int*), MPI_Comm communicator) noexcept {
  int answer = 0;
  question(communicator, &answer);
  return static_cast<std::size_t>(answer);
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): `wait` ends the requests.

/// An operation that a rank has stopped waiting for. A collective cannot be cancelled (5.12), and
/// must be complete when MPI ends (8.7). So it becomes an attribute of MPI_COMM_SELF, which
/// MPI_Finalize deletes before it does anything else (8.7.1).
struct Unfinished {
  static void leave_to_finalize(std::unique_ptr<Unfinished> operation) noexcept {
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, &finish, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, operation.release());
    MPI_Comm_free_keyval(&key);
  }
  static int finish(MPI_Comm /*self*/, int /*key*/, void* attribute, void* /*extra*/) {
    const std::unique_ptr<Unfinished> operation(static_cast<Unfinished*>(attribute));
    MPI_Wait(&operation->request, MPI_STATUS_IGNORE);
    return MPI_Comm_free(&operation->communicator);
  }

  std::vector<std::int64_t> numbers;
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
};

// Each operation is a nonblocking one, as those do not match the blocking kind (5.12), and one of
// them must be able to give up.
class MpiRanks final : public Ranks {
public:
  MpiRanks(MPI_Comm given, std::size_t piece)
      : Ranks(ask_number(&MPI_Comm_rank, given), ask_number(&MPI_Comm_size, given)), piece_(piece) {
    requests_.reserve(2 * count);
    // A communicator of its own keeps these messages apart from the program's (6.1.2).
    MPI_Comm_dup(given, &communicator_);
    // After an error the state of MPI is undefined (8.3), so ending the job is all that is safe.
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
  }
  ~MpiRanks() override {
    if (!has_given_up_ && is_mpi_running()) {
      MPI_Comm_free(&communicator_);
    }
  }

  void add_up(std::span<std::uint64_t> numbers) override {
    combine(numbers, MPI_UINT64_T, MPI_SUM);
  }

  bool take_least(std::span<std::int64_t> numbers, Patience patience) override {
    if (!is_mpi_running()) {
      return false;
    }
    if (!patience) {
      combine(numbers, MPI_INT64_T, MPI_MIN);
      return true;
    }
    auto operation = std::make_unique<Unfinished>();
    operation->numbers.assign(numbers.begin(), numbers.end());
    operation->communicator = communicator_;
    MPI_Iallreduce(MPI_IN_PLACE, operation->numbers.data(), static_cast<int>(numbers.size()),
                   MPI_INT64_T, MPI_MIN, communicator_, &operation->request);
    has_given_up_ = !wait({&operation->request, 1}, patience);
    if (has_given_up_) {
      Unfinished::leave_to_finalize(std::move(operation));
      return false;
    }
    std::ranges::copy(operation->numbers, numbers.begin());
    return true;
  }

  void swap_numbers(std::span<const std::uint64_t> out, std::span<std::uint64_t> in) override {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ialltoall(out.data(), 1, MPI_UINT64_T, in.data(), 1, MPI_UINT64_T, communicator_, &request);
    wait({&request, 1}, {});
  }

  // Each round moves one piece of every message. Messages with one sender and tag do not overtake
  // each other (3.5, 3.7.4), so the pieces need no numbers. No send waits before the receives of
  // its round are posted, so nothing relies on MPI's buffers.
  void swap_messages(std::span<const Bytes> out, std::span<Bytes> in) override {
    for (std::size_t at = 0; at == 0 || !requests_.empty(); at += piece_) {
      requests_.clear();
      const auto start = [&](auto messages, auto call) {
        for (std::size_t other = 0; other < count; ++other) {
          if (auto& message = messages[other]; other != rank && at < message.size()) {
            call(&message[at], static_cast<int>(std::min(piece_, message.size() - at)), MPI_BYTE,
                 static_cast<int>(other), 0, communicator_, &requests_.emplace_back());
          }
        }
      };
      start(in, &MPI_Irecv);
      start(out, &MPI_Isend);
      wait(requests_, {});
    }
  }

private:
  template <class Number> void combine(std::span<Number> numbers, MPI_Datatype type, MPI_Op how) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), type, how,
                   communicator_, &request);
    wait({&request, 1}, {});
  }

  /// Testing again and again makes progress (3.7.4). MPI's own wait may spin, which is very slow
  /// where ranks share a core.
  bool wait(std::span<MPI_Request> requests, Patience patience) const {
    for (const std::chrono::nanoseconds start = now(); !patience || now() - start < *patience;
         std::this_thread::yield()) {
      int are_done = 0;
      MPI_Testall(static_cast<int>(requests.size()), requests.data(), &are_done,
                  MPI_STATUSES_IGNORE);
      if (are_done != 0) {
        return true;
      }
    }
    return false;
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  std::size_t piece_;
  std::vector<MPI_Request> requests_;
  bool has_given_up_ = false;
};
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

} // namespace

std::unique_ptr<Ranks> ranks_of(MPI_Comm communicator, std::size_t piece) {
  if (communicator == MPI_COMM_NULL) {
    return std::make_unique<OnlyRank>();
  }
  if (!is_mpi_running()) {
    fail(Errc::bad_argument, {"Domain"}, "MPI is not running; make the Domain inside shard::run");
  }
  if (ask_number(&MPI_Comm_test_inter, communicator) != 0) {
    fail(Errc::bad_argument, {"Domain"}, "the communicator must be of one group");
  }
  return std::make_unique<MpiRanks>(communicator, piece);
}

} // namespace muster::detail
