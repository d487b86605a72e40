// Queries, and the loops that give views of their columns.

#include "python/bindings.hpp"

namespace muster::detail::python {

namespace {

/// What a loop gives for one term. With no type, that is the entities.
struct GivenTerm {
  std::optional<Type> type;
  bool writes = false;
  nb::object columns{}; ///< A subclass of tuple, which gets an array for each number field.
};

class Loop {
public:
  Loop(const Held<RuntimeQuery>& query, std::vector<GivenTerm> terms, bool gives_blocks)
      : home_(query.home), terms_(std::move(terms)), gives_blocks_(gives_blocks) {
    const Turn turn(*home_);
    open_ = home_->open_loop(*query);
  }
  Loop(Loop&&) noexcept = default;
  Loop& operator=(Loop&&) = delete;
  ~Loop() {
    if (open_) {
      open_->is_abandoned = true;
      home_->tidy_if_free();
    }
  }

  nb::object next() {
    const Turn turn(*home_);
    std::optional<ColumnLoop>& rows = open_->rows;
    if (!rows) {
      has_ended_
          ? throw nb::stop_iteration()
          : throw std::runtime_error(
                "this loop was closed when the system, hook or generator that began it ended");
    }
    group_.runs == 0 ? end_with_calling_generator() : void();
    ColumnLoop& loop = *rows; // NOLINT(bugprone-unchecked-optional-access): both ways above throw.
    if (!take_group(loop)) {
      has_ended_ = true;
      open_->seal_arrays();
      const OnExit end([&] { rows.reset(); });
      loop.close();
      throw nb::stop_iteration();
    }
    open_->prune_arrays();
    const GroupCells* cells = cells_.data();
    return terms_.size() == 1 ? give(terms_[0], cells)
                              : tuple_of(&PyTuple_Type, terms_.size(),
                                         [&](std::size_t at) { return give(terms_[at], cells); });
  }

private:
  /// If a generator expression raises, the traceback keeps its frame, and so this iterator. The
  /// generator itself ends all the same.
  void end_with_calling_generator() {
    PyFrameObject* const frame = PyEval_GetFrame();
    if (const nb::object generator =
            nb::steal(frame != nullptr ? PyFrame_GetGenerator(frame) : nullptr);
        generator.is_valid()) {
      generator_ = nb::weakref(
          generator, nb::cpp_function([home = home_, open = open_](nb::handle /*reference*/) {
            open->is_abandoned = true;
            home->tidy_if_free();
          }));
    }
  }

  // The items come first, so that no code sees a tuple that lacks some.
  template <class Make>
  static nb::object tuple_of(PyTypeObject* type, std::size_t count, const Make& make) {
    std::vector<nb::object> items(count);
    for (std::size_t at = 0; at < count; ++at) {
      items[at] = make(at);
    }
    const nb::tuple plain = nb::steal<nb::tuple>(PyTuple_New(static_cast<Py_ssize_t>(count)));
    if (!plain.is_valid()) {
      throw nb::python_error();
    }
    for (std::size_t at = 0; at < count; ++at) {
      PyTuple_SET_ITEM(plain.ptr(), static_cast<Py_ssize_t>(at), items[at].release().ptr());
    }
    return type == &PyTuple_Type ? nb::object(plain)
                                 : nb::handle(reinterpret_cast<PyObject*>(type))(plain);
  }

  /// Lists the cells of the next run in `ahead_`: the handles, or else a place in a term's block
  /// and then each number field.
  bool look_ahead(ColumnLoop& rows) {
    ahead_.clear();
    if (!rows.next()) {
      rows_ahead_ = 0;
      return false;
    }
    rows_ahead_ = rows.entities().size();
    for (const GivenTerm& term : terms_) {
      if (!term.type) {
        ahead_.push_back(
            {const_cast<std::byte*>(std::as_bytes(rows.entities()).data()), sizeof(Entity)});
        continue;
      }
      const auto add = [&](const FieldPlace& place, bool writes) {
        const FieldCells found = rows.cells(term.type->type, place, writes);
        ahead_.push_back({found.first, found.stride});
      };
      const std::vector<NumberField>& numbers = term.type->numbers;
      add(numbers.empty() ? FieldPlace{.outer_size = 1} : numbers[0].part.place, term.writes);
      std::ranges::for_each(numbers,
                            [&](const NumberField& field) { add(field.part.place, false); });
    }
    return true;
  }

  /// Whether the run ahead goes on from the group. A second run sets the distances.
  bool join_group() noexcept {
    const auto distance = [](const GroupCells& from, const GroupCells& to) {
      return static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(to.first) -
                                         reinterpret_cast<std::uintptr_t>(from.first));
    };
    const auto follows = [&](const GroupCells& own, const GroupCells& next) {
      return own.stride == next.stride && (own.first == nullptr) == (next.first == nullptr) &&
             (group_.runs == 1 ||
              distance(own, next) == own.step * static_cast<std::ptrdiff_t>(group_.runs));
    };
    if (rows_ahead_ != group_.rows || !std::ranges::equal(cells_, ahead_, follows)) {
      return false;
    }
    for (std::size_t at = 0; group_.runs == 1 && at < cells_.size(); ++at) {
      cells_[at].step = distance(cells_[at], ahead_[at]);
    }
    ++group_.runs;
    rows_ahead_ = 0;
    return true;
  }

  bool take_group(ColumnLoop& rows) {
    constexpr std::size_t most_runs = Slabs::blocks_in_slab;
    if (rows_ahead_ == 0 && (is_last_group_ || !look_ahead(rows))) {
      return false;
    }
    cells_.swap(ahead_);
    group_ = {1, std::exchange(rows_ahead_, 0), gives_blocks_};
    while (gives_blocks_ && group_.runs < most_runs && look_ahead(rows) && join_group()) {
    }
    is_last_group_ = gives_blocks_ && group_.runs < most_runs && rows_ahead_ == 0;
    return true;
  }

  /// It moves `cells` past those of the term.
  nb::object give(const GivenTerm& term, const GroupCells*& cells) const {
    const GroupCells& block = *cells;
    const GroupCells* const fields = cells + 1;
    cells = fields + (term.type ? term.type->numbers.size() : 0);
    if (!term.type || block.first == nullptr) {
      return term.type ? nb::none() : copy_handles(ValueKind::entity, {}, group_, block);
    }
    const std::vector<NumberField>& numbers = term.type->numbers;
    const nb::object pin = pin_blocks(home_->memory, block, group_.runs);
    return tuple_of(
        reinterpret_cast<PyTypeObject*>(term.columns.ptr()), numbers.size(), [&](std::size_t at) {
          // The world must hear of each write to a Ref, and a view could outlive the loop.
          if (numbers[at].kind == ValueKind::ref) {
            nb::object copy = copy_handles(ValueKind::ref, numbers[at].shape, group_, fields[at]);
            make_read_only(copy);
            return copy;
          }
          nb::object view = view_of(numbers[at], group_, fields[at], term.writes, pin);
          term.writes ? open_->arrays.push_back(view) : void();
          return view;
        });
  }

  std::shared_ptr<SharedWorld> home_;
  std::vector<GivenTerm> terms_;
  bool gives_blocks_;
  std::shared_ptr<OpenLoop> open_;
  nb::object generator_; ///< A weak reference, or none.
  RunGroup group_{};
  std::vector<GroupCells> cells_;
  std::vector<GroupCells> ahead_;
  std::size_t rows_ahead_ = 0; ///< It is zero unless a run waits in `ahead_`.
  bool is_last_group_ = false;
  bool has_ended_ = false;
};

Held<RuntimeQuery> make_query(const WorldHandle& self,
                              const std::vector<std::tuple<std::string, Type>>& terms,
                              const std::string& text) {
  static const std::map<std::string, Role> roles{{"write", Role::data},      {"read", Role::data},
                                                 {"maybe", Role::optional},  {"with", Role::with},
                                                 {"without", Role::without}, {"added", Role::added},
                                                 {"changed", Role::changed}};
  QuerySpec spec;
  for (const auto& [role, type] : terms) {
    SpecAccess::terms(spec).push_back({roles.at(role), type.type, role == "write"});
  }
  const Turn turn(*self.shared);
  text.empty() ? void() : add_filters(spec, *turn, text);
  return Held<RuntimeQuery>(self.shared, turn->query(spec));
}

Loop start_loop(const Held<RuntimeQuery>& self,
                const std::vector<std::optional<std::tuple<Type, bool, nb::type_object>>>& given,
                bool gives_blocks) {
  std::vector<GivenTerm> terms(given.size());
  for (std::size_t at = 0; at < terms.size(); ++at) {
    if (const auto& term = given[at]) {
      const auto& [type, writes, columns] = *term;
      // The cell of a value that has left a pool holds the pool's own pointers.
      if (TypeAccess::info(type.type).component->storage == Storage::sparse) {
        fail(Errc::type_conflict, {"query", type.type.name()},
             "a bitmap or transient component of more than 256 bytes has no columns; use read and "
             "write");
      }
      terms[at] = {type, writes, columns};
    }
  }
  return {self, std::move(terms), gives_blocks};
}

} // namespace

void bind_queries(nb::module_& module, WorldClass& world) {
  nb::class_<Loop>(module, "Loop")
      .def("__iter__", [](nb::handle self) { return nb::borrow(self); })
      .def("__next__", &Loop::next);
  nb::class_<Held<RuntimeQuery>>(module, "Query")
      .def("loop", &start_loop)
      .def("count",
           [](const Held<RuntimeQuery>& self) {
             const Turn turn(*self.home);
             return self->count();
           })
      .def("contains",
           [](const Held<RuntimeQuery>& self, std::uint64_t entity) {
             const Turn turn(*self.home);
             return self->contains(entity_of(entity));
           })
      .def("entities",
           [](const Held<RuntimeQuery>& self) {
             const Turn turn(*self.home);
             return array_of<Entity>(ValueKind::entity, self->entities());
           })
      .def("advance", [](const Held<RuntimeQuery>& self) {
        const Turn turn(*self.home);
        self->advance();
      });
  world.def("query", &make_query);
}

} // namespace muster::detail::python
