#pragma once

#include <muster/base/hide_macros.hpp>

// One simulation on the ranks of an MPI program, with the same result on any number of them. Link
// muster::shard.

#include <muster/agents.hpp>
#include <muster/snapshot.hpp>

#include <mpi.h>

#include <functional>
#include <memory>

namespace muster {

namespace detail {
class DomainState;
struct DomainAccess;
} // namespace detail

namespace shard {

/// Starts MPI, calls `program`, and ends MPI. Return its result from main. If `program` throws on
/// any rank, one message is printed, and all ranks end with the status 1.
int run(const std::function<int()>& program);

/// What one rank holds, and has done since its Domain was made.
struct Usage {
  std::size_t copies = 0;  ///< Of other ranks' entities.
  std::uint64_t moved = 0; ///< The entities that have left for other ranks.
  std::uint64_t bytes_sent = 0;
  std::uint64_t rebalances = 0;
};

/// Makes a world one part of a larger one. Every rank makes the same calls of its Domain in the
/// same order, between ticks, and only `rank`, `ranks`, `usage` and `deliver` do not wait for the
/// others. If a call fails on one rank, it throws the same error on all. It follows its world
/// through moves.
class Domain {
public:
  /// With MPI_COMM_NULL this process is the only rank, and MPI need not have started.
  /// Error: bad_argument.
  Domain(World& world, MPI_Comm communicator, const DomainOptions& options);
  Domain(Domain&& other) noexcept;
  Domain& operator=(Domain&& other) noexcept;
  /// A rank that is still at work then gets a `disposed` error from its next call.
  ~Domain();

  [[nodiscard]] int rank() const;
  [[nodiscard]] int ranks() const;
  [[nodiscard]] Usage usage() const;

  /// From now on, each exchange takes every Letter<E> to the Inbox<E> of its entity.
  /// Error: bad_argument, if E holds a handle or an Interned.
  template <detail::Storable E> void deliver() {
    add_letters(RuntimeType::of<Inbox<E>>(), detail::event_type<Letter<E>>);
  }

  /// Delivers the letters, moves each entity to the rank that has its place, and renews the copies.
  /// Errors, which change nothing: type_conflict, if the ranks differ in their types or options;
  /// forbidden, if a copy was changed or an entity could not move whole. If it fails half-way,
  /// only load_file or a rollback lets the Domain go on.
  void exchange();
  /// The same with new borders, and without the letters. Call it after a rollback.
  void rebalance();

  /// The Total of the values that all ranks have added to theirs.
  [[nodiscard]] Total reduce(const Total& own);
  /// The same for the number that `f`, a callback of `each`, returns for each match.
  template <detail::Term... Terms, detail::Callable F>
  [[nodiscard]] Total reduce(const Query<Terms...>& query, const F& f) {
    const auto add_matches = [&]<class... Ds>(Total& own, detail::TypeList<Ds...> /*terms*/) {
      query.each([&](Entity entity, detail::Argument<Ds>... values) {
        if constexpr (std::is_invocable_v<const F&, Entity, detail::Argument<Ds>...>) {
          own.add(static_cast<double>(f(entity, values...)));
        } else {
          own.add(static_cast<double>(f(values...)));
        }
      });
    };
    return reduce_with([&](Total& own) { add_matches(own, detail::DataTerms<Terms...>{}); });
  }

  /// Of all that a save holds, apart from the pipelines. Error: forbidden, as for exchange, and if
  /// a resource differs between the ranks or two entities have one Id.
  [[nodiscard]] std::uint64_t checksum();
  /// Into a folder that all ranks can reach. The save in it is replaced at once or not at all.
  Result<void> save_file(const std::filesystem::path& folder, const SaveOptions& options = {});
  /// Replaces the entities that have an Id, with their trees, and overwrites the saved resources.
  /// If the save cannot be read, the world is as it was.
  Result<void> load_file(const std::filesystem::path& folder, const LoadOptions& options = {});

private:
  friend struct detail::DomainAccess;
  explicit Domain(std::unique_ptr<detail::DomainState> state) noexcept;
  void add_letters(const RuntimeType& inbox, const detail::EventType& letter);
  [[nodiscard]] Total reduce_with(const std::function<void(Total&)>& add_own);
  [[nodiscard]] detail::DomainState& state(const char* call) const;

  std::unique_ptr<detail::DomainState> state_;
};

} // namespace shard
} // namespace muster

#include <muster/base/restore_macros.hpp>
