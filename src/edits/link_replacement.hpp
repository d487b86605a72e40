#pragma once

#include "edits/contents.hpp"
#include "edits/link_edits.hpp"

namespace muster::detail {

/// The part of a Replacement that concerns links. It copies the parts of each graph that differ. A
/// link that exists before and after keeps the address of its value.
class LinkReplacement {
public:
  void plan(Feed& feed, const Contents& contents);
  /// A transient link stays if both of its ends do.
  void plan_transient_links(const Store& store, const EntityIndex::Copy& handles);
  /// Adds the ends of the links that differ, some more than once.
  void list_affected(std::vector<Entity>& entities) const;
  /// The rows, with their tags, must be in place.
  void commit(Store& store, Feed& feed, LinkEdits& links) noexcept;
  void clear() noexcept;

private:
  struct NewValue {
    Graph::Index edge;
    void* made;
    void* old; ///< The value that it is moved into, if the link exists now.
    bool lent;
  };
  struct Job {
    Component* type = nullptr;
    const Graph* source = nullptr;
    Graph::Changes changes;
    std::vector<NewValue> values;
  };
  struct LostLink {
    Component* type;
    Graph::Ends ends;
  };

  static void commit(Job& job, Feed& feed, const LinkEdits& links) noexcept;

  std::vector<Job> jobs_;
  std::vector<LostLink> lost_;
};

} // namespace muster::detail
