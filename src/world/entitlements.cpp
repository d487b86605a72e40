#include <muster/edits/entitlements.hpp>

#include "world/state.hpp"

#include <string>

namespace muster::detail {
namespace {

std::string parameter_for(const Use& use) {
  const std::string type(use.type->name);
  if (use.kind == UseKind::event) {
    return (use.writes ? "Writer<" : "Reader<") + type + ">";
  }
  const std::string name = use.name.empty() ? "" : ", \"" + std::string(use.name) + '"';
  return (use.kind == UseKind::component ? "Query<" : "Res<") +
         std::string(use.writes ? "" : "const ") + type + name + ">";
}

std::string system_named(const Entitlements& entitlements) {
  return "system \"" + std::string(entitlements.system) + "\" ";
}

} // namespace

void require_use(WorldCore& core, const Use& use, const char* call) {
  const Entitlements* entitlements = current_job_context(state_of(core), call).root().entitlements;
  const auto covers = [&](const Use& held) {
    return held.kind == use.kind && (held.writes || !use.writes) && held.name == use.name &&
           held.type->hash == use.type->hash && held.type->layout == use.type->layout;
  };
  if (entitlements != nullptr && !entitlements->whole_world &&
      std::ranges::none_of(entitlements->uses, covers)) {
    fail(Errc::undeclared, {call, use.type->name, {}, use.name},
         system_named(*entitlements) + "has no parameter that lets it " +
             (use.writes ? "write " : "read ") + std::string(use.type->name) + "; add " +
             parameter_for(use) + " or World&");
  }
}

void require_whole_world(WorldCore& core, const TypeId* type, const char* call) {
  const Entitlements* entitlements = current_job_context(state_of(core), call).root().entitlements;
  if (entitlements != nullptr && !entitlements->whole_world) {
    fail(Errc::undeclared, {call, type != nullptr ? type->name : ""},
         system_named(*entitlements) +
             "changes a world that is not among its parameters; take World&, " +
             "or make the change through Commands or ParallelCommands");
  }
}

} // namespace muster::detail
