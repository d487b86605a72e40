#include "shard/halo.hpp"

#include "shard/digest.hpp"
#include "shard/parcels.hpp"
#include "snapshot/capture.hpp"
#include "snapshot/shape.hpp"

namespace muster::detail {

namespace {

bool covers(const Region& region, const SpaceShape& shape, const Point& point) noexcept {
  return region.covers(shape, 0, point[0], 0) && region.covers(shape, 1, point[1], 0) &&
         region.covers(shape, 2, point[2], 0);
}

/// Finds the few regions that may have a point of one box. It cuts each axis of the box into slabs,
/// and keeps a bit for each region that touches a slab.
class RegionFilter {
public:
  RegionFilter(const SpaceShape& shape, const Region& box, std::span<const Region> regions)
      : shape_(shape), box_(box) {
    for (std::size_t number = 0; number < regions.size(); ++number) {
      const auto touches = [&](std::size_t axis, double middle, double half) {
        // The slack is for rounding.
        return regions[number].covers(shape, axis, middle, -half * 1.01);
      };
      if (!touches(0, box.middle[0], box.half[0]) || !touches(1, box.middle[1], box.half[1]) ||
          !touches(2, box.middle[2], box.half[2])) {
        continue;
      }
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const double width = 2 * box.half[axis] / slabs;
        for (std::size_t slab = 0; slab < slabs; ++slab) {
          const double offset = ((static_cast<double>(slab) + 0.5) * width) - box.half[axis];
          masks_[axis][slab] |=
              touches(axis, box.middle[axis] + offset, width) ? bit_of(near_.size()) : 0;
        }
      }
      near_.push_back(number);
    }
  }

  /// Calls `visit(number)` for at least the regions that have the point.
  template <class Visit> void for_each_candidate(const Point& point, Visit visit) const {
    Word mask = full_word;
    for (std::size_t axis = 0; axis < shape_.axes; ++axis) {
      const double wrap = shape_.wrap[axis];
      double offset = point[axis] - box_.middle[axis];
      offset -= wrap != 0 && 2 * std::abs(offset) > wrap ? std::copysign(wrap, offset) : 0;
      const double slab = ((offset / box_.half[axis]) + 1) * (slabs / 2.0);
      mask &= masks_[axis][slab > 0 ? static_cast<std::size_t>(std::min(slab, slabs - 1.0)) : 0];
    }
    for_each_word(mask, [&](std::size_t bit) {
      for (std::size_t at = bit; at < near_.size(); at += word_bits) {
        visit(near_[at]);
      }
    });
  }

private:
  static constexpr std::size_t slabs = 64;

  const SpaceShape& shape_;
  const Region& box_;
  std::vector<std::size_t> near_;
  std::array<std::array<Word, slabs>, 3> masks_{};
};

/// Gives each row of the image the marker of a copy. `owners` must last as long as the image.
void mark_as_copies(const Site& site, Image& image, std::vector<RemoteCopy>& owners) {
  owners.assign(image.count_rows(), {static_cast<std::int32_t>(site.team.rank)});
  ImageType& marker = image.image_types.emplace_back(
      ImageType{&component_info<RemoteCopy>, RuntimeType::of<RemoteCopy>()});
  for (Image::Table& table : image.tables) {
    Image::Column& column = table.column(&marker);
    column.held = table.live;
    column.values.runs.push_back({0, table.rows(), std::as_bytes(std::span(owners)).data()});
  }
  image.doomed.clear();
}

} // namespace

Halo::Halo(const Site& site, double reach, std::vector<Component*> copied)
    : site_(site), reach_(reach), copied_(std::move(copied)) {
  std::ranges::sort(copied_, {}, &Component::id);
  copied_.erase(std::unique(copied_.begin(), copied_.end()), copied_.end());
  reshaped_.resize(reach > 0 ? copied_.size() : 0);
  for (std::size_t at = 0; at < reshaped_.size(); ++at) {
    written_.emplace_back(site.host.store, *copied_[at]);
    site.host.feed.reserve(signals, copied_[at]);
  }
  set_space_split(site.host, this);
  for (std::size_t at = 0; at < reshaped_.size(); ++at) {
    site.host.feed.subscribe(*this, signals, copied_[at]);
  }
}

void Halo::stop() noexcept {
  if (std::exchange(has_stopped_, true)) {
    return;
  }
  for (std::size_t at = 0; at < reshaped_.size(); ++at) {
    site_.host.feed.unsubscribe(*this, signals, copied_[at]);
  }
  written_.clear();
  end_space_split(site_.host);
}

void Halo::reshaped(Entity entity, const Component* component) noexcept {
  if (component != nullptr && component->info.marker == Marker::none) {
    const auto found = std::ranges::find(copied_, component);
    found != copied_.end()
        ? void(reshaped_[static_cast<std::size_t>(found - copied_.begin())] = true)
        : void();
  } else if (const Location location = site_.host.directory.entities.locate(entity);
             !location.placed() || site_.ids.columns.find(location.chunk()) != nullptr) {
    all_stale_ = "an entity has come, gone or changed its components since the last exchange";
  }
}

void Halo::replaced(std::span<const Entity> /*entities*/) noexcept {
  all_stale_ = "the world was loaded or rolled back since the last exchange or rebalance";
  seals_.reset();
  outdate_space_parts(site_.host);
}

void Halo::require_current(const Component& component) const {
  const Call call{"Spatial", site_.position.info.name};
  const auto at =
      static_cast<std::size_t>(std::ranges::find(copied_, &component) - copied_.begin());
  if (at == copied_.size()) {
    fail(Errc::forbidden, call,
         "it names " + std::string(component.info.name) +
             ", which the Domain does not copy; add it to `copied`");
  }
  if (reshaped_[at] || written_[at].any_written()) {
    fail(Errc::forbidden, call,
         std::string(component.info.name) + " has changed since the last exchange, and other ranks "
                                            "have not seen that; search first, or "
                                            "exchange in between");
  }
}

SpacePart Halo::part_for(const QueryPlan& plan) const {
  const Component& position = *plan.data.front().component;
  const char* obstacle = all_stale_;
  obstacle = plan.source ? "copies have no links, so it can have no join" : obstacle;
  obstacle = reach_ == 0 ? "the Domain has no reach" : obstacle;
  obstacle = &position != &site_.position ? "the Domain splits space by another type" : obstacle;
  if (obstacle != nullptr) {
    fail(Errc::forbidden, {"Spatial", position.info.name},
         std::string("it cannot see across the borders of ranks: ") + obstacle);
  }
  if (shape_of_space(site_.host, *position.key, *site_.position.schema) != site_.shape) {
    fail(Errc::forbidden, {"Spatial", position.info.name},
         "configure_space was called since the last exchange");
  }
  require_current(site_.ids);
  plan.match->filter().for_each_component([&](const Component& one) { require_current(one); });
  for (const QueryPlan::DataTerm& term : plan.data) {
    require_current(*term.component);
  }
  return {&site_.host.store, &site_.ids, site_.shape, reach_, known_};
}

std::size_t Halo::size() const noexcept {
  std::size_t count = 0;
  site_.for_each_chunk(&Site::has_copies, [&](const Chunk& chunk) { count += chunk.size; });
  return count;
}

Halo::Seals Halo::seals() const {
  Seals all;
  site_.for_each_chunk(&Site::has_copies, [&](const Chunk& chunk) {
    chunk.for_each_column([&](const Column& column) {
      const Component& component = *column.component;
      const bool is_copied = std::ranges::count(copied_, &component) != 0;
      std::uint64_t sum = 0;
      Site::for_each_held(held_rows(column, chunk), [&](std::uint32_t row) {
        const WholeValue value(column, row);
        const std::uint64_t hash =
            !is_copied ? 0
            : is_verbatim(*component.schema)
                ? hash_bytes({static_cast<const std::byte*>(value.get()), component.schema->size})
                : digest_value(*component.schema, value.get());
        const unsigned switches =
            (column.is_disabled(row) ? 1U : 0U) + (chunk.disabled.test(row) ? 2U : 0U);
        sum += mix_hash(mix_hash(hash + switches, chunk.entities[row].bits()), 1);
      });
      sum != 0 ? void(all[std::string(component.info.name)] += sum) : void();
    });
  });
  return all;
}

std::string Halo::find_change(const Seals& sealed) const {
  const auto is_copy = [&](Entity entity) { return site_.host.store.is_remote_copy(entity); };
  Seals differing;
  std::ranges::set_symmetric_difference(sealed, seals(), std::inserter(differing, differing.end()));
  if (differing.contains(RemoteCopy::traits.name) ||
      std::ranges::any_of(site_.host.engine.destroy_later, is_copy)) {
    return std::string(RemoteCopy::traits.name);
  }
  if (!differing.empty()) {
    return differing.begin()->first;
  }
  // A write that leaves a copy as it was would still undo what the owner has written meanwhile.
  for (std::size_t at = 0; at < written_.size(); ++at) {
    bool may_be_written = false;
    site_.for_each_chunk(&Site::has_copies, [&](const Chunk& chunk) {
      const Column* column = copied_[at]->columns.find(chunk.id);
      may_be_written = may_be_written || (column != nullptr && written_[at].was_written(*column));
    });
    bool is_written = false;
    if (may_be_written) {
      written_[at].for_each_written(
          [&](const ValueAt& value) { is_written = is_written || is_copy(value.entity); });
    }
    if (is_written) {
      return std::string(copied_[at]->info.name);
    }
  }
  return {};
}

void Halo::require_untouched() const {
  if (const std::string name = seals_ ? find_change(*seals_) : ""; !name.empty()) {
    fail(Errc::forbidden, {site_.team.call_name()},
         (name == RemoteCopy::traits.name
              ? "the copy of another rank's entity was destroyed, cloned or disabled"
              : name + " was changed on the copy of another rank's entity") +
             "; act on a neighbour by sending it a shard::Letter");
  }
}

void Halo::drop() {
  all_stale_ = "the last exchange has failed";
  seals_.reset();
  outdate_space_parts(site_.host);
  std::vector<Entity> copies;
  site_.for_each_value_of(site_.ids, &Site::has_copies,
                          [&](Entity entity, const void* /*id*/) { copies.push_back(entity); });
  dismiss_travellers(site_.host, copies);
}

// A tree may lie across the seam of a torus, so the box is also measured from the opposite side.
Region Halo::bounds() const {
  constexpr double none = Region::boundless;
  std::array<Point, 2> low{Point{none, none, none}, Point{none, none, none}};
  std::array<Point, 2> high{Point{-none, -none, -none}, Point{-none, -none, -none}};
  const Point wrap = site_.shape.wrap;
  site_.for_each_point([&](Entity /*entity*/, const Point& point) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double turned = point[axis] + (2 * point[axis] < wrap[axis] ? wrap[axis] : 0);
      low[0][axis] = std::min(low[0][axis], point[axis]);
      high[0][axis] = std::max(high[0][axis], point[axis]);
      low[1][axis] = std::min(low[1][axis], turned);
      high[1][axis] = std::max(high[1][axis], turned);
    }
  });
  Region box;
  for (std::size_t axis = 0; axis < 3 && low[0][0] != none; ++axis) {
    const std::size_t way = high[1][axis] - low[1][axis] < high[0][axis] - low[0][axis] ? 1 : 0;
    box.half[axis] = (high[way][axis] / 2) - (low[way][axis] / 2);
    box.middle[axis] = low[way][axis] + box.half[axis];
    box.middle[axis] -= box.middle[axis] > wrap[axis] ? wrap[axis] : 0;
  }
  return box;
}

// A search rounds in the type of the position, so it may find what lies a little beyond its radius.
Region Halo::widened(Region region, double slack) const noexcept {
  const double epsilon = site_.shape.is_double
                             ? std::numeric_limits<double>::epsilon()
                             : static_cast<double>(std::numeric_limits<float>::epsilon());
  for (std::size_t axis = 0; axis < 3 && region.half[axis] >= 0; ++axis) {
    const double size =
        std::abs(region.middle[axis]) + region.half[axis] + site_.shape.wrap[axis] + reach_;
    region.half[axis] +=
        reach_ + (slack * ((2 * reach_ * SpacePart::tolerance) + (16 * epsilon * size)));
  }
  return region;
}

std::vector<std::vector<Entity>> Halo::choose(const Region& own,
                                              std::span<const Region> wanted) const {
  std::vector<std::vector<Entity>> by_rank(wanted.size());
  const RegionFilter filter(site_.shape, own, wanted);
  site_.for_each_point([&](Entity entity, const Point& point) {
    filter.for_each_candidate(point, [&](std::size_t rank) {
      covers(wanted[rank], site_.shape, point) ? by_rank[rank].push_back(entity) : void();
    });
  });
  return by_rank;
}

// A rank asks for what lies around its entities, and not around its borders. So the children of a
// tree can search too, wherever they are.
void Halo::renew() {
  known_.half.fill(Region::boundless);
  if (reach_ > 0 && site_.team.count > 1) {
    const Region own = bounds();
    known_ = widened(own, 1);
    std::vector<Region> wanted = site_.team.gather(widened(own, 2));
    wanted[site_.team.rank] = {};
    std::vector<RemoteCopy> owners;
    swap_entities(site_, choose(own, wanted), [&](std::span<const Entity> entities) {
      Image image = view_entities(site_.host, entities, site_.team.call_name(), copied_);
      mark_as_copies(site_, image, owners);
      return image;
    });
    seals_ = seals();
  }
  std::ranges::for_each(written_, &WriteCursor::advance);
  reshaped_.assign(reshaped_.size(), false);
  all_stale_ = nullptr;
}

} // namespace muster::detail
