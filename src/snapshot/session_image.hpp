#pragma once

#include "schema/owned_value.hpp"
#include "snapshot/image.hpp"
#include "systems/session.hpp"

// A save holds a session as resources: one of the type "muster.Session", and one for each of its
// values, named "muster.Session/0" and so on. So both formats, migration and the command need no
// code for it.

namespace muster::detail {

RuntimeType session_type();
bool is_of_session(const Image::Resource& resource) noexcept;

/// A view of the world, with the session of the options' pipelines if they name any.
class SessionView {
public:
  SessionView(const World& world, const SaveOptions& options, const char* call);
  SessionView(const SessionView&) = delete;
  SessionView& operator=(const SessionView&) = delete;
  ~SessionView() = default;

  Session session;
  Image image;
};

/// Owns the session that a save has brought.
class LoadedSession {
public:
  /// Takes the session's resources out of a migrated image. Error: bad_data.
  LoadedSession(Image& image, Budget& budget);

  /// Null if the save had none.
  [[nodiscard]] const Session* get() const noexcept { return session ? &*session : nullptr; }

  std::optional<Session> session;

private:
  std::vector<Image::Resource> values_;
};

/// Owns copies of the values of a world's session.
class SessionCopy {
public:
  /// Error: not_copyable.
  SessionCopy(Host& host, Pipelines pipelines);

  [[nodiscard]] bool leaves(const ModuleUnload& unloading) const noexcept;

  Session session;

private:
  std::vector<OwnedValue> values_;
};

} // namespace muster::detail
