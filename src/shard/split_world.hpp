#pragma once

#include "shard/halo.hpp"
#include "shard/partition.hpp"
#include "shard/post.hpp"

namespace muster::detail {

/// What a Domain has attached to its world. The calls that involve other ranks run inside
/// Team::together.
class SplitWorld final : public Attachment {
public:
  /// Error: bad_argument.
  SplitWorld(Host& host, Team& team, const shard::DomainOptions& options);

  void require_alike_programs();
  void add_letters(const RuntimeType& inbox, const EventType& letter);
  void exchange(bool is_rebalance);
  [[nodiscard]] std::uint64_t checksum();
  void save(const std::filesystem::path& folder, const SaveOptions& options);
  void load(const std::filesystem::path& folder, const LoadOptions& options);
  /// Leaves the world whole, with its own entities alone.
  void leave() noexcept;

  [[nodiscard]] std::size_t count_copies() const noexcept { return halo_.size(); }
  shard::Usage usage; ///< It keeps `moved` and `rebalances`.

private:
  void finalize(FirstError& /*error*/) noexcept override { halo_.stop(); }
  void trim() noexcept override {}
  void forget_module(const ModuleUnload& /*unloading*/, FirstError& /*error*/) noexcept override {
    type_digests_.clear();
  }
  void require_independent(const ModuleUnload& unloading, const char* call,
                           std::string_view advice) const override;

  void prepare();
  void settle(const Population& population, bool is_rebalance);
  [[nodiscard]] bool is_uneven();
  void balance(const Population& population);
  void migrate(const Population& population);

  shard::DomainOptions options_;
  Site site_;
  Partition partition_;
  Halo halo_;
  std::vector<Post> posts_;
  std::map<const TypeInfo*, std::pair<RuntimeType, std::uint64_t>> type_digests_;
  /// Set while entities are on their way, and so after a call that failed then. A rollback ends
  /// that past.
  std::optional<std::uint64_t> torn_in_past_;
  bool has_borders_ = false;
  unsigned exchanges_unweighed_ = 0;
};

} // namespace muster::detail
