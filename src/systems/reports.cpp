#include "systems/reports.hpp"

#include <vector>

namespace muster::detail {
namespace {

std::string json_string(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string out = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20) {
      out.append("\\u00").append({hex[code / 16], hex[code % 16]});
    } else {
      out.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
    }
  }
  return out + '"';
}

std::string dot_string(std::string_view text) {
  std::string out = "\"";
  for (const char letter : text) {
    if (letter == '&') {
      out += "&amp;";
    } else if (static_cast<unsigned char>(letter) < 0x20) {
      out += letter == '\n' ? "\\n" : " ";
    } else {
      out.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
    }
  }
  return out + '"';
}

// From integers, so that the locale cannot make the point a comma.
std::string microseconds(Profile::Clock::duration time) {
  const auto nanoseconds = std::chrono::nanoseconds(time).count();
  return std::to_string(nanoseconds / 1000) + '.' +
         std::to_string(1000 + (nanoseconds % 1000)).substr(1);
}

class DotWriter {
public:
  std::string write(const SystemRegistry& registry) {
    out_ = "digraph pipeline {\n  graph [fontname=Helvetica, labeljust=l, ranksep=0.3];\n"
           "  node [fontname=Helvetica, shape=box, style=rounded];\n"
           "  edge [fontname=Helvetica, fontsize=10];\n";
    for (std::size_t stage = 0; stage < registry.stages().size(); ++stage) {
      if (!registry.schedules[stage]->nodes().empty()) {
        write_stage(stage, registry.stages()[stage].name, *registry.schedules[stage]);
      }
    }
    return out_ + edges_ + "}\n";
  }

private:
  [[nodiscard]] std::string id(std::uint32_t node) const { return prefix_ + std::to_string(node); }

  void write_stage(std::size_t number, std::string_view name, const Schedule& schedule) {
    prefix_ = 's' + std::to_string(number) + '_';
    out_ += "  subgraph cluster_" + std::to_string(number) + " {\n    label=" + dot_string(name) +
            ";\n";
    for (const Schedule::Phase& phase : schedule.phases()) {
      write_phase(schedule, phase);
    }
    if (last_.size() > 1) {
      const std::string end = prefix_ + "end";
      out_ += "    " + end + " [shape=point];\n";
      follow_last(end);
      last_ = {end};
    }
    out_ += "  }\n";
  }

  void write_phase(const Schedule& schedule, const Schedule::Phase& phase) {
    std::vector<std::string> ends;
    for (std::uint32_t at = phase.begin; at < phase.end; ++at) {
      const Schedule::Node& node = schedule.nodes()[at];
      const System& system = *node.system;
      out_ += "    " + id(at) + " [label=" + dot_string(system.placement.name) +
              (system.entitlements.alone ? ", style=filled" : "") +
              (system.wanted ? "" : ", fontcolor=gray50") + "];\n";
      if (node.waits == 0) {
        follow_last(id(at));
      }
      if (node.links.empty()) {
        ends.push_back(id(at));
      }
      for (const Schedule::Link& link : node.links) {
        edges_ += "  " + id(at) + " -> " + id(link.to) +
                  (link.cause != nullptr ? " [label=" + dot_string(link.cause->name) + ']' : "") +
                  ";\n";
      }
    }
    last_ = std::move(ends);
  }

  // The waits that a barrier or the end of a stage causes.
  void follow_last(const std::string& node) {
    for (const std::string& earlier : last_) {
      edges_.append("  ").append(earlier).append(" -> ").append(node).append(" [style=dashed];\n");
    }
  }

  std::string out_;
  std::string edges_;
  std::string prefix_;
  std::vector<std::string> last_;
};

} // namespace

std::string write_chrome_trace(const SystemRegistry& registry) {
  std::vector<std::pair<const Profile::Span*, const System*>> spans;
  for (const System* system : registry.in_order) {
    for (const Profile::Span& span : system->profile.spans) {
      spans.emplace_back(&span, system);
    }
  }
  std::ranges::sort(spans, {}, [](const auto& entry) { return entry.first->start; });

  std::vector<std::thread::id> threads;
  std::string out = "{\"traceEvents\":[";
  for (const auto& [span, system] : spans) {
    out += threads.empty() ? "\n" : ",\n";
    const auto thread = std::ranges::find(threads, span->thread) - threads.begin();
    if (static_cast<std::size_t>(thread) == threads.size()) {
      threads.push_back(span->thread);
    }
    out +=
        R"({"name":)" +
        json_string(std::string(system->placement.name) + (span->commands ? " (commands)" : "")) +
        R"(,"cat":)" + json_string(registry.stages()[system->placement.stage].name) +
        R"(,"ph":"X","pid":1,"tid":)" + std::to_string(thread + 1) + R"(,"ts":)" +
        microseconds(span->start - spans.front().first->start) + R"(,"dur":)" +
        microseconds(span->length) + R"(,"args":{"tick":)" + std::to_string(span->tick) + "}}";
  }
  return out + "\n]}\n";
}

std::string write_graphviz(const SystemRegistry& registry) { return DotWriter().write(registry); }

} // namespace muster::detail
