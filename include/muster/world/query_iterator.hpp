#pragma once

#include <muster/edits/world_ref.hpp>
#include <muster/query/row_loop.hpp>

#include <cstddef>
#include <tuple>
#include <utility>

namespace muster::detail {

struct QueryEnd {};

template <class List> class QueryIterator;

/// A loop in progress. The loop ends when the iterator passes its last row or is destroyed.
template <class... Ds> class QueryIterator<TypeList<Ds...>> {
public:
  using value_type = std::tuple<Entity, Argument<Ds>...>;
  using difference_type = std::ptrdiff_t;

  QueryIterator(const WorldRef& world, QueryPlan* plan, Narrowing narrowing, Writes writes)
      : loop_(world), cursor_(loop_.visit(*plan, narrowing, writes)) {
    next_segment();
  }

  value_type operator*() const noexcept {
    loop_.rows.mark(cursor_.entities[row_]);
    return row_at(std::index_sequence_for<Ds...>{});
  }

  QueryIterator& operator++() {
    loop_.give_back();
    if (++row_ >= end_ && !next_bit()) {
      next_segment();
    }
    return *this;
  }
  void operator++(int) { ++*this; }

  bool operator==(QueryEnd /*end*/) const noexcept { return loop_.depth == nullptr; }

private:
  struct OpenLoop {
    explicit OpenLoop(const WorldRef& source)
        : world(source), depth(&open_scope(*world, "begin")) {}
    OpenLoop(OpenLoop&& other) noexcept
        : world(other.world), depth(std::exchange(other.depth, nullptr)),
          rows(std::move(other.rows)), lent(std::move(other.lent)) {}
    OpenLoop& operator=(OpenLoop&& other) noexcept {
      if (this != &other) {
        abandon();
        world = other.world;
        depth = std::exchange(other.depth, nullptr);
        rows = std::move(other.rows);
        lent = std::move(other.lent);
      }
      return *this;
    }
    ~OpenLoop() { abandon(); }

    QueryPlan& visit(QueryPlan& plan, Narrowing narrowing, Writes writes) {
      rows = Visit(world->directory, plan, narrowing, writes, Visit::Marks::on_request);
      return *rows.plan();
    }
    void give_back() noexcept {
      std::apply([](auto&... value) { (value.give_back(), ...); }, lent);
    }
    void abandon() noexcept {
      if (world->disposed) {
        std::apply([](auto&... value) { (value.forget(), ...); }, lent);
        rows.forget();
      } else if (depth != nullptr) {
        give_back();
        rows.close();
        abandon_scope(*world, *std::exchange(depth, nullptr));
      }
    }

    WorldRef world;
    std::uint32_t* depth; ///< Null once the loop has ended.
    Visit rows;
    mutable std::tuple<LentIfSplit<Target<Ds>>...> lent;
  };

  template <std::size_t... Position>
  [[nodiscard]] value_type row_at(std::index_sequence<Position...> /*all*/) const noexcept {
    return {cursor_.entities[row_], Access<Ds>(cursor_.columns[Position])
                                        .at(row_, std::move(std::get<Position>(loop_.lent)))...};
  }

  bool next_bit() noexcept {
    if (bits_ == 0) {
      return false;
    }
    row_ = end_ + lowest_bit(bits_);
    bits_ &= bits_ - 1;
    return true;
  }

  void next_segment() {
    if (segment_ == cursor_.segment_count) {
      segment_ = 0;
      if (!cursor_.next()) {
        loop_.rows.close();
        close_scope(*loop_.world, *std::exchange(loop_.depth, nullptr));
        return;
      }
    }
    const Segment& segment = cursor_.segments[segment_++];
    row_ = segment.begin;
    end_ = segment.end;
    bits_ = segment.bits;
    if (row_ == end_) {
      next_bit();
    }
  }

  OpenLoop loop_;
  std::size_t row_ = 0;
  std::size_t end_ = 0;
  Word bits_ = 0;
  std::uint32_t segment_ = 0;
  Cursor cursor_;
};

} // namespace muster::detail
