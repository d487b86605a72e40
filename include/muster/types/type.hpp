#pragma once

#include <muster/types/type_info.hpp>

#include <memory>
#include <string>
#include <vector>

// Types, fields and values that are chosen at run time, for scripts, mods and editors.

namespace muster {

class RuntimeType;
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

/// One field of RuntimeType::define.
class FieldSpec {
public:
  /// The type and the default are those of `initial`.
  template <detail::DefinableField T>
    requires(!std::same_as<T, ValueKind> && !std::same_as<T, RuntimeType>)
  FieldSpec(std::string name, T initial)
      : name_(std::move(name)), schema_(&schema_of<T>()),
        initial_(std::make_shared<T>(std::move(initial))) {}
  /// Zero or empty by default. ValueKind::opaque holds a std::any. A `count` makes it an array,
  /// except that it is the capacity of a ValueKind::bounded_string.
  FieldSpec(std::string name, ValueKind kind, std::size_t count = 0)
      : name_(std::move(name)), kind_(kind), count_(count) {}
  /// A nested value.
  FieldSpec(std::string name, const RuntimeType& type, std::size_t count = 0);

private:
  friend class RuntimeType;

  std::string name_;
  const Schema* schema_ = nullptr;
  std::shared_ptr<const void> initial_;
  std::shared_ptr<const void> nested_;
  ValueKind kind_ = ValueKind::opaque;
  std::size_t count_ = 0;
};

/// A component or event type as a value. It belongs to no world: declare it to each that uses it.
/// The default one is null, and using it is a bad_argument error.
class RuntimeType {
public:
  RuntimeType() = default;

  template <detail::Storable T> [[nodiscard]] static RuntimeType of() {
    static_assert(
        detail::kind_of<T>() != ValueKind::opaque || detail::HasCodec<T>,
        "muster: this type is not a plain aggregate, so declare needs its muster::fields");
    return RuntimeType({std::shared_ptr<void>(), &detail::type_info<T>});
  }
  /// `traits` needs a name. Error: bad_argument.
  [[nodiscard]] static RuntimeType define(const Traits& traits,
                                          const std::vector<FieldSpec>& fields) {
    return define_in(&detail::module_marker, traits, fields);
  }

  explicit operator bool() const noexcept { return info_ != nullptr; }
  [[nodiscard]] std::string_view name() const { return info().component->name; }
  [[nodiscard]] const Schema& schema() const { return *info().schema; }

  /// Resolves a path such as "speed", "place.x" or "slots[2].count" once.
  /// Errors: bad_argument; type_conflict, if the field is no T.
  template <detail::FieldValue T> [[nodiscard]] FieldOf<T> field(std::string_view path) const {
    return {*this, detail::find_field(schema(), path, schema_of<T>())};
  }

  friend bool operator==(const RuntimeType&, const RuntimeType&) noexcept = default;

private:
  friend struct detail::TypeAccess;
  explicit RuntimeType(std::shared_ptr<const detail::TypeInfo> info) noexcept
      : info_(std::move(info)) {}
  static RuntimeType define_in(detail::Module module, const Traits& traits,
                               const std::vector<FieldSpec>& fields);
  [[nodiscard]] const detail::TypeInfo& info() const;

  std::shared_ptr<const detail::TypeInfo> info_;
};

/// A field of a RuntimeType, found and checked once.
template <class T> class FieldOf {
public:
  FieldOf() = default;
  [[nodiscard]] const RuntimeType& type() const noexcept { return type_; }

private:
  friend class RuntimeType;
  friend struct detail::TypeAccess;
  FieldOf(RuntimeType type, detail::FieldPlace place) noexcept
      : type_(std::move(type)), place_(place) {}

  RuntimeType type_;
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
  /// With no path, the value itself. Errors: as RuntimeType::field.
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

/// Owns a value of a RuntimeType, on the heap.
class RuntimeValue : public ValueView {
public:
  /// With the default of each field. Error: bad_argument, for a C++ type that has none.
  explicit RuntimeValue(const RuntimeType& type) : RuntimeValue(type, nullptr) {}
  RuntimeValue(const RuntimeValue& other) : RuntimeValue(other.type_, other.value_) {}
  RuntimeValue& operator=(const RuntimeValue& other);
  ~RuntimeValue();

  [[nodiscard]] const RuntimeType& type() const noexcept { return type_; }
  /// Errors: as RuntimeType::field.
  template <detail::FieldValue T> RuntimeValue& set(std::string_view path, T value) {
    *static_cast<T*>(find(path, schema_of<T>())) = std::move(value);
    return *this;
  }

private:
  friend struct detail::TypeAccess;
  RuntimeValue(const RuntimeType& type, const void* source);

  RuntimeType type_;
};

namespace detail {

template <> inline constexpr bool is_runtime_value<RuntimeValue> = true;

struct TypeAccess {
  static const TypeInfo& info(const RuntimeType& type) { return type.info(); }
  static RuntimeType make(std::shared_ptr<const TypeInfo> info) noexcept {
    return RuntimeType(std::move(info));
  }
  static const std::shared_ptr<const TypeInfo>& owner(const RuntimeType& type) noexcept {
    return type.info_;
  }
  template <class T> static FieldPlace place(const FieldOf<T>& field) noexcept {
    return field.place_;
  }
  static void* value(const ValueView& view) noexcept { return view.value_; }
  static RuntimeValue copy(const RuntimeType& type, const void* value) { return {type, value}; }
};

} // namespace detail

} // namespace muster
