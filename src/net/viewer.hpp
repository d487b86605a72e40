#pragma once

#include "net/events.hpp"
#include "net/interest_grid.hpp"
#include "net/record_sender.hpp"

namespace muster::detail::netcode {

/// A server's state for one client: what it may see, and what goes to it and comes from it.
class Viewer {
public:
  struct Shared {
    Host& host;
    const TypeTable& types;
    const WorldRecords& records;
    const InterestGrid& grid;
  };
  /// An event, with the entities that it mentions.
  struct Letter {
    OutgoingEvent event;
    std::vector<Entity> mentions;
  };

  Viewer(const Shared& shared, net::ClientId id, std::uint64_t key, std::size_t first_budget);

  void set_rule(net::Server::Rule rule);
  void set_priority(net::Server::Priority priority) { priority_ = std::move(priority); }
  /// Has the next update look at every entity.
  void review_all() noexcept { reviews_all_ = true; }
  [[nodiscard]] bool sees(Entity entity) const noexcept;

  /// What the rule or the priority throws goes to `error`. Such an entity is hidden, or has 1.
  void update(std::span<const WorldRecords::Change> changes, std::uint64_t tick, FirstError& error);
  void send(const std::shared_ptr<const Letter>& letter);
  /// Errors: bad_data, forbidden, limit, type_conflict.
  void receive(ByteSpan packet);
  void close(const Error& reason);

  [[nodiscard]] net::Packets packets() const noexcept { return channel_.packets(); }
  [[nodiscard]] net::Connection describe() const;

  std::optional<Ball> view;
  std::size_t budget;

private:
  void review(Slot slot, bool has_new_record, FirstError& error);
  void review_view(std::span<const WorldRecords::Change> changes, FirstError& error);
  void release_letters();
  void put_manifest();
  [[nodiscard]] IncomingEvent decode(ByteSpan message) const;
  void emit(IncomingEvent& event);

  Shared shared_;
  net::ClientId id_;
  Channel channel_;
  std::optional<RecordSender> records_; ///< Until the connection is closed.
  net::Server::Rule rule_;
  net::Server::Priority priority_;
  std::optional<Ball> reviewed_view_;
  bool reviews_all_ = true;
  std::vector<Slot> crossings_;

  bool has_answered_ = false;
  bool was_told_ready_ = false;
  std::size_t next_in_manifest_ = 0;
  std::deque<std::shared_ptr<const Letter>> letters_; ///< Reliable, and not yet in the stream.
  std::size_t letter_bytes_ = 0;
  std::uint64_t predictions_ = 0;
  std::size_t received_bytes_ = 0; ///< Since the last update.
};

} // namespace muster::detail::netcode
