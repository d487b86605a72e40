#pragma once

#include "base/memory.hpp"

#include <muster/base/box.hpp>
#include <muster/base/type_map.hpp>
#include <muster/systems/options.hpp>

#include <string>

namespace muster::detail {

/// Picks one TypeId for a type that several modules have their own of.
class Subjects {
public:
  explicit Subjects(std::pmr::memory_resource& memory) noexcept : known_(memory) {}

  const TypeId* canonical(const TypeId& type) {
    TypeId* first = known_.find(type);
    if (first == nullptr) {
      first = known_.find_twin(type);
      first = first != nullptr ? first : const_cast<TypeId*>(&type);
      known_.insert(type, *first);
    }
    return first;
  }

private:
  TypeMap<TypeId> known_;
};

/// What a system's options say. A replacement inherits it.
struct Placement {
  struct Bound {
    std::pmr::string system;
    Users users;
    bool after;
  };

  explicit Placement(std::pmr::memory_resource& memory) : name(&memory), bounds(&memory) {}
  Placement(const Placement& other, std::pmr::memory_resource& memory)
      : name(other.name, &memory), stage(other.stage), order(other.order), every(other.every),
        serial(other.serial), bounds(&memory), run_if(other.run_if, memory), queries(other.queries),
        events(other.events) {
    for (const Bound& bound : other.bounds) {
      bounds.push_back({std::pmr::string(bound.system, &memory), bound.users, bound.after});
    }
  }

  std::pmr::string name;
  std::size_t stage = 0;
  int order = 0;
  unsigned every = 1;
  std::uint64_t serial = 0; ///< Of registration.
  Vector<Bound> bounds;
  RunCondition run_if;
  std::vector<QuerySpec> queries;
  std::vector<Type> events;
};

} // namespace muster::detail
