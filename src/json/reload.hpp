#pragma once

#include "json/format.hpp"

namespace muster::detail {

/// What a LoadedScene keeps so that it can be reloaded.
struct SceneSource {
  std::vector<SceneText> texts; ///< In the order of SceneFiles, with absolute paths.
  Outline outline;              ///< With the world's handles. One that was never made is null.
  LoadOptions options;
  // Those of the world, when the handles were taken.
  std::uint64_t pasts_forgotten;
  std::uint64_t levels_ended;
};

struct Reloaded {
  SceneSource source;
  EntityMap map;
  SceneNames names; ///< With the document's handles.
};

/// Whether each file still has the bytes that were read from it.
bool is_up_to_date(const SceneSource& source);

/// Reads the files again, and applies what has changed. It needs an open scope. All errors of the
/// data come before the first change.
Reloaded reload_scene(Host& host, const SceneSource& source);

} // namespace muster::detail
