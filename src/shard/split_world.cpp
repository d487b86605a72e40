#include "shard/split_world.hpp"

#include "schema/handle_fields.hpp"
#include "shard/digest.hpp"
#include "shard/parcels.hpp"
#include "shard/saves.hpp"
#include "snapshot/capture.hpp"

#include <numeric>

namespace muster::detail {

namespace {

Component& declared_component(Host& host, const RuntimeType& type) {
  if (!type) {
    fail(Errc::bad_argument, {"Domain"}, "`position`, and each type in `copied`, must name a type");
  }
  const ComponentInfo& info = *TypeAccess::info(type).component;
  if (info.link != nullptr || info.transient || info.retained || info.marker != Marker::none ||
      has_fact(type.schema(), holds_entity | holds_ref)) {
    fail(Errc::bad_argument, {"Domain", type.name()},
         "a copy has no link, no handle, and nothing that is transient or retained");
  }
  host.declare(type, false);
  return host.store.component(info);
}

Site site_of(Host& host, Team& team, const shard::DomainOptions& options) {
  const auto is_length = [](double length) {
    return length == 0 || (length >= 1e-30 && length <= 1e30);
  };
  if (!is_length(options.reach) || !is_length(options.block)) {
    fail(Errc::bad_argument, {"Domain"}, "`reach` and `block` must be 0, or from 1e-30 to 1e30");
  }
  if (space_split_of(host) != nullptr) {
    fail(Errc::bad_argument, {"Domain"}, "the world has a Domain already");
  }
  Component& position = declared_component(host, options.position);
  host.declare(RuntimeType::of<RemoteCopy>(), false);
  host.declare(RuntimeType::of<SavedParts>(), false);
  return {host, team, position, declared_component(host, RuntimeType::of<shard::Id>()),
          shape_of_space(host, *position.key, options.position.schema())};
}

std::vector<Component*> copied_at(const Site& site, const shard::DomainOptions& options) {
  std::vector<Component*> copied(options.copied.size());
  std::ranges::transform(options.copied, copied.begin(), [&](const RuntimeType& type) {
    return &declared_component(site.host, type);
  });
  copied.insert(copied.end(), {&site.position, &site.ids});
  return copied;
}

double block_of(const shard::DomainOptions& options) noexcept {
  return options.block != 0 ? options.block : (options.reach != 0 ? options.reach / 8 : 1);
}

} // namespace

SplitWorld::SplitWorld(Host& host, Team& team, const shard::DomainOptions& options)
    : options_(options), site_(site_of(host, team, options)),
      partition_(team.count, block_of(options)),
      halo_(site_, options.reach, copied_at(site_, options)) {}

void SplitWorld::require_independent(const ModuleUnload& unloading, const char* call,
                                     std::string_view /*advice*/) const {
  const auto needs = [&](const RuntimeType& type) { return leaves(type, unloading); };
  if (needs(options_.position) || std::ranges::any_of(options_.copied, needs) ||
      std::ranges::any_of(
          posts_, [&](const Post& post) { return unloading.takes(post.inbox().info.module); })) {
    fail(Errc::bad_argument, {call}, "a shard::Domain uses the type; end the Domain first");
  }
}

void SplitWorld::leave() noexcept {
  // Inside a loop or hook this fails, and the copies stay.
  FirstError().attempt([&] {
    site_.host.require_idle("~Domain");
    Scope scope(site_.host);
    halo_.drop();
    scope.close();
  });
}

void SplitWorld::add_letters(const RuntimeType& inbox, const EventType& letter) {
  if (std::ranges::none_of(
          posts_, [&](const Post& post) { return post.inbox().info.name == inbox.name(); })) {
    posts_.emplace_back(site_, inbox, letter);
  }
}

void SplitWorld::require_alike_programs() {
  if (site_.team.count == 1) {
    return;
  }
  std::vector<Fingerprint> all;
  for (const RuntimeType& type : site_.host.declarations.types) {
    // The library declares its own types when it first needs them.
    if (!type.name().starts_with("muster.") && type != RuntimeType::of<ChildOf>() &&
        type != RuntimeType::of<Prefab>()) {
      auto& [kept, hash] = type_digests_[&TypeAccess::info(type)];
      hash = kept ? hash : digest_type(kept = type);
      all.push_back({"the type " + std::string(type.name()), hash});
    }
  }
  std::uint64_t hash = mix_hash(hash_text(options_.position.name()), options_.rebalance_every);
  for (const double length : {options_.reach, options_.block, site_.shape.cell, site_.shape.wrap[0],
                              site_.shape.wrap[1], site_.shape.wrap[2]}) {
    hash = mix_hash(hash, std::bit_cast<std::uint64_t>(length));
  }
  all.push_back({"what DomainOptions and configure_space say", hash});
  for (const RuntimeType& type : options_.copied) {
    all.push_back({"whether " + std::string(type.name()) + " is copied", 0});
  }
  for (std::size_t at = 0; at < posts_.size(); ++at) {
    all.push_back({"the call of deliver for " + std::string(posts_[at].inbox().info.name), at});
  }
  site_.team.require_alike(std::move(all), Errc::type_conflict,
                           "run the same program on every rank");
}

void SplitWorld::prepare() {
  site_.host.require_idle(site_.team.call_name());
  if (torn_in_past_ == site_.host.pasts_forgotten) {
    fail(Errc::forbidden, {site_.team.call_name()},
         "an earlier call failed half-way, so entities or letters may be lost or doubled; call "
         "load_file, or roll back");
  }
  site_.shape = shape_of_space(site_.host, *site_.position.key, options_.position.schema());
  require_alike_programs();
  halo_.require_untouched();
}

void SplitWorld::exchange(bool is_rebalance) {
  prepare();
  const Population population(site_);
  has_borders_ ? void() : population.require_unique_ids();
  std::ranges::for_each(posts_, &Post::require_none_lost);
  site_.team.agree();

  torn_in_past_ = site_.host.pasts_forgotten;
  Scope scope(site_.host);
  // The copies that a load has brought may name any rank as their owner.
  halo_.is_sealed() ? void() : halo_.drop();
  is_rebalance ? void() : void(std::ranges::for_each(posts_, &Post::deliver));
  settle(population, is_rebalance);
  torn_in_past_.reset();
  scope.close();
}

void SplitWorld::settle(const Population& population, bool is_rebalance) {
  halo_.drop();
  if (site_.team.count > 1) {
    is_rebalance || !has_borders_ || is_uneven() ? balance(population) : void();
    migrate(population);
  }
  has_borders_ = true;
  halo_.renew();
}

bool SplitWorld::is_uneven() {
  ++exchanges_unweighed_;
  if (options_.rebalance_every == 0 || exchanges_unweighed_ < options_.rebalance_every) {
    return false;
  }
  Team& team = site_.team;
  auto sum = static_cast<std::uint64_t>(team.busy.count());
  std::int64_t most = -team.busy.count();
  team.add_up({&sum, 1});
  team.take_least({&most, 1});
  // Moving the borders has a cost too, so the slowest rank must be a twentieth above the mean.
  const bool is_worth_it = static_cast<std::uint64_t>(-most) / 21 > sum / team.count / 20;
  if (!is_worth_it) {
    exchanges_unweighed_ = 0;
    team.busy = {};
  }
  return is_worth_it;
}

// Each of a rank's agents weighs an equal share of the time that the rank has worked.
void SplitWorld::balance(const Population& population) {
  constexpr std::size_t most_samples = 16'384;
  const std::size_t stride = (site_.host.store.count_rows() / most_samples) + 1;
  std::vector<Partition::Block> samples;
  site_.for_each_point([&](Entity entity, const Point& point) {
    if (Random(0, entity)() % stride == 0 && population.is_root(entity)) {
      samples.push_back(partition_.block_of(point));
    }
  });
  const auto busy = static_cast<std::uint64_t>(site_.team.busy.count());
  const bool has_worked = has_borders_ && exchanges_unweighed_ != 0;
  partition_.balance(site_.team, samples,
                     has_worked ? (busy / std::max<std::size_t>(samples.size(), 1)) + 1
                                : stride << 8);
  usage.rebalances += has_borders_ ? 1 : 0;
  exchanges_unweighed_ = 0;
  site_.team.busy = {};
}

void SplitWorld::migrate(const Population& population) {
  std::vector<std::vector<Entity>> leaving(site_.team.count);
  site_.for_each_point([&](Entity entity, const Point& point) {
    if (const std::size_t owner = partition_.owner_of(point);
        owner != site_.team.rank && population.is_root(entity)) {
      population.append_tree(entity, leaving[owner]);
    }
  });
  swap_entities(site_, leaving, [&](std::span<const Entity> entities) {
    return view_entities(site_.host, entities, site_.team.call_name());
  });
  for (const std::vector<Entity>& entities : leaving) {
    dismiss_travellers(site_.host, entities);
    usage.moved += entities.size();
  }
}

std::uint64_t SplitWorld::checksum() {
  prepare();
  const Population population(site_);
  population.require_unique_ids();
  Image resources;
  ImageTypeFinder image_types(site_.host, resources, "checksum");
  view_resources(site_.host, resources, image_types);
  const std::uint64_t shared = digest_shared_resources(site_, resources);
  std::uint64_t agents = digest_agents(site_, population);
  site_.team.add_up({&agents, 1});
  return mix_hash(mix_hash(0, agents), shared);
}

void SplitWorld::save(const std::filesystem::path& folder, const SaveOptions& options) {
  prepare();
  if (std::ranges::any_of(posts_, &Post::has_letters)) {
    fail(Errc::forbidden, {"save_file"},
         "some letters have yet to be delivered; call exchange first");
  }
  save_folder(site_, *site_.host.core.owner, folder, options);
}

void SplitWorld::load(const std::filesystem::path& folder, const LoadOptions& options) {
  site_.host.require_idle("load_file");
  site_.shape = shape_of_space(site_.host, *site_.position.key, options_.position.schema());
  require_alike_programs();
  LoadedFolder loaded(site_, folder, options);
  site_.team.agree();

  torn_in_past_ = site_.host.pasts_forgotten;
  std::ranges::for_each(posts_, &Post::discard);
  Scope scope(site_.host);
  halo_.drop();
  loaded.put_world();
  has_borders_ = false;
  settle(Population(site_), true);
  scope.close();
  loaded.put_pipelines();
  torn_in_past_.reset();
}

} // namespace muster::detail
