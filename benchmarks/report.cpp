#include "harness.hpp"

#include <array>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace bench {
namespace {

const Figure* best_of(std::span<const Figure> figures, std::string_view prefix) {
  const Figure* best = nullptr;
  for (const Figure& figure : figures) {
    if (figure.label.starts_with(prefix) && (best == nullptr || figure.value < best->value)) {
      best = &figure;
    }
  }
  return best;
}

std::string digits(double value) {
  std::ostringstream text;
  int decimals = 0;
  while (decimals < 3 && value * std::pow(10, decimals) < 100) {
    ++decimals;
  }
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

/// Puts the variant that gave Muster's figure before it, as in "bitmap 4.80".
std::string variant_and_digits(const Figure& figure) {
  const std::size_t space = figure.label.find(' ');
  return (space == std::string::npos ? "" : figure.label.substr(space + 1) + ' ') +
         digits(figure.value);
}

void print_line(std::ostream& out, const std::array<std::string, 8>& cells) {
  constexpr std::array widths{26, 5, 14, 27, 8, 7, 7, 6};
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const bool is_text = at == 0 || at == 1 || at == 3 || at == 7;
    out << "| " << (is_text ? std::left : std::right) << std::setw(widths.at(at)) << cells.at(at)
        << ' ';
  }
  out << "|\n" << std::flush;
}

} // namespace

void print_heading(std::ostream& out, Build build) {
  constexpr std::array names{"", "optimised, for the baseline processor",
                             "optimised, for this processor", "without optimisation"};
  out << "\nBuilt " << names.at(static_cast<std::size_t>(build))
      << ". Ratio is rival / Muster: above 1, Muster wins.\n\n";
  print_line(out, {"Workload", "Unit", "Muster", "Rival", "Rival's", "Ratio", "Target", ""});
  print_line(out, {"---", "---", "---:", "---", "---:", "---:", "---:", "---"});
}

std::string print_rows(std::ostream& out, const Workload& workload, std::span<const Figure> figures,
                       Build build) {
  constexpr std::array units{"ns", "us", "ms", "bytes"};
  std::string shortfalls;
  for (const Target& target : workload.targets) {
    const Figure* ours = best_of(figures, target.muster);
    const Figure* rival = best_of(figures, target.rival);
    if (!target.applies_to(build)) {
      continue;
    }
    if (ours == nullptr || rival == nullptr) {
      shortfalls += target.speedup > 0
                        ? std::string(workload.name) + ": " + std::string(target.rival) +
                              " is not there to compare with\n"
                        : "";
      continue;
    }
    const double ratio = rival->value / ours->value;
    const std::string variant(target.muster.substr(std::string_view("Muster").size()));
    const char* verdict = ratio >= target.speedup ? "met" : "MISSED";
    print_line(out, {std::string(workload.name) + variant,
                     units.at(static_cast<std::size_t>(workload.unit)), variant_and_digits(*ours),
                     rival->label, digits(rival->value), digits(ratio),
                     target.speedup > 0 ? digits(target.speedup) : "",
                     target.speedup > 0 ? verdict : ""});
    if (ratio < target.speedup) {
      shortfalls += std::string(workload.name) + variant + ": " + digits(ratio) + " against " +
                    rival->label + ", for a target of " + digits(target.speedup) + '\n';
    }
  }
  return shortfalls;
}

void print_figures(std::ostream& out, std::span<const Figure> figures) {
  for (const Figure& figure : figures) {
    print_line(out, {"", "", "", figure.label, digits(figure.value), "", "", ""});
  }
}

} // namespace bench
