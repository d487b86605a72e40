#include "shard/post.hpp"

#include "events/event_store.hpp"
#include "schema/handle_fields.hpp"
#include "shard/digest.hpp"
#include "snapshot/shape.hpp"

namespace muster::detail {

namespace {

/// A value for each entity that some letters are addressed to.
template <class T> class Addressees {
public:
  Addressees(const Bytes& letters, std::size_t stride)
      : entries_(2 * std::bit_ceil((letters.size() / stride) + 1)) {
    for (std::size_t at = 0; at < letters.size(); at += stride) {
      const auto to = read_bytes<shard::Id>(&letters[at]);
      entry_of(to) = {to, true};
    }
  }

  /// No effect unless a letter is for that entity.
  void offer(const shard::Id& id, T value) noexcept {
    Entry& entry = entry_of(id);
    entry.value = entry.is_used ? std::optional(value) : std::nullopt;
  }
  [[nodiscard]] std::optional<T> find(const std::byte* letter) noexcept {
    return entry_of(read_bytes<shard::Id>(letter)).value;
  }

private:
  struct Entry {
    shard::Id id;
    bool is_used = false;
    std::optional<T> value{};
  };

  Entry& entry_of(const shard::Id& id) noexcept {
    auto at = static_cast<std::size_t>(mix_hash(id.high, id.low) >> 16) & (entries_.size() - 1);
    while (entries_[at].is_used && entries_[at].id != id) {
      at = (at + 1) & (entries_.size() - 1);
    }
    return entries_[at];
  }

  std::vector<Entry> entries_;
};

Bytes joined(const std::vector<Bytes>& messages) {
  Bytes all;
  for (const Bytes& message : messages) {
    all.insert(all.end(), message.begin(), message.end());
  }
  return all;
}

const shard::Id& as_id(const void* value) noexcept { return *static_cast<const shard::Id*>(value); }

} // namespace

Post::Post(const Site& site, const RuntimeType& inbox, const EventType& letter)
    : site_(&site), inbox_(nullptr), letter_(inbox.schema().fields[0].schema->element) {
  if (has_fact(*letter_, holds_entity | holds_ref | holds_interned)) {
    fail(Errc::bad_argument, {"deliver", letter_->name},
         "a handle or an Interned means nothing on another rank; use a shard::Id or a "
         "BoundedString");
  }
  static_cast<void>(shape_of(*letter_)); // It refuses what could not be put in order.
  site.host.declare(inbox, false);
  inbox_ = &site.host.store.component(*TypeAccess::info(inbox).component);
  sent_ = {WorldRef(site.host.core), open_cursor(site.host, letter)};
}

bool Post::has_letters() const { return sent_.get()->log.count_unread(*sent_.get()) != 0; }

void Post::require_none_lost() const {
  if (count_dropped(sent_.get()) != dropped_before_) {
    fail(Errc::limit, {site_->team.call_name(), letter_->name},
         "more letters were sent between two exchanges than WorldOptions::backlog");
  }
}

void Post::discard() {
  read_events(sent_.get());
  dropped_before_ = count_dropped(sent_.get());
}

std::vector<Bytes> Post::route(const Bytes& letters) const {
  const std::size_t stride = letter_->size;
  Team& team = site_->team;
  Addressees<std::size_t> owners(letters, stride);
  if (!letters.empty()) {
    site_->for_each_value_of(site_->ids, &Site::is_own, [&](Entity /*entity*/, const void* id) {
      owners.offer(as_id(id), team.rank);
    });
    site_->for_each_value_of(site_->ids, &Site::has_copies, [&](Entity copy, const void* id) {
      const Row row = site_->host.store.row_of(copy);
      const Column& marks =
          *site_->host.directory.known(component_info<RemoteCopy>)->columns.find(row.chunk->id);
      owners.offer(as_id(id),
                   static_cast<std::size_t>(read_bytes<RemoteCopy>(marks.cell(row.index)).owner));
    });
  }
  std::vector<Bytes> out(team.count);
  std::vector<Bytes> strays(team.count);
  bool has_strays = false;
  for (std::size_t at = 0; at < letters.size(); at += stride) {
    const std::byte* letter = &letters[at];
    const std::optional<std::size_t> owner = owners.find(letter);
    Bytes& message =
        owner ? out[*owner] : strays[hash_id(read_bytes<shard::Id>(letter)) % team.count];
    message.insert(message.end(), letter, letter + stride);
    has_strays = has_strays || !owner;
  }
  team.any(has_strays) ? route_by_meeting(std::move(strays), out) : void();
  return out;
}

// No rank keeps a list of who is where. A letter whose entity is out of sight goes to the rank that
// the Id hashes to, and each rank tells that one which of its Ids it has.
void Post::route_by_meeting(std::vector<Bytes> strays, std::vector<Bytes>& out) const {
  const std::size_t stride = letter_->size;
  Team& team = site_->team;
  const Bytes letters = joined(team.swap(std::move(strays)));
  std::vector<Bytes> own(team.count);
  site_->for_each_value_of(site_->ids, &Site::is_own, [&](Entity /*entity*/, const void* id) {
    append_bytes(own[hash_id(as_id(id)) % team.count], as_id(id));
  });
  const std::vector<Bytes> present = team.swap(std::move(own));
  Addressees<std::size_t> owners(letters, stride);
  for (std::size_t rank = 0; rank < team.count; ++rank) {
    for (std::size_t at = 0; at < present[rank].size(); at += sizeof(shard::Id)) {
      owners.offer(read_bytes<shard::Id>(&present[rank][at]), rank);
    }
  }
  for (std::size_t at = 0; at < letters.size(); at += stride) {
    if (const std::optional<std::size_t> owner = owners.find(&letters[at])) {
      out[*owner].insert(out[*owner].end(), &letters[at], &letters[at] + stride);
    }
  }
}

void Post::fill_inboxes(const Bytes& letters) const {
  const std::size_t stride = letter_->size;
  Addressees<Entity> entities(letters, stride);
  site_->for_each_value_of(site_->ids, &Site::is_own, [&](Entity entity, const void* id) {
    entities.offer(as_id(id), entity);
  });
  // The letters may need more alignment than the message has.
  const Schema& list = *inbox_->schema->fields[0].schema;
  const auto make_list = [&](std::size_t count) {
    HeldValue inbox(*inbox_->schema, nullptr);
    list.internal.sequence->resize(inbox.get(), count);
    return inbox;
  };
  const HeldValue all = make_list(letters.size() / stride);
  const Elements aligned = elements_as_stored(list, all.get());
  std::ranges::copy(letters, aligned.first);
  struct Addressed {
    Entity to;
    shard::Id from;
    const std::byte* letter;
  };
  std::vector<Addressed> order;
  for (std::size_t at = 0; at < aligned.count; ++at) {
    if (const std::optional<Entity> to = entities.find(aligned[at])) {
      order.push_back({*to, read_bytes<shard::Id>(aligned[at] + sizeof(shard::Id)), aligned[at]});
    }
  }
  std::ranges::sort(order, [&](const Addressed& one, const Addressed& other) {
    const auto by_address = std::tie(one.to, one.from) <=> std::tie(other.to, other.from);
    return by_address != 0 ? by_address < 0 : order_values(*letter_, one.letter, other.letter) < 0;
  });
  for (auto first = order.begin(); first != order.end();) {
    const Entity to = first->to;
    const auto end =
        std::find_if(first, order.end(), [&](const Addressed& one) { return one.to != to; });
    const HeldValue inbox = make_list(static_cast<std::size_t>(end - first));
    for (std::byte* next = elements_as_stored(list, inbox.get()).first; first != end; ++first) {
      next = std::copy_n(first->letter, stride, next);
    }
    site_->host.engine.put(to, *inbox_, {inbox_->info.move, inbox.get()}, true);
    site_->host.feed.end_call();
  }
}

void Post::deliver() {
  const EventSlots sent = read_events(sent_.get());
  const auto* const first = static_cast<const std::byte*>(sent.first);
  Bytes letters(first, first + (sent.count * letter_->size));
  if (site_->team.count > 1) {
    letters = joined(site_->team.swap(route(letters)));
  }
  const Feed::Travel travel(site_->host.feed);
  std::vector<Entity> holders;
  site_->for_each_value_of(*inbox_, &Site::is_own, [&](Entity entity, const void* /*inbox*/) {
    holders.push_back(entity);
  });
  for (const Entity entity : holders) {
    site_->host.engine.remove(entity, *inbox_);
    site_->host.feed.end_call();
  }
  letters.empty() ? void() : fill_inboxes(letters);
}

} // namespace muster::detail
