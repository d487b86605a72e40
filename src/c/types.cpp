// Types, and the boxed values of them.

#include "c/objects.hpp"
#include "types/path_walk.hpp"

namespace muster::detail::c {
namespace {

static_assert(MUSTER_F32 == static_cast<int>(ValueKind::float32) &&
              MUSTER_STRUCT == static_cast<int>(ValueKind::structure) &&
              MUSTER_VARIANT == static_cast<int>(ValueKind::variant) &&
              MUSTER_SPARSE == static_cast<int>(Storage::sparse));

muster_type* handle_of_type(const InWorld& in, const RuntimeType& type) {
  muster_type*& handle = in.home->types[&TypeAccess::info(type)];
  handle == nullptr ? void(give<TypeObject>(&handle, in.home, type)) : void();
  return handle;
}

FieldSpec spec_of(const InWorld& in, const muster_field& field) {
  const std::string name(given_text(field.name, "the name of a field"));
  if (field.kind != MUSTER_STRUCT && (field.kind < MUSTER_BOOL || field.kind > MUSTER_STRING)) {
    refuse(MUSTER_BAD_ARGUMENT, "the field \"" + name + "\" has a kind that cannot be defined");
  }
  FieldSpec spec = field.kind == MUSTER_STRUCT
                       ? FieldSpec(name, in.type(field.nested), field.count)
                       : FieldSpec(name, static_cast<ValueKind>(field.kind), field.count);
  spec = field.is_vector != 0 ? spec.vector() : spec;
  return field.initial == nullptr
             ? spec
             : FieldDefaults::with_default(spec, [&](const ValueView::Mutable& part) {
                 require_bytes(part.schema(), field.initial_size, "the field \"" + name + '"');
                 std::memcpy(TypeAccess::value(part), field.initial, field.initial_size);
               });
}

RuntimeType define_type(const InWorld& in, const muster_type_options& options) {
  constexpr std::uint32_t link_flags =
      MUSTER_MANY | MUSTER_ACYCLIC | MUSTER_SYMMETRIC | MUSTER_DIES_WITH_TARGET;
  const auto has = [&](std::uint32_t flag) { return (options.flags & flag) != 0; };
  require_zero(options.reserved | (options.flags / (2U * MUSTER_DIES_WITH_TARGET)));
  if (options.storage > MUSTER_SPARSE || (has(link_flags) && !has(MUSTER_LINK))) {
    refuse(MUSTER_BAD_ARGUMENT, options.storage > MUSTER_SPARSE ? "there is no such storage"
                                                                : "those flags need MUSTER_LINK");
  }
  std::vector<FieldSpec> fields;
  std::ranges::transform(read_structs(options.fields, options.field_count, "muster_field"),
                         std::back_inserter(fields),
                         [&](const muster_field& field) { return spec_of(in, field); });
  const LinkTraits link{has(MUSTER_MANY), has(MUSTER_ACYCLIC),
                        has(MUSTER_DIES_WITH_TARGET) ? OnDestroy::destroy : OnDestroy::unlink,
                        has(MUSTER_SYMMETRIC)};
  RuntimeType type =
      RuntimeType::define({.name = given_text(options.name, "the name"),
                           .storage = static_cast<Storage>(options.storage),
                           .layout = has(MUSTER_BY_FIELD) ? Layout::fields : Layout::structs,
                           .transient = has(MUSTER_TRANSIENT),
                           .version = options.version},
                          fields, {.link = has(MUSTER_LINK) ? std::optional(link) : std::nullopt});
  require_shallow_type(type);
  options.value_size != 0 ? require_bytes(type.schema(), options.value_size, type.name()) : void();
  return type;
}

Interner strings_of(muster_value* value) {
  return find<ValueObject>(value)->home->world().strings();
}

/// Runs `work(RuntimeValue&, path)` as the call.
template <class Work>
muster_status in_box(const char* call, muster_value* value, const char* path,
                     const Work& work) noexcept {
  return guard(call, [&] { work(find<ValueObject>(value)->value, text_or_empty(path)); });
}

} // namespace
} // namespace muster::detail::c

using namespace muster;
using namespace muster::detail;
using namespace muster::detail::c;

muster_status muster_type_define(muster_world* world, const muster_type_options* options,
                                 muster_type** type) {
  return in_world(__func__, world, [&](const InWorld& in) {
    muster_type*& result = given(type, "type");
    const RuntimeType defined =
        define_type(in, read_struct(&given(options, "options"), "muster_type_options"));
    declare_and_adopt(in.world, defined);
    result = handle_of_type(in, in.world.type(defined.name()));
  });
}

muster_status muster_type_find(muster_world* world, const char* name, muster_type** type) {
  return in_world(__func__, world, [&](const InWorld& in) {
    const std::string_view wanted = given_text(name, "name");
    wanted == RuntimeType::of<ChildOf>().name() && !in.world.type(wanted)
        ? in.world.declare<ChildOf>()
        : void();
    const RuntimeType found = in.world.type(wanted);
    if (!found) {
      refuse(MUSTER_UNDECLARED, "no declared type has the name \"" + std::string(wanted) + '"');
    }
    given(type, "type") = handle_of_type(in, found);
  });
}

muster_status muster_type_layout(muster_type* type, const char* path, muster_layout* layout) {
  return guard(__func__, [&] {
    thread_local std::string name;
    const std::size_t size =
        checked_size(&given(layout, "layout"), sizeof(muster_layout), "muster_layout");
    const FixedPart part = fixed_part(find<TypeObject>(type)->type, text_or_empty(path));
    const Schema& schema = *part.schema;
    name = schema.name;
    *layout = {size,
               part.offset(),
               schema.size,
               schema.element != nullptr ? schema.count : schema.fields.size(),
               name.c_str(),
               static_cast<muster_kind>(schema.kind),
               schema.internal.plain ? 1U : 0U};
  });
}

muster_status muster_type_field(muster_type* type, const char* path, size_t number, char* out,
                                size_t capacity, size_t* count) {
  return guard(__func__, [&] {
    const PathWalk walk(find<TypeObject>(type)->type.schema(), text_or_empty(path));
    if (number >= walk.schema().fields.size()) {
      walk.refuse(Errc::bad_argument, "has no field " + std::to_string(number));
    }
    give_text(walk.schema().fields[number].name, out, capacity, count);
  });
}

muster_status muster_value_new(muster_type* type, muster_value** value) {
  return guard(__func__, [&] {
    const std::shared_ptr<TypeObject> found = find<TypeObject>(type);
    give<ValueObject>(value, found->home, found->type);
  });
}

muster_status muster_value_get(muster_value* value, const char* path, void* out, size_t size) {
  return in_box(__func__, value, path, [&](const RuntimeValue& box, std::string_view at) {
    const ValueView part = box.at(at);
    require_bytes(part.schema(), size, "the part \"" + std::string(at) + '"');
    std::memcpy(&given(static_cast<std::byte*>(out), "out"), TypeAccess::value(part), size);
  });
}

muster_status muster_value_set(muster_value* value, const char* path, const void* part,
                               size_t size) {
  return in_box(__func__, value, path, [&](RuntimeValue& box, std::string_view at) {
    const ValueView::Mutable place = box.at_mut(at);
    require_bytes(place.schema(), size, "the part \"" + std::string(at) + '"');
    std::memcpy(TypeAccess::value(place), &given(static_cast<const std::byte*>(part), "part"),
                size);
  });
}

muster_status muster_value_text(muster_value* value, const char* path, char* out, size_t capacity,
                                size_t* count) {
  return in_box(__func__, value, path, [&](const RuntimeValue& box, std::string_view at) {
    give_text(box.at(at).schema().kind == ValueKind::interned
                  ? strings_of(value).text(box.get<Interned>(at))
                  : box.text(at),
              out, capacity, count);
  });
}

muster_status muster_value_set_text(muster_value* value, const char* path, const char* text) {
  return in_box(__func__, value, path, [&](RuntimeValue& box, std::string_view at) {
    const std::string_view taken = given_text(text, "text");
    PathWalk(box.type().schema(), at).schema().kind == ValueKind::interned
        ? void(box.set(at, strings_of(value).intern(taken)))
        : void(box.at_mut().set_text(at, taken));
  });
}

muster_status muster_value_length(muster_value* value, const char* path, size_t* length) {
  return in_box(__func__, value, path, [&](const RuntimeValue& box, std::string_view at) {
    given(length, "length") = box.at(at).size();
  });
}

muster_status muster_value_resize(muster_value* value, const char* path, size_t length) {
  return in_box(__func__, value, path, [&](RuntimeValue& box, std::string_view at) {
    if (length > UINT32_MAX) {
      refuse(MUSTER_LIMIT, "a list may have 2^32 - 1 elements at most");
    }
    box.at_mut(at).resize(length);
  });
}
