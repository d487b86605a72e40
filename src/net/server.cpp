#include <muster/net/server.hpp>

#include "net/shortage.hpp"
#include "net/viewer.hpp"
#include "storage/cells.hpp"

#include <random>

namespace muster {
namespace detail::netcode {

namespace {

std::size_t checked_budget(std::size_t bytes, const char* call) {
  if (bytes < 256 || bytes > 65'536) {
    fail(Errc::bad_argument, {call}, "the budget must be from 256 to 65,536 bytes");
  }
  return bytes;
}

class ServerState final : public Attachment {
public:
  ServerState(Host& world, const net::Protocol& protocol, const net::ServerOptions& options)
      : host(world), types(world, protocol), records(world, types),
        budget_(checked_budget(options.budget, "Server")),
        instance_(options.instance != 0 ? options.instance : std::random_device()()) {}

  net::ClientId connect() {
    if (connections_ == UINT32_MAX) {
      fail_limit({"connect"}, UINT32_MAX, "connections");
    }
    const net::ClientId id{++connections_};
    viewers.try_emplace(id, Viewer::Shared{host, types, records, grid_}, id,
                        (std::uint64_t{instance_} << 32) | id.number, budget_);
    return id;
  }

  Viewer& viewer(net::ClientId id, const char* call) {
    const auto found = viewers.find(id);
    if (found == viewers.end()) {
      fail(Errc::bad_argument, {call}, "there is no client " + std::to_string(id.number));
    }
    return found->second;
  }

  Ball ball_around(const EventView& centre, double radius) {
    const ComponentInfo& info = *TypeAccess::info(centre.type).component;
    const Call call{"set_view", info.name};
    const Point point = point_of(shape_of_space(host, info, centre.type.schema()), centre.value);
    if (!(radius >= 0) || !std::isfinite(point[0] + point[1] + point[2])) {
      fail(Errc::bad_argument, call, "the centre must be finite, and the radius not negative");
    }
    if (position_ == nullptr) {
      position_ = &follow(centre.type);
    } else if (position_->info.name != info.name) {
      fail(Errc::bad_argument, call,
           "earlier views were of a " + std::string(position_->info.name));
    }
    return {point, radius};
  }

  // The subscription waits for the update, as this call may come from a loop.
  Component& follow(const RuntimeType& type) {
    host.declare(type, false);
    return *to_follow_.emplace_back(
        &host.store.component(*TypeAccess::info(declared_type(host, type, "declare")).component));
  }

  void update() {
    host.require_readable("update");
    for (; !to_follow_.empty(); to_follow_.pop_back()) {
      records.follow(*to_follow_.back());
    }
    Scope scope(host.core);
    FirstError error;
    {
      const RaisedFlag busy(is_updating);
      const std::span<const WorldRecords::Change> changes = records.update(error);
      update_grid(changes);
      ++tick_;
      for (auto& [id, one] : viewers) {
        one.update(changes, tick_, error);
      }
    }
    scope.close();
    error.rethrow();
  }

  template <class Work> auto guarded(const Work& work) {
    const auto close_all = [&](const Error& reason) {
      has_grid_ = false;
      for (auto& [id, one] : viewers) {
        one.close(reason);
      }
    };
    return shortage_.guard(close_all, work);
  }

  void finalize(FirstError& /*error*/) noexcept override { viewers.clear(); }
  void trim() noexcept override {}
  void require_independent(const ModuleUnload& unloading, const char* call,
                           std::string_view /*advice*/) const override {
    types.require_independent(unloading, call, "net::Server");
    records.require_independent(unloading, call, to_follow_);
  }

  Host& host;
  TypeTable types;
  WorldRecords records;
  std::map<net::ClientId, Viewer> viewers;
  bool is_updating = false;

private:
  void locate(Slot slot) {
    const Entity entity = records.entity_at(slot);
    const bool has_position = entity && host.directory.find(*position_, entity) != nullptr;
    grid_.move(slot, has_position
                         ? std::optional(point_of(
                               grid_.shape(),
                               whole_value(host.directory.entities, *position_, entity).get()))
                         : std::nullopt);
  }

  // The cells are about half as wide as the widest view reaches.
  void update_grid(std::span<const WorldRecords::Change> changes) {
    if (position_ == nullptr) {
      return;
    }
    double widest = 0;
    for (const auto& [id, one] : viewers) {
      widest = one.view && one.view->radius < 1e30 ? std::max(widest, one.view->radius) : widest;
    }
    SpaceShape shape = shape_of_space(host, *position_->key, *position_->schema);
    shape.cell = grid_.shape().cell;
    const bool is_other_space = !has_grid_ || shape != grid_.shape();
    if (!is_other_space &&
        (widest < 1e-30 || (widest >= shape.cell / 2 && widest <= 8 * shape.cell))) {
      std::ranges::for_each(changes, [&](const auto& change) { locate(change.slot); });
      return;
    }
    shape.cell = widest >= 1e-30 ? widest / 2 : 1;
    grid_.reset(shape);
    for (Slot slot = 0; slot < records.slot_count(); ++slot) {
      locate(slot);
    }
    has_grid_ = true;
    for (auto& [id, one] : viewers) {
      is_other_space ? one.review_all() : void();
    }
  }

  std::size_t budget_;
  std::uint32_t instance_;
  std::uint32_t connections_ = 0;
  std::uint64_t tick_ = 0;
  std::vector<Component*> to_follow_;
  Component* position_ = nullptr;
  InterestGrid grid_;
  bool has_grid_ = false;
  Shortage shortage_;
};

ServerState& server_of(const Attached& attached, const char* call) {
  return static_cast<ServerState&>(attached.get(call));
}

/// For a call that changes it.
ServerState& server_at_rest(const Attached& attached, const char* call) {
  ServerState& state = server_of(attached, call);
  if (state.is_updating || state.host.core.shared) {
    fail(Errc::during_iteration, {call},
         "it cannot run in a rule, a priority, a parallel loop or a system that overlaps others");
  }
  return state;
}

Attached attach_server(World& world, const net::Protocol& protocol,
                       const net::ServerOptions& options) {
  Host& host = host_of(Handles::core(world), "Server");
  host.require_readable("Server");
  return {host, host.attachments.add<ServerState>(host, protocol, options)};
}

} // namespace
} // namespace detail::netcode

namespace net {

using namespace detail::netcode;

Server::Server(World& world, const Protocol& protocol, const ServerOptions& options)
    : state_(attach_server(world, protocol, options)) {}

ClientId Server::connect() {
  ServerState& state = server_at_rest(state_, "connect");
  const ClientId id = state.connect();
  detail::OnExit undo([&] { state.viewers.erase(id); });
  detail::emit(state.host.core, Connected{id});
  undo.dismiss();
  return id;
}

void Server::disconnect(ClientId client) {
  ServerState& state = server_at_rest(state_, "disconnect");
  state.viewers.erase(client) != 0 ? detail::emit(state.host.core, Disconnected{client}) : void();
}

std::vector<ClientId> Server::clients() const {
  const auto& viewers = server_of(state_, "clients").viewers;
  std::vector<ClientId> ids(viewers.size());
  std::ranges::transform(viewers, ids.begin(), [](const auto& entry) { return entry.first; });
  return ids;
}

Connection Server::connection(ClientId client) const {
  return server_of(state_, "connection").viewer(client, "connection").describe();
}

void Server::update() {
  ServerState& state = server_at_rest(state_, "update");
  state.guarded([&] { state.update(); });
}

Packets Server::packets(ClientId client) const {
  return server_of(state_, "packets").viewer(client, "packets").packets();
}

Result<void> Server::receive(ClientId client, std::span<const std::byte> packet) {
  ServerState& state = server_at_rest(state_, "receive");
  return checked("receive", [&] {
    // A packet may well come after its client has gone, so that is no misuse.
    state.viewers.contains(client)
        ? state.guarded([&] { state.viewer(client, "receive").receive(packet); })
        : detail::reject("there is no client " + std::to_string(client.number), Errc::bad_argument);
  });
}

void Server::set_view_of(ClientId client, const EventView& centre, double radius) {
  ServerState& state = server_at_rest(state_, "set_view");
  Viewer& viewer = state.viewer(client, "set_view");
  viewer.view = state.ball_around(centre, radius);
}

void Server::set_rule(ClientId client, Rule rule) {
  server_at_rest(state_, "set_rule").viewer(client, "set_rule").set_rule(std::move(rule));
}

void Server::review_on(const RuntimeType& type) {
  server_at_rest(state_, "review_on").follow(type);
}

void Server::review(Entity entity) {
  ServerState& state = server_at_rest(state_, "review");
  state.host.directory.entities.locate(entity).alive() ? state.records.note(entity) : void();
}

bool Server::sees(ClientId client, Entity entity) const {
  return server_of(state_, "sees").viewer(client, "sees").sees(entity);
}

void Server::set_budget(ClientId client, std::size_t bytes) {
  server_at_rest(state_, "set_budget").viewer(client, "set_budget").budget =
      checked_budget(bytes, "set_budget");
}

void Server::set_priority(ClientId client, Priority priority) {
  server_at_rest(state_, "set_priority")
      .viewer(client, "set_priority")
      .set_priority(std::move(priority));
}

void Server::send_to(const ClientId* client, const EventView& event) {
  const char* call = client != nullptr ? "send" : "broadcast";
  ServerState& state = server_at_rest(state_, call);
  const auto letter = std::make_shared<Viewer::Letter>();
  const Translation list = [&](Entity entity) { return letter->mentions.emplace_back(entity); };
  letter->event =
      encode_event(state.host, state.types, Role::event_to_clients, event, list, {}, call);
  if (client != nullptr) {
    state.viewer(*client, call).send(letter);
    return;
  }
  for (auto& [id, viewer] : state.viewers) {
    viewer.send(letter);
  }
}

} // namespace net
} // namespace muster
