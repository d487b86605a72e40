#pragma once

#include <muster/world/type_info.hpp>

#include <memory>
#include <string>
#include <vector>

// Types, fields and values that are chosen at run time, for scripts, mods and editors.

namespace muster {

class Type;
template <class T> class FieldOf;

namespace detail {

struct TypeAccess;

/// Where a field lies in a value, as a part of one of the outermost fields.
struct FieldPlace {
  std::size_t outer_offset = 0;
  std::size_t outer_size = 0;
  std::size_t inner_offset = 0;
};

/// Errors: bad_argument, for a path that leads nowhere; type_conflict, if `wanted` does not fit.
FieldPlace find_field(const Schema& schema, std::string_view path, const Schema& wanted);

template <class T>
concept FieldValue = std::is_object_v<T> && std::same_as<T, std::remove_cv_t<T>>;

template <class T>
concept DefinableField = FieldValue<T> && std::semiregular<T> &&
                         std::is_nothrow_move_constructible_v<T> && !std::is_pointer_v<T>;

} // namespace detail

/// One field of Type::define.
class FieldSpec {
public:
  /// The type and the default are those of `initial`.
  template <detail::DefinableField T>
    requires(!std::same_as<T, Kind> && !std::same_as<T, Type>)
  FieldSpec(std::string name, T initial)
      : name_(std::move(name)), schema_(&schema_of<T>()),
        initial_(std::make_shared<T>(std::move(initial))) {}
  /// Zero or empty by default. Kind::opaque holds a std::any. A `count` makes it an array, except
  /// that it is the capacity of a Kind::bounded_string.
  FieldSpec(std::string name, Kind kind, std::size_t count = 0)
      : name_(std::move(name)), kind_(kind), count_(count) {}
  /// A nested value.
  FieldSpec(std::string name, const Type& type, std::size_t count = 0);

private:
  friend class Type;

  std::string name_;
  const Schema* schema_ = nullptr;
  std::shared_ptr<const void> initial_;
  std::shared_ptr<const void> nested_;
  Kind kind_ = Kind::opaque;
  std::size_t count_ = 0;
};

/// A component or event type as a value. It belongs to no world: declare it to each that uses it.
/// The default one is null, and using it is a bad_argument error.
class Type {
public:
  Type() = default;

  template <detail::Storable T> [[nodiscard]] static Type of() {
    static_assert(
        detail::kind_of<T>() != Kind::opaque || detail::HasCodec<T>,
        "muster: this type is not a plain aggregate, so declare needs its muster::fields");
    return Type({std::shared_ptr<void>(), &detail::type_info<T>});
  }
  /// `traits` needs a name. Error: bad_argument.
  [[nodiscard]] static Type define(const Traits& traits, const std::vector<FieldSpec>& fields);

  explicit operator bool() const noexcept { return info_ != nullptr; }
  [[nodiscard]] std::string_view name() const { return info().component->name; }
  [[nodiscard]] const Schema& schema() const { return *info().schema; }

  /// Resolves a path such as "speed", "place.x" or "slots[2].count" once.
  /// Errors: bad_argument; type_conflict, if the field is no T.
  template <detail::FieldValue T> [[nodiscard]] FieldOf<T> field(std::string_view path) const {
    return {*this, detail::find_field(schema(), path, schema_of<T>())};
  }

  friend bool operator==(const Type&, const Type&) noexcept = default;

private:
  friend struct detail::TypeAccess;
  explicit Type(std::shared_ptr<const detail::TypeInfo> info) noexcept : info_(std::move(info)) {}
  [[nodiscard]] const detail::TypeInfo& info() const;

  std::shared_ptr<const detail::TypeInfo> info_;
};

/// A field of a Type, found and checked once.
template <class T> class FieldOf {
public:
  FieldOf() = default;
  [[nodiscard]] const Type& type() const noexcept { return type_; }

private:
  friend class Type;
  friend struct detail::TypeAccess;
  FieldOf(Type type, detail::FieldPlace place) noexcept : type_(std::move(type)), place_(place) {}

  Type type_;
  detail::FieldPlace place_;
};

/// Reads a value through its schema. It does not own the value.
class ValueView {
public:
  ValueView(const Schema& schema, const void* value) noexcept
      : schema_(&schema), value_(const_cast<void*>(value)) {}

  [[nodiscard]] const Schema& schema() const noexcept { return *schema_; }
  /// The number of fields or elements.
  [[nodiscard]] std::size_t size() const noexcept;
  /// A field or an element. Error: bad_argument.
  [[nodiscard]] ValueView operator[](std::size_t at) const;
  /// With no path, the value itself. Errors: as Type::field.
  template <detail::FieldValue T> [[nodiscard]] const T& get(std::string_view path = {}) const {
    return *static_cast<const T*>(find(path, schema_of<T>()));
  }

protected:
  [[nodiscard]] void* find(std::string_view path, const Schema& wanted) const;

  const Schema* schema_;
  void* value_;

private:
  friend struct detail::TypeAccess;
};

/// Owns a value of a Type, on the heap.
class Record : public ValueView {
public:
  /// With the default of each field. Error: bad_argument, for a C++ type that has none.
  explicit Record(const Type& type) : Record(type, nullptr) {}
  Record(const Record& other) : Record(other.type_, other.value_) {}
  Record& operator=(const Record& other);
  ~Record();

  [[nodiscard]] const Type& type() const noexcept { return type_; }
  /// Errors: as Type::field.
  template <detail::FieldValue T> Record& set(std::string_view path, T value) {
    *static_cast<T*>(find(path, schema_of<T>())) = std::move(value);
    return *this;
  }

private:
  friend struct detail::TypeAccess;
  Record(const Type& type, const void* source);

  Type type_;
};

namespace detail {

template <> inline constexpr bool is_runtime_value<Record> = true;

struct TypeAccess {
  static const TypeInfo& info(const Type& type) { return type.info(); }
  static Type make(std::shared_ptr<const TypeInfo> info) noexcept { return Type(std::move(info)); }
  static const std::shared_ptr<const TypeInfo>& owner(const Type& type) noexcept {
    return type.info_;
  }
  template <class T> static FieldPlace place(const FieldOf<T>& field) noexcept {
    return field.place_;
  }
  static void* value(const ValueView& view) noexcept { return view.value_; }
  static Record copy(const Type& type, const void* value) { return {type, value}; }
};

} // namespace detail

} // namespace muster
